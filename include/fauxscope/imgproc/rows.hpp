#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/simd.hpp>

FAUXSCOPE_EXACT_BEGIN
// Filters work on whole rows along every axis, so that vectors run along x.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The same voxels with `axis`, 0 or 1, as their y.
template <class T>
View<T> with_axis_as_y(View<T> view, int axis) {
    if (axis == 1) return view;
    const Index3& shape = view.shape();
    return {view.data(), {shape.y, shape.z, shape.x}, view.plane_stride(), view.row_stride()};
}

/// `out[x]` becomes the sum over k of `weights[k] * rows[k][x]`.
inline void weighted_row_sum(const float* const* rows, std::span<const float> weights,
                             std::span<float> out) {
    constexpr Index lanes = simd::lanes;
    const Index width = std::ssize(out);
    Index x = 0;
    for (; x + 4 * lanes <= width; x += 4 * lanes) {
        simd::Floats a{}, b{}, c{}, d{};
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const float* const from = rows[k] + x;
            const simd::Floats weight = simd::splat(weights[k]);
            a += weight * simd::load(from);
            b += weight * simd::load(from + lanes);
            c += weight * simd::load(from + 2 * lanes);
            d += weight * simd::load(from + 3 * lanes);
        }
        simd::store(&out[x], a);
        simd::store(&out[x + lanes], b);
        simd::store(&out[x + 2 * lanes], c);
        simd::store(&out[x + 3 * lanes], d);
    }
    for (; x < width; x += lanes) {
        simd::Floats sum{};
        for (std::size_t k = 0; k < weights.size(); ++k)
            sum += weights[k] * simd::load(rows[k] + x, width - x);
        simd::store(&out[x], sum, width - x);
    }
}

/// The first index from `x` on whose value differs from `value`, or the row's length.
template <class T>
Index end_of_equal_values(std::span<const T> row, Index x, T value) {
    constexpr Index per_word = sizeof(std::uint64_t) / sizeof(T);
    const std::uint64_t repeated = ~std::uint64_t{0} / static_cast<T>(~T{0}) * value;
    for (std::uint64_t word = 0; x + per_word <= std::ssize(row); x += per_word) {
        std::memcpy(&word, &row[x], sizeof word);
        if (word != repeated) break;
    }
    while (x < std::ssize(row) && row[x] == value) ++x;
    return x;
}

/// The voxels of a mask that an operation works on: those that are not 0, or those that are.
enum class MaskSide { inside, outside };

/// Calls `visit(begin, end)` for each unbroken run of voxels on that side, from left to right.
template <class Visit>
void for_each_mask_run(std::span<const std::uint8_t> row, MaskSide side, const Visit& visit) {
    const Index width = std::ssize(row);
    for (Index x = 0; x < width;) {
        const Index begin = x;
        const bool inside = row[x] != 0;
        if (inside) {
            const void* const zero = std::memchr(&row[x], 0, static_cast<std::size_t>(width - x));
            x = zero != nullptr ? static_cast<const std::uint8_t*>(zero) - row.data() : width;
        } else {
            x = end_of_equal_values(row, x, std::uint8_t{0});
        }
        if (inside == (side == MaskSide::inside)) visit(begin, x);
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
