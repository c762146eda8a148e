#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/optics/psf.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

struct BeadAverage {
    Volume<float> psf{};  ///< On the stack's voxels, centred on `shape / 2` and summing to 1.
    Index found = 0, used = 0;
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

struct Bead {
    Vec3 centre;  ///< In voxels.
    float height;
};

/// The distance in the plane, in widths of a bead.
inline double bead_distance(const Vec3& a, const Vec3& b, const Vec3& width) {
    return length({0, (a.y - b.y) / width.y, (a.x - b.x) / width.x});
}

/// The peaks of `smooth` above `least`, brightest first and 500 at most. What lies close to a
/// brighter one in the plane, at any depth, is taken for its rings.
FAUXSCOPE_LAZY std::vector<Bead> find_beads(const Volume<float>& smooth, float least,
                                            const Vec3& width) {
    std::vector<Bead> peaks, beads;
    for_each_voxel(smooth.box(), [&](const Index3& p) {
        bool peak = smooth[p] > least;
        if (peak)
            for_each_voxel(Box{p, p + Index3::all(1)}.grown({1, 1, 1}) & smooth.box(),
                           [&](const Index3& q) { peak = peak && smooth[q] <= smooth[p]; });
        if (peak) peaks.push_back({p.as<double>(), smooth[p]});
    });
    std::sort(peaks.begin(), peaks.end(), [&](const Bead& a, const Bead& b) {
        const Vec3 rank{0x1p34, 0x1p17, 1};
        return a.height != b.height ? a.height > b.height
                                    : dot(a.centre, rank) < dot(b.centre, rank);
    });
    for (const Bead& peak : peaks) {
        const auto near = [&](const Bead& bead) {
            return bead_distance(bead.centre, peak.centre, width) < 1.5;
        };
        if (beads.size() < 500 && std::none_of(beads.begin(), beads.end(), near))
            beads.push_back(peak);
    }
    return beads;
}

/// Adds what lies round `bead` to `sum`, and its height to `weight`, except where that is outside
/// the stack or nearer to one of `neighbours`.
FAUXSCOPE_LAZY void add_bead(const Volume<float>& stack, const Bead& bead,
                             const std::vector<Vec3>& neighbours, const Vec3& width,
                             Volume<float>& sum, Volume<float>& weight) {
    for_each_voxel(sum.box(), [&](const Index3& p) {
        const Vec3 at = bead.centre + (p - sum.shape() / Index3::all(2)).as<double>();
        for (int axis = 0; axis < 3; ++axis)
            if (at[axis] < -0.5 || at[axis] + 0.5 > stack.shape()[axis]) return;
        for (const Vec3& other : neighbours)
            if (bead_distance(at, other, width) < bead_distance(at, bead.centre, width)) return;
        sum[p] += interpolate(stack, at);
        weight[p] += bead.height;
    });
}

/// The value at which the stack is clipped, if its greatest is that of 8 bits or more, all set.
inline float saturation_of(std::span<const float> values) {
    const float top = *std::max_element(values.begin(), values.end());
    for (int bits = 8; bits <= 16; ++bits)
        if (top == static_cast<float>((1 << bits) - 1)) return top;
    return 3e38f;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Finds the beads in an image of them, centres each between the voxels and averages them. Nothing
/// is mirrored or made symmetric. It leaves out beads that are saturated, over three times as
/// bright as the median one, within a width of the border or within 2.5 of another. A `shape` of 0
/// takes about six widths. Throws `FileError`, calling the image `name`, if no bead will do.
FAUXSCOPE_LAZY BeadAverage average_beads(View<const float> image, const std::string& name,
                                         Index3 shape = {}) {
    Volume<float> stack(image), smooth(image.shape());
    for (const float value : stack.values())
        if (!std::isfinite(value))
            throw FileError(concat(name, " holds ", value, ". Make every value finite."));
    const auto background = static_cast<float>(median(stack.values()));
    const float saturated = detail::saturation_of(stack.values()) - background;
    for (float& value : stack.values()) value -= background;
    const bool flat = stack.shape().z == 1;
    gaussian_blur(stack, smooth, {flat ? 0 : 0.8, 0.8, 0.8});
    Vec3 width = fwhm_um(smooth, Vec3::all(1));
    for (int axis = flat ? 1 : 0; axis < 3; ++axis)
        if (width[axis] == 0) width[axis] = 4;  // The brightest is cut by the border.
    gaussian_blur(stack, smooth, width * 0.2);
    const double least =
        std::max(0.15 * quantile(smooth.values(), 1), 8 * robust_sd(smooth.values()));
    const std::vector<detail::Bead> beads =
        detail::find_beads(smooth, static_cast<float>(least), width);
    if (beads.empty())
        throw FileError(
            concat(name, " shows no bead above its noise. Check the file and the channel."));

    const Index3 core = (width + Vec3::all(0.5)).as<Index>();
    if (shape == Index3{}) shape = core * 6 + Index3::all(1);
    if (flat) shape.z = 1;
    BeadAverage average{Volume<float>(shape), std::ssize(beads)};
    Volume<float> weight(shape);
    for (detail::Bead bead : beads) {
        const Index3 peak = bead.centre.as<Index>();
        const Box box = Box{peak, peak + Index3::all(1)}.grown(core);
        bool good = stack.box().contains(box) && bead.height <= 3 * beads[beads.size() / 2].height;
        std::vector<Vec3> neighbours;
        for (const detail::Bead& other : beads) {
            const double distance = detail::bead_distance(bead.centre, other.centre, width);
            if (distance > 0 && distance < 1.5 * length({0, shape.y / width.y, shape.x / width.x}))
                neighbours.push_back(other.centre);
            good = good && (distance == 0 || distance > 2.5);
        }
        if (good)
            for_each_voxel(box, [&](const Index3& p) { good = good && stack[p] < saturated; });
        if (!good) continue;
        bead.centre = box.begin.as<double>() +
                      detail::psf_centre(Volume<float>(smooth.view().crop(box)), bead.height);
        detail::add_bead(stack, bead, neighbours, width, average.psf, weight);
        ++average.used;
    }
    for_each_voxel(weight.box(),
                   [&](const Index3& p) { average.psf[p] /= std::max(weight[p], 1e-30f); });
    if (!detail::scale_to_unit_sum(average.psf))
        throw FileError(concat(name, " has ", beads.size(),
                               " bright spots, but each is saturated, at the border or close to "
                               "another. Image sparse beads, with room above and below them."));
    return average;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
