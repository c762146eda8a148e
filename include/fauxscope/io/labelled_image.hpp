#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fauxscope/core/image.hpp>

namespace fauxscope {

/// A real image with its labels, which have the same frames and shape, and one channel.
struct LabelledImage {
    std::string name;  ///< For messages: the image's path, if it came from a file.
    Image<float> image;
    Image<Label> labels;
    Image<Label> types{};  ///< The class of each labelled pixel, if that is known.
    std::string grade{};   ///< A pathologist's word for the tissue, if there is one.
};

struct LabelledSet {
    std::vector<LabelledImage> images;
    std::vector<std::string> notes;  ///< Sentences on what was skipped, and why.
};

/// Gives the labels the image's axes and voxel size. An image with no voxel size takes that of its
/// labels. Throws `FileError` if their sizes differ.
FAUXSCOPE_LAZY LabelledImage fit_labels(LabelledImage pair, std::string_view labels_name) {
    const ImageInfo image = pair.image.info(), labels = pair.labels.info();
    // Files without metadata call their frames slices.
    const bool same_pages = labels.frames == image.shape.z && labels.shape.z == image.frames &&
                            (labels.frames == 1 || image.frames == 1);
    if (labels.shape.y != image.shape.y || labels.shape.x != image.shape.x ||
        !(same_pages || (labels.frames == image.frames && labels.shape.z == image.shape.z))) {
        const auto size = [](const ImageInfo& info) {
            return concat(info.frames > 1 ? concat(info.frames, " frames of ") : "",
                          info.shape.z > 1 ? concat(info.shape.z, "x") : "", info.shape.y, "x",
                          info.shape.x);
        };
        throw FileError(concat("The labels in ", labels_name, " do not fit their image: their ",
                               "shape is ", size(labels), ", but ", pair.name, " is ", size(image),
                               ". Give labels of the image's own size."));
    }
    if (image.spacing_um == Vec3{}) pair.image.set_spacing_um(labels.spacing_um);
    Image<Label> fitted(ImageInfo{image.frames, 1, image.shape, pair.image.info().spacing_um,
                                  image.frame_interval_s, labels.type});
    std::copy_n(pair.labels.values().begin(), fitted.values().size(), fitted.values().begin());
    pair.labels = std::move(fitted);
    return pair;
}

}  // namespace fauxscope
