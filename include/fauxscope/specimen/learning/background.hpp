#pragma once

#include <vector>

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/imgproc/morphology.hpp>
#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/imgproc/smooth_field.hpp>
#include <fauxscope/math/statistics.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// An image split into its objects and the slowly varying light behind them.
struct Background {
    Volume<std::uint8_t> foreground;  ///< 1 on and close to objects, labelled or not.
    SmoothField level;                ///< In counts; its lattice counts in the image's voxels.
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The means of `image` over cells that tile it and are about `cell` voxels wide, but at least one.
/// The lattice counts in the image's voxels.
FAUXSCOPE_LAZY SmoothField coarsened(View<const float> image, const Vec3& cell) {
    Index3 shape;
    for (int axis = 0; axis < 3; ++axis)
        shape[axis] =
            static_cast<Index>(std::ceil(image.shape()[axis] / std::max(cell[axis], 1.0)));
    const Vec3 step = image.shape().as<double>() / shape.as<double>();
    const Lattice lattice{step, (step - Vec3::all(1)) * 0.5};
    return {lattice, resample(image, {}, lattice, shape)};
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The local mean of the voxels that are not `hidden`. Where few are near, a wider mean steps in.
FAUXSCOPE_LAZY SmoothField mean_between_objects(View<const float> image,
                                                const Volume<std::uint8_t>& hidden,
                                                const Vec3& extent) {
    Volume<float> part(image.shape());
    for (Index i = 0; i < part.size(); ++i) part.values()[i] = hidden.values()[i] == 0 ? 1 : 0;
    const SmoothField weights = coarsened(part, extent * 0.25);
    map_voxels(part.view(), [](auto w, auto v) { return w * v; }, part.view(), image);
    const SmoothField sums = coarsened(part, extent * 0.25);
    const double seen = mean(weights.values.values());
    const double overall = seen > 0 ? mean(sums.values.values()) / seen : 0;
    SmoothField level{sums.lattice,
                      Volume<float>(sums.values.shape(), static_cast<float>(overall))};
    for (const double width : {2.5, 0.6}) {
        Volume<float> sum = sums.values, weight = weights.values;
        gaussian_blur(sum, sum, extent * width / sums.lattice.step_um, Border::zero);
        gaussian_blur(weight, weight, extent * width / sums.lattice.step_um, Border::zero);
        map_voxels(
            level.values.view(),
            [](auto wider, auto s, auto w) { return (s + wider * 0.01f) / (w + 0.01f); },
            level.values.view(), sum.view(), weight.view());
    }
    return level;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Label 0 may be an object that nobody labelled, so whatever stands out from the background by
/// 15% of the labelled objects' contrast is foreground too. `extent` is an object's, in voxels.
/// Where objects leave no gap at all, the level is that of the last gaps seen, or 0.
FAUXSCOPE_LAZY Background find_background(View<const float> image, View<const Label> ids,
                                          const Vec3& extent) {
    require_same_shape(image, ids, "find_background");
    Volume<float> smooth(image.shape());
    gaussian_blur(image, smooth, extent * (1.0 / 16));
    Background found{Volume<std::uint8_t>(image.shape()), {}};
    for_each_voxel(image.box(), [&](const Index3& p) { found.foreground[p] = ids[p] != 0; });
    const Volume<std::uint8_t> labelled = found.foreground;
    found.level = detail::mean_between_objects(image, labelled, extent);
    for (int round = 0; round < 4; ++round) {
        Volume<float> above = resample(found.level.values, found.level.lattice, {}, image.shape());
        map_voxels(above.view(), [](auto b, auto v) { return v - b; }, above.view(), smooth.view());
        std::vector<float> contrasts;
        for (Index i = 0; i < above.size(); ++i)
            if (labelled.values()[i] != 0) contrasts.push_back(above.values()[i]);
        if (contrasts.empty()) break;
        const double least = 0.15 * std::abs(median(contrasts));
        Volume<std::uint8_t> bright = labelled;
        for (Index i = 0; i < above.size(); ++i)
            if (above.values()[i] > least) bright.values()[i] = 1;
        found.foreground = dilate(bright, extent * 0.1);
        const auto hidden = found.foreground.values();
        if (std::find(hidden.begin(), hidden.end(), 0) == hidden.end()) break;
        found.level = detail::mean_between_objects(image, found.foreground, extent);
    }
    return found;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
