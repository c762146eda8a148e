#pragma once

#include <algorithm>
#include <bit>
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

/// `weighted_row_sum` for four rows of `out` at once, with the same bits: row j starts at
/// `rows[3 - j]`. Each load then serves four sums, which matters once the rows outgrow the cache.
/// The rows are read in whole vectors.
inline void weighted_row_sums(const float* const* rows, std::span<const float> weights,
                              View<float> out) {
    constexpr Index lanes = simd::lanes;
    const Index width = out.shape().x;
    struct Column {
        simd::Floats a{}, b{}, c{}, d{};  // The sums.
        simd::Floats p{}, q{}, r{};       // The last three rows loaded.

        FAUXSCOPE_INLINE void start(const float* const* from, Index x) {
            p = simd::load(from[0] + x);
            q = simd::load(from[1] + x);
            r = simd::load(from[2] + x);
        }
        FAUXSCOPE_INLINE void add(const simd::Floats& weight, const float* from) {
            const simd::Floats next = simd::load(from);
            a += weight * next;
            b += weight * r;
            c += weight * q;
            d += weight * p;
            p = q;
            q = r;
            r = next;
        }
        FAUXSCOPE_INLINE void store(float* to, Index stride, Index count) const {
            simd::store(to, a, count);
            simd::store(to + stride, b, count);
            simd::store(to + 2 * stride, c, count);
            simd::store(to + 3 * stride, d, count);
        }
    };
    for (Index x = 0; x < width; x += 2 * lanes) {
        const Index second = x + lanes < width ? x + lanes : x;
        Column left, right;
        left.start(rows, x);
        right.start(rows, second);
#pragma GCC unroll 3
        for (std::size_t k = 0; k < weights.size(); ++k) {
            const simd::Floats weight = simd::splat(weights[k]);
            left.add(weight, rows[k + 3] + x);
            right.add(weight, rows[k + 3] + second);
        }
        left.store(out.data() + x, out.row_stride(), width - x);
        right.store(out.data() + second, out.row_stride(), width - second);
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

/// Bit i is set where byte i, of at most 64, is not 0.
FAUXSCOPE_INLINE std::uint64_t nonzero_bits(const std::uint8_t* bytes, Index count) {
    constexpr std::uint64_t low = 0x7f7f7f7f7f7f7f7f, gather = 0x0002040810204081;
    std::uint64_t bits = 0;
    Index i = 0;
    for (; std::endian::native == std::endian::little && i + 8 <= count; i += 8) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes + i, sizeof word);
        bits |= ((((word & low) + low) | word) & ~low) * gather >> 56U << i;
    }
    for (; i < count; ++i) bits |= std::uint64_t{bytes[i] != 0} << i;
    return bits;
}

/// Calls `visit(begin, end)` for each unbroken run of voxels on that side, from left to right.
template <class Visit>
void for_each_mask_run(std::span<const std::uint8_t> row, MaskSide side, const Visit& visit) {
    const Index width = std::ssize(row);
    const std::uint64_t flip = side == MaskSide::inside ? 0 : ~std::uint64_t{0};
    Index begin = -1;
    for (Index x = 0; x < width; x += 64) {
        const Index count = std::min<Index>(width - x, 64);
        const std::uint64_t on = nonzero_bits(&row[x], count) ^ flip;
        std::uint64_t changes =
            (on ^ (on << 1U | (begin < 0 ? 0U : 1U))) & (~std::uint64_t{0} >> (64 - count));
        for (; changes != 0; changes &= changes - 1) {
            const Index at = x + std::countr_zero(changes);
            if (begin >= 0) visit(begin, at);
            begin = begin < 0 ? at : -1;
        }
    }
    if (begin >= 0) visit(begin, width);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
