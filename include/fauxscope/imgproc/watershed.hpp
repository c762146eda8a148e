#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <fauxscope/core/image.hpp>
#include <fauxscope/imgproc/maxima.hpp>
#include <fauxscope/imgproc/padded.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline constexpr std::uint32_t flood_levels = 1 << 16;

/// Until the flood reaches a voxel, `label` is 0 and `link` is its level. After that `link` is the
/// next voxel in its queue. Index 0 lies in the rim, so it ends a queue.
struct FloodVoxel {
    Label label;
    std::uint32_t link;
};

/// Meyer's flooding, with one first-in, first-out queue for each level.
FAUXSCOPE_LAZY void flood_by_level(std::span<FloodVoxel> voxels, std::span<const Index> steps,
                                   std::span<const std::uint32_t> sources) {
    struct Queue {
        std::uint32_t first, last;
    };
    std::vector<Queue> queues(flood_levels);
    const auto push = [&](std::uint32_t at, std::uint32_t level) {
        Queue& queue = queues[level];
        (queue.first == 0 ? queue.first : voxels[queue.last].link) = at;
        queue.last = at;
        voxels[at].link = 0;
    };
    for (const std::uint32_t at : sources) push(at, voxels[at].link);
    for (std::uint32_t level = 0; level < flood_levels; ++level)
        for (std::uint32_t at = queues[level].first; at != 0; at = voxels[at].link) {
            const Label label = voxels[at].label;
            for (const Index step : steps) {
                const auto next = static_cast<std::uint32_t>(at + step);
                if (voxels[next].label != 0) continue;
                voxels[next].label = label;
                push(next, std::max(voxels[next].link, level));
            }
        }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Floods `relief` from the labels in `markers`, lowest voxels first and through faces, within
/// `mask` if one is given. Heights, which must be finite, are rounded to 65,536 levels from the
/// least to the greatest, so a 16-bit image floods exactly. What no marker reaches stays 0.
FAUXSCOPE_LAZY Volume<Label> watershed(View<const float> relief, View<const Label> markers,
                                       View<const std::uint8_t> mask = {}) {
    require_same_shape(relief, markers, "watershed");
    const bool masked = mask.size() > 0;
    if (masked) require_same_shape(relief, mask, "watershed");
    const Index3& shape = relief.shape();
    Volume<Label> labels(shape);
    if (relief.size() == 0) return labels;
    const detail::RimmedGrid grid(shape);
    const Interval range = value_range(relief);
    constexpr double top = detail::flood_levels - 1;
    const double scale = range.high > range.low ? top / (range.high - range.low) : 0;

    Volume<detail::FloodVoxel> voxels(grid.shape(), {1, 0});
    std::vector<std::uint32_t> sources;
    const Box rows{{}, {shape.z, shape.y, 1}};
    for_each_voxel(rows, [&](const Index3& p) {
        const Index start = grid.row(p.z, p.y);
        const float* const height = &relief[p];
        const Label* const marker = &markers[p];
        const std::uint8_t* const inside = masked ? &mask[p] : nullptr;
        detail::FloodVoxel* const row = &voxels.values()[start];
        for (Index x = 0; x < shape.x; ++x) {
            if (inside != nullptr && inside[x] == 0) continue;
            const double level = (height[x] - range.low) * scale + 0.5;
            row[x] = {marker[x], static_cast<std::uint32_t>(level < top ? level : top)};
            if (marker[x] != 0) sources.push_back(static_cast<std::uint32_t>(start + x));
        }
    });
    detail::flood_by_level(voxels.values(), grid.steps(Touching::faces), sources);
    for_each_voxel(rows, [&](const Index3& p) {
        const detail::FloodVoxel* const row = &voxels.values()[grid.row(p.z, p.y)];
        const std::uint8_t* const inside = masked ? &mask[p] : nullptr;
        Label* const out = &labels[p];
        for (Index x = 0; x < shape.x; ++x)
            out[x] = inside == nullptr || inside[x] != 0 ? row[x].label : 0;
    });
    return labels;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
