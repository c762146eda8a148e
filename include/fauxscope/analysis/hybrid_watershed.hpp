#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include <fauxscope/analysis/estimate.hpp>
#include <fauxscope/imgproc/morphology.hpp>
#include <fauxscope/imgproc/reconstruct.hpp>
#include <fauxscope/imgproc/watershed.hpp>

namespace fauxscope {

/// The pipeline of Wiesmann et al. (2017): a difference of Gaussians, k-means to tell figure from
/// ground, and Lin's hybrid watershed (2003) or a seeded one.
struct WatershedParams {
    static constexpr std::string_view name = "watershed";
    static constexpr std::string_view summary =
        "Bright nuclei or cells, by a hybrid or a seeded watershed.";
    static constexpr MethodReads reads = MethodReads::grey_and_seeds;

    double diameter_px = 0, smooth_px = 0, background_px = 0;
    Index clusters = 3;
    double outline = 0.5, edge_weight = 0.5, edge_px = 0, neck = 0.1, smallest_px = 0;
    double z_step_px = 0;

    static void fields(auto&& visit) {
        using P = WatershedParams;
        visit(&P::diameter_px,
              Field{"diameter_px",
                    "px",
                    {0, 2000},
                    "Width of a typical object; other sizes left at 0 follow it. 0 estimates it.",
                    Rank::primary});
        visit(
            &P::smooth_px,
            Field{
                "smooth_px", "px", {0, 200}, "Sigma of the narrow Gaussian, which removes noise."});
        visit(&P::background_px, Field{"background_px",
                                       "px",
                                       {0, 10000},
                                       "Sigma of the wide Gaussian, which finds the background."});
        visit(&P::clusters,
              Field{"clusters",
                    "",
                    {2, 12},
                    "Classes of k-means. The darkest is background, so more find dimmer objects.",
                    Rank::primary});
        visit(&P::outline,
              Field{"outline",
                    "",
                    {0, 0.9},
                    "Without seeds, an object ends at this share of its own brightness."});
        visit(&P::edge_weight,
              Field{"edge_weight",
                    "",
                    {0, 4},
                    "How much edges in the image count beside the shape of the mask."});
        visit(&P::edge_px,
              Field{"edge_px", "px", {0, 200}, "Sigma of the Gaussian that measures edges."});
        visit(&P::neck,
              Field{"neck",
                    "",
                    {0.01, 0.9},
                    "A clump is cut where it narrows by this share. Raise it to cut less.",
                    Rank::primary});
        visit(&P::smallest_px, Field{"smallest_px",
                                     "px",
                                     {0, 2000},
                                     "Objects smaller than a disc or ball this wide are dropped."});
        visit(&P::z_step_px, detail::z_step_field);
    }
};

}  // namespace fauxscope

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The voxels in a disc, or in a stack a ball.
inline double voxels_across(double diameter, const Index3& shape, double z_step) {
    const double disc = std::numbers::pi / 4 * diameter * diameter;
    return disc * std::clamp(diameter * 2 / 3 / z_step, 1.0, static_cast<double>(shape.z));
}

/// Drops objects of fewer than `least` voxels and numbers the others from 1. Ids are small.
FAUXSCOPE_LAZY Volume<Label> without_specks(Volume<Label> labels, double least) {
    const std::span<Label> ids = labels.values();
    std::vector<Label> table(*std::max_element(ids.begin(), ids.end()) + std::size_t{1});
    for (const Label id : ids) table[id] += id != 0 ? 1 : 0;
    Label count = 0;
    for (Label& entry : table) entry = entry > 0 && entry >= least ? ++count : 0;
    for (Label& id : ids) id = table[id];
    return labels;
}

/// Plane by plane, since a hole in a stack may be open at the top. A hole of `most` pixels or more
/// is a gap between objects, and stays.
FAUXSCOPE_LAZY void fill_small_holes(Volume<std::uint8_t>& mask, double most) {
    for (const View<std::uint8_t>& plane : planes_of(mask.view())) {
        const ConnectedRuns gaps(plane, MaskSide::outside);
        std::vector<double> sizes(gaps.count() + std::size_t{1});
        gaps.for_each([&](const Box& run, Label gap) {
            sizes[gap] +=
                box_touches_border(run, plane.shape()) ? most : static_cast<double>(run.size());
        });
        gaps.for_each([&](const Box& run, Label gap) {
            if (sizes[gap] < most) std::fill_n(&plane[run.begin], run.size(), 1);
        });
    }
}

/// A difference of Gaussians, floored at 0. Objects are cut down to the background before it is
/// blurred again, or each would dig a moat that swallows its dim neighbours.
FAUXSCOPE_LAZY Volume<float> above_background(View<const float> image, const Vec3& narrow,
                                              const Vec3& wide) {
    Volume<float> smooth = blurred(image, narrow), ground = blurred(smooth, wide);
    for (int round = 0; round < 2; ++round) {
        map_voxels(ground, [](auto a, auto b) { return simd::min(a, b); }, ground, smooth);
        ground = blurred(ground, wide);
    }
    map_voxels(
        smooth, [](auto a, auto b) { return simd::max(a - b, simd::Floats{}); }, smooth, ground);
    return smooth;
}

/// One marker for each hill from which every way to a higher one dips by `share` of its height,
/// and by `least` more. The heights are 0 outside the objects.
FAUXSCOPE_LAZY Volume<Label> hill_tops(const Volume<float>& heights, double share, double least) {
    const auto kept = static_cast<float>(1 - share), drop = static_cast<float>(least);
    const auto lowered = [&](const Volume<float>& from, float factor, float by) {
        return voxelwise([=](auto v) { return simd::max(v * factor - by, simd::Floats{}); }, from);
    };
    Volume<float> flat = reconstruct(lowered(heights, kept, drop), heights, Touching::faces);
    add_scaled(flat, reconstruct(lowered(flat, 0.9999f, 0), flat, Touching::faces), -1);
    return connected_components(mask_above(flat, 0));
}

/// The distance from the background, lowered where the image is steep or dark beside its
/// surroundings.
FAUXSCOPE_LAZY Volume<float> hybrid_heights(const Volume<float>& signal,
                                            const Volume<std::uint8_t>& mask,
                                            const WatershedParams& params, double z_step) {
    Volume<float> heights = distance_to_background(mask, {z_step, 1, 1});
    const Volume<float> smooth = blurred(signal, in_voxels(params.edge_px, z_step));
    const Volume<float> around = blurred(signal, in_voxels(params.diameter_px / 4, z_step));
    Volume<float> edges(mask.shape());
    for_each_voxel(mask.box(), [&](const Index3& p) {
        if (mask[p] == 0) return;
        const double steep = length(gradient_at(smooth, p, z_step)) * params.edge_px;
        const double dark = std::max(around[p] - smooth[p], 0.0f);
        edges[p] = static_cast<float>((steep + 4 * dark) / (around[p] + 1e-30));
    });
    const auto weight = static_cast<float>(-params.edge_weight);
    map_voxels(heights, [=](auto d, auto e) { return d * simd::exp(e * weight); }, heights, edges);
    heights = blurred(heights, in_voxels(params.edge_px, z_step));
    for_each_voxel(mask.box(), [&](const Index3& p) { heights[p] *= mask[p]; });
    return heights;
}

FAUXSCOPE_LAZY Volume<Label> flood_down(const Volume<float>& heights, View<const Label> markers,
                                        const Volume<std::uint8_t>& mask) {
    return watershed(voxelwise([](auto v) { return -v; }, heights), markers, mask);
}

/// Takes out of the mask what is darker than `share` of its object's brightness, which is a mean
/// that favours the middle. One threshold for all would swell the bright objects.
FAUXSCOPE_LAZY void trim_outlines(Volume<std::uint8_t>& mask, const Volume<Label>& labels,
                                  const Volume<float>& signal, const Volume<float>& heights,
                                  double share) {
    const std::span<const Label> ids = labels.values();
    std::vector<double> sums(*std::max_element(ids.begin(), ids.end()) + std::size_t{1});
    std::vector<double> weights = sums;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        sums[ids[i]] += double{heights.values()[i]} * signal.values()[i];
        weights[ids[i]] += heights.values()[i];
    }
    for (std::size_t i = 0; i < ids.size(); ++i)
        if (signal.values()[i] * weights[ids[i]] < share * sums[ids[i]]) mask.values()[i] = 0;
}

FAUXSCOPE_LAZY void settle_sizes(WatershedParams& params, View<const float> image) {
    if (params.diameter_px == 0) params.diameter_px = blob_diameter(image);
    fill_if_zero(params.smooth_px, std::max(params.diameter_px / 20, 0.7));
    fill_if_zero(params.background_px, 2 * params.diameter_px);
    fill_if_zero(params.edge_px, std::max(params.diameter_px / 16, 0.7));
    fill_if_zero(params.smallest_px, params.diameter_px / 3);
}

FAUXSCOPE_LAZY Volume<Label> hybrid_watershed(WatershedParams& params, View<const float> image,
                                              View<const Label> seeds, double z_step) {
    settle_sizes(params, image);
    const Index3& shape = image.shape();
    const Vec3 narrow = in_voxels(params.smooth_px, z_step);
    const Volume<float> signal =
        above_background(image, narrow, in_voxels(params.background_px, z_step));
    // k-means splits even a blank field, so the figure must also stand clear of noise and rounding.
    const Interval range = value_range(image);
    const double noise = pixel_noise(image) * noise_gain(narrow, shape);
    const double level =
        std::max({lowest_class_limit(sampled_values(signal, 65536), params.clusters), 3 * noise,
                  1e-5 * std::max(range.high, -range.low)});
    Volume<std::uint8_t> mask = mask_above(signal, level);
    const double hole = voxels_across(params.diameter_px / 2, {1, 1, 1}, 1);
    if (seeds.size() > 0)
        for_each_voxel(mask.box(), [&](const Index3& p) { mask[p] |= seeds[p] != 0 ? 1 : 0; });
    fill_small_holes(mask, hole);
    Volume<float> heights = hybrid_heights(signal, mask, params, z_step);
    if (seeds.size() > 0) return flood_down(heights, seeds, mask);

    const auto split = [&] {
        return flood_down(heights, hill_tops(heights, params.neck, 0.1), mask);
    };
    if (params.outline > 0) {
        trim_outlines(mask, split(), signal, heights, params.outline);
        fill_small_holes(mask, hole);
        heights = hybrid_heights(signal, mask, params, z_step);
    }
    return without_specks(split(), voxels_across(params.smallest_px, shape, z_step));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// With seeds, each object has the id of its seed, and figure that touches no seed is dropped.
FAUXSCOPE_LAZY Volume<Label> analyse(WatershedParams& params, const MethodInput& input) {
    return detail::hybrid_watershed(params, input.channel(), input.seeds,
                                    detail::settle_z_step(params.z_step_px, input));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
