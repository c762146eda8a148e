#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <fauxscope/imgproc/padded.hpp>
#include <fauxscope/math/pointwise.hpp>

FAUXSCOPE_EXACT_BEGIN
// Vincent, Morphological Grayscale Reconstruction in Image Analysis (1993): a sweep each way does
// most of the work, and a queue finishes it.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Raises a row to its neighbours in the rows that `steps` lead to, then along itself in the
/// direction `way`, which is 1 or -1.
FAUXSCOPE_LAZY void raise_row(float* row, const float* limit, Index width,
                              std::span<const Index> steps, Index way) {
    for (Index x = 0; x < width; x += simd::lanes) {
        simd::Floats most = simd::load(row + x, width - x);
        for (const Index step : steps)
            most = simd::max(most, simd::load(row + x + step, width - x));
        simd::store(row + x, simd::min(most, simd::load(limit + x, width - x)), width - x);
    }
    float carried = -std::numeric_limits<float>::infinity();
    for (Index i = 0, x = way > 0 ? 0 : width - 1; i < width; ++i, x += way)
        row[x] = carried = std::min(std::max(carried, row[x]), limit[x]);
}

/// Lists the voxels of the row at `start` that can still raise a neighbour.
FAUXSCOPE_LAZY void list_unsettled(const float* level, const float* limit, Index start, Index width,
                                   std::span<const Index> steps, std::vector<std::uint32_t>& list) {
    for (Index at = start, left = width; left > 0; at += simd::lanes, left -= simd::lanes) {
        const simd::Floats own = simd::load(level + at, left);
        simd::Mask raises{};
        for (const Index step : steps)
            raises |= simd::load(level + at + step, left) <
                      simd::min(own, simd::load(limit + at + step, left));
        for (unsigned bits = simd::lane_bits(raises); bits != 0; bits &= bits - 1)
            list.push_back(static_cast<std::uint32_t>(at + std::countr_zero(bits)));
    }
}

/// Spreads the highest levels first, so that no voxel is raised twice.
FAUXSCOPE_LAZY void spread_levels(float* level, const float* limit, std::span<const Index> steps,
                                  std::span<const std::uint32_t> unsettled) {
    struct Source {
        float level;
        std::uint32_t at;
    };
    const auto lower = [](const Source& a, const Source& b) { return a.level < b.level; };
    std::vector<Source> heap;
    for (const std::uint32_t at : unsettled) heap.push_back({level[at], at});
    std::make_heap(heap.begin(), heap.end(), lower);
    std::vector<std::uint32_t> lake;
    while (!heap.empty()) {
        std::pop_heap(heap.begin(), heap.end(), lower);
        const Source source = heap.back();
        heap.pop_back();
        if (level[source.at] == source.level) lake.push_back(source.at);
        while (!lake.empty()) {
            const Index at = lake.back();
            lake.pop_back();
            for (const Index step : steps) {
                const auto next = static_cast<std::uint32_t>(at + step);
                const float raised = std::min(source.level, limit[next]);
                if (!(level[next] < raised)) continue;
                level[next] = raised;
                if (raised == source.level) {
                    lake.push_back(next);
                } else {
                    heap.push_back({raised, next});
                    std::push_heap(heap.begin(), heap.end(), lower);
                }
            }
        }
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Grey reconstruction: `marker` is cut down to `ceiling`, then dilated again and again, never
/// above it, until nothing changes. Neither holds NaN.
FAUXSCOPE_LAZY Volume<float> reconstruct(View<const float> marker, View<const float> ceiling,
                                         Touching touching = Touching::corners) {
    require_same_shape(marker, ceiling, "reconstruct");
    const Index3& shape = marker.shape();
    if (marker.size() == 0) return Volume<float>(shape);
    const detail::RimmedGrid grid(shape);
    constexpr float lowest = -std::numeric_limits<float>::infinity();
    Volume<float> levels(grid.shape(), lowest), limits(grid.shape(), lowest);
    levels.view().crop(grid.inside()).assign(marker);
    limits.view().crop(grid.inside()).assign(ceiling);
    float* const level = levels.values().data();
    const float* const limit = limits.values().data();

    const std::vector<Index> all = grid.steps(touching);
    const std::span<const Index> steps = all;
    const std::size_t half = steps.size() / 2;
    const Index rows = shape.z * shape.y;
    for (Index i = 0; i < rows; ++i) {
        const Index at = grid.row(i / shape.y, i % shape.y);
        detail::raise_row(level + at, limit + at, shape.x, steps.first(half - 1), 1);
    }
    std::vector<std::uint32_t> unsettled;
    for (Index i = rows - 1; i >= 0; --i) {
        const Index at = grid.row(i / shape.y, i % shape.y);
        detail::raise_row(level + at, limit + at, shape.x, steps.last(half - 1), -1);
        detail::list_unsettled(level, limit, at, shape.x, steps.last(half), unsettled);
    }
    detail::spread_levels(level, limit, steps, unsettled);
    return Volume<float>(levels.view().crop(grid.inside()));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
