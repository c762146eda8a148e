#pragma once

#include <algorithm>
#include <cmath>

#include <fauxscope/specimen/learning/options.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Throws `InputError` unless the labels fit their image and all its values are numbers.
inline void check_labelled(const LabelledImage& input) {
    const ImageInfo &image = input.image.info(), &labels = input.labels.info();
    if (input.image.empty()) throw InputError(concat(input.name, " has no pixels."));
    if (image.shape != labels.shape || image.frames != labels.frames)
        throw InputError(concat("The labels of ", input.name, " do not fit it: it has ",
                                image.frames, " frame(s) of ", image.shape, ", they have ",
                                labels.frames, " of ", labels.shape,
                                ". Give the labels that were drawn on this image."));
    if (labels.channels != 1)
        throw InputError(concat("The labels of ", input.name, " have ", labels.channels,
                                " channels. Save them as one channel of ids."));
    for (const float value : input.image.values())
        if (!(std::abs(value) <= 1e12f))
            throw InputError(concat(input.name, " holds the value ", value,
                                    ", which no camera gives. Replace such pixels."));
}

/// The channel to learn from: the one asked for, or the first if all but alpha are equal.
inline Index learning_channel(const LabelledImage& input, const LearnOptions& options) {
    const ImageInfo& info = input.image.info();
    if (options.channel) {
        if (*options.channel >= 0 && *options.channel < info.channels) return *options.channel;
        throw InputError(concat("--channel is ", *options.channel, ", but ", input.name, " has ",
                                info.channels, " channel(s), counted from 0."));
    }
    for (Index frame = 0; frame < info.frames; ++frame) {
        const float* first = input.image.view(frame).data();
        for (Index c = 1; c < (info.rgb ? std::min<Index>(info.channels, 3) : info.channels); ++c)
            if (!std::equal(first, first + info.shape.product(), input.image.view(frame, c).data()))
                throw InputError(concat(input.name, " has ", info.channels,
                                        " channels that differ. Choose one with --channel, "
                                        "counted from 0."));
    }
    return 0;
}

/// The voxel size from the options, else the image, else the labels; 0 where none has it.
inline Vec3 stated_voxel_um(const LabelledImage& input, const LearnOptions& options) {
    Vec3 voxel_um = options.spacing_um;
    for (int axis = 0; axis < 3; ++axis) {
        if (voxel_um[axis] == 0) voxel_um[axis] = input.image.info().spacing_um[axis];
        if (voxel_um[axis] == 0) voxel_um[axis] = input.labels.info().spacing_um[axis];
    }
    return voxel_um;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
