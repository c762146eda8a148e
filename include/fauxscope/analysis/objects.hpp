#pragma once

#include <algorithm>
#include <cstdint>
#include <numbers>
#include <vector>

#include <fauxscope/analysis/filters.hpp>
#include <fauxscope/analysis/method.hpp>
#include <fauxscope/imgproc/morphology.hpp>
#include <fauxscope/imgproc/reconstruct.hpp>
#include <fauxscope/imgproc/watershed.hpp>

FAUXSCOPE_EXACT_BEGIN
// Steps from masks to objects that the methods share. Ids here run from 1 with few gaps.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY std::size_t id_count(const Volume<Label>& labels) {
    return *std::max_element(labels.values().begin(), labels.values().end()) + std::size_t{1};
}

/// The voxels in a disc, or in a stack a ball.
inline double voxels_across(double diameter, const Index3& shape, double z_step) {
    const double disc = std::numbers::pi / 4 * diameter * diameter;
    return disc * std::clamp(diameter * 2 / 3 / z_step, 1.0, static_cast<double>(shape.z));
}

/// Drops objects of fewer than `least` voxels and numbers the others from 1.
FAUXSCOPE_LAZY Volume<Label> without_specks(Volume<Label> labels, double least) {
    const std::span<Label> ids = labels.values();
    std::vector<Label> table(id_count(labels));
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

FAUXSCOPE_LAZY Volume<Label> flood_down(const Volume<float>& heights, View<const Label> markers,
                                        const Volume<std::uint8_t>& mask) {
    return watershed(voxelwise([](auto v) { return -v; }, heights), markers, mask);
}

/// The weighted mean of `values` for each id, 0 included.
FAUXSCOPE_LAZY std::vector<double> weighted_means(const Volume<Label>& labels,
                                                  const Volume<float>& values,
                                                  const Volume<float>& weights) {
    std::vector<double> sums(id_count(labels)), totals(sums.size(), 1e-30);
    for (Index i = 0; i < labels.size(); ++i) {
        sums[labels.values()[i]] += double{weights.values()[i]} * values.values()[i];
        totals[labels.values()[i]] += weights.values()[i];
    }
    for (std::size_t id = 0; id < sums.size(); ++id) sums[id] /= totals[id];
    return sums;
}

/// Each object's centroid, weighted by a power of `weights`, with its greatest of `strengths`.
FAUXSCOPE_LAZY std::vector<Detection> weighted_centres(const Volume<Label>& labels,
                                                       const Volume<float>& weights, double power,
                                                       const Volume<float>& strengths) {
    std::vector<Detection> spots(id_count(labels) - 1);
    std::vector<double> masses(spots.size());
    for_each_voxel(labels.box(), [&](const Index3& p) {
        if (labels[p] == 0) return;
        Detection& spot = spots[labels[p] - 1];
        const double weight = math::pow(weights[p], power);
        masses[labels[p] - 1] += weight;
        spot.position = spot.position + p.as<double>() * weight;
        spot.strength = std::max<double>(spot.strength, strengths[p]);
    });
    for (std::size_t i = 0; i < spots.size(); ++i)
        spots[i].position = spots[i].position / Vec3::all(masses[i]);
    return spots;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
