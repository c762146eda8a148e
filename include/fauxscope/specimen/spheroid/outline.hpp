#pragma once

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/imgproc/morphology.hpp>
#include <fauxscope/imgproc/regions.hpp>
#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/math/ripples.hpp>
#include <fauxscope/math/statistics.hpp>
#include <fauxscope/scene/scene.hpp>
#include <fauxscope/specimen/spheroid/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// 1 where `values` exceeds `level`.
inline Volume<std::uint8_t> mask_above(View<const float> values, double level) {
    Volume<std::uint8_t> mask(values.shape());
    for_each_voxel(mask.box(), [&](const Index3& p) { mask[p] = values[p] > level; });
    return mask;
}

/// The outline of the culture in a real stack, by the steps of Bruch et al. 2023: smooth, keep
/// what is bright, open, keep the largest part, fill its holes and close. Their sizes in
/// voxels are here in nucleus diameters, so that they suit any magnification.
inline Volume<std::uint8_t> spheroid_mask(View<const float> stack, const Vec3& voxel_um,
                                          double nucleus_um) {
    const Vec3 nucleus = Vec3::all(nucleus_um) / voxel_um;
    Volume<float> smooth(stack);
    gaussian_blur(smooth, smooth, nucleus * 0.5);
    // The mean alone, as in the paper, falls to the haze where the culture is small in its field.
    double level = mean(std::span<const float>(smooth.values()));
    for (int round = 0; round < 3; ++round) {
        std::vector<float> above, below;
        for (const float value : smooth.values()) (value > level ? above : below).push_back(value);
        if (above.empty() || below.empty()) break;
        level = std::max(level, 0.6 * median(std::span<const float>(below)) +
                                    0.4 * median(std::span<const float>(above)));
    }
    const auto bright = mask_above(smooth, level);
    const auto solid = fill_holes(largest_component(opening(bright, nucleus * 0.2)));
    // Without a margin, closing would join the culture to any face of the stack that is near it.
    const Box padded = solid.box().grown(nucleus.as<Index>() + Index3::all(1));
    Volume<std::uint8_t> wide(padded.shape());
    for_each_voxel(padded, [&](const Index3& p) {
        Index3 nearest;
        for (int axis = 0; axis < 3; ++axis)
            nearest[axis] = border_index(p[axis], solid.shape()[axis], Border::nearest);
        wide[p - padded.begin] = solid[nearest];
    });
    return fill_holes(closing(wide, nucleus).view().crop(solid.box().from(padded.begin)));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A lumpy ellipsoid, sampled over `window` and all that lies above and below it.
inline SmoothField procedural_outline(const SpheroidRecipe& recipe, const Bounds& window,
                                      const Stream& stream) {
    const SpheroidParams& params = recipe.spheroid;
    const Bounds image = recipe.image.bounds_um();
    const Vec3 size = image.high - image.low, centre = image.low + size * params.centre;
    Vec3 radius;
    for (int axis = 0; axis < 3; ++axis)
        radius[axis] = (params.diameter_um[axis] > 0 ? params.diameter_um[axis]
                                                     : params.fill[axis] * size[axis]) /
                       2;
    Bounds held = Bounds{centre, centre}.grown(radius * (1.05 + 2.5 * params.lumpiness));
    for (int axis = 1; axis < 3; ++axis) {
        if (window.low[axis] < held.high[axis])
            held.low[axis] = std::max(held.low[axis], window.low[axis]);
        if (window.high[axis] > held.low[axis])
            held.high[axis] = std::min(held.high[axis], window.high[axis]);
    }
    constexpr Index cells = 47;
    SmoothField field{{(held.high - held.low) * (1.0 / cells), held.low},
                      Volume<float>(Index3::all(cells + 1))};
    Rng rng(stream);
    const Ripples lobes(rng, 6, 2.2), bumps(rng, 8, 0.8);
    const auto lumpiness = static_cast<float>(params.lumpiness);
    const auto least_um = static_cast<float>(std::min({radius.z, radius.y, radius.x}));
    const Lattice unit{field.lattice.step_um / radius, (held.low - centre) / radius};
    map_positions(field.values, unit, [&](const Points& p, auto) {
        const simd::Floats relief =
            simd::clamp(lobes.value(p) * 0.9f + bumps.value(p) * 0.45f, -2.5f, 2.5f);
        return (1.0f + relief * lumpiness - simd::sqrt(squared_length(p))) * least_um;
    });
    return field;
}

/// The outline in `spheroid.mask`. Where it meets a face of that image, the tissue goes on.
inline SmoothField outline_from_file(const SpheroidRecipe& recipe) {
    const SpheroidParams& params = recipe.spheroid;
    const Image<float>& file = params.mask.image();
    const std::string name = params.mask.path.empty() ? "spheroid.mask" : params.mask.path;
    if (file.shape().z == 1 || file.info().channels > 1)
        throw FileError(concat(name, " has ", file.info().channels, " channel(s) of ", file.shape(),
                               ", but spheroid.mask must be a stack of one channel."));
    const Bounds image = recipe.image.bounds_um();
    const Vec3 shape = file.shape().as<double>();
    Vec3 voxel_um = params.mask_voxel_um, step;
    Index3 cells;
    for (int axis = 0; axis < 3; ++axis) {
        if (voxel_um[axis] == 0) voxel_um[axis] = (image.high - image.low)[axis] / shape[axis];
        // An outline needs no detail much finer than a nucleus.
        const double wanted =
            std::ceil(shape[axis] * voxel_um[axis] / (recipe.nuclei.diameter_um / 8));
        cells[axis] = static_cast<Index>(std::min({shape[axis], wanted, 256.0}));
        step[axis] = shape[axis] * voxel_um[axis] / cells[axis];
    }
    Volume<float> values(file.view());
    if (params.mask_is == MaskSource::mask)
        for (float& value : values.values()) value = value > 0 ? 1 : 0;
    const Lattice lattice{step, image.low + step * 0.5};
    values =
        resample(values, {voxel_um, image.low + voxel_um * 0.5}, lattice, cells, Border::nearest);
    const Volume<std::uint8_t> mask = params.mask_is == MaskSource::mask
                                          ? mask_above(values, 0.5)
                                          : spheroid_mask(values, step, recipe.nuclei.diameter_um);
    if (std::count(mask.values().begin(), mask.values().end(), 1) == 0)
        throw FileError(concat(name, " shows no spheroid: its mask is empty."));
    SmoothField field{lattice, signed_distance(mask, step)};
    gaussian_blur(field.values, field.values, Vec3::all(0.6));
    return field;
}

/// The even stain between the nuclei.
class TissueGlow final : public Body {
public:
    TissueGlow(SmoothField inside_um, const Bounds& bounds, double density)
        : inside_um_(std::move(inside_um)),
          bounds_(bounds),
          density_(static_cast<float>(density)) {}

    Bounds bounds_um() const override { return bounds_; }
    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        sample(patch, dyes[0], [&](auto old, auto depth) {
            return old + smooth_edge(depth * (1 / soft_um)) * density_;
        });
    }
    void inside(const Patch& patch, Index, View<float> depth_um) const override {
        sample(patch, depth_um, [](auto, auto depth) { return depth; });
    }

private:
    static constexpr float soft_um = 1.5f;

    template <class Formula>
    void sample(const Patch& patch, View<float> plane, const Formula& formula) const {
        FieldSampler(inside_um_, patch.lattice, patch.box)
            .combine(patch.lattice.position_um(patch.box.begin).z, plane, formula);
    }

    SmoothField inside_um_;
    Bounds bounds_;
    float density_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
