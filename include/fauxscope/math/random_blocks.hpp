#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

#include <fauxscope/math/elementary.hpp>
#include <fauxscope/math/random_words.hpp>

FAUXSCOPE_EXACT_BEGIN
// The fills work on a block at a time, in several short loops: in one long loop the processor
// would wait on each vector's chain of operations instead of overlapping many.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A run of elements of a fill.
struct DrawBlock {
    static constexpr int capacity = 256;
    template <class V>
    using Buffer = V[capacity / simd::lanes];

    Stream stream;
    std::int32_t position;
    int size;

    FAUXSCOPE_INLINE int vectors() const { return (size + simd::lanes - 1) / simd::lanes; }

    FAUXSCOPE_INLINE simd::Words words(int vector, int attempt = 0) const {
        const auto start = static_cast<std::uint32_t>(position) + vector * simd::lanes;
        const auto positions = simd::bits_as<simd::Words>(simd::iota()) + start;
        return random_words(stream, simd::bits_as<simd::Ints>(positions), attempt);
    }
    FAUXSCOPE_INLINE simd::Floats load(const float* from, int vector) const {
        return simd::load(from + vector * simd::lanes, size - vector * simd::lanes);
    }
    FAUXSCOPE_INLINE void store(float* to, int vector, const simd::Floats& values) const {
        simd::store(to + vector * simd::lanes, values, size - vector * simd::lanes);
    }
};

/// Calls `draw(block, offset)` over `count` elements. Lanes hold 32-bit positions, so each further
/// stretch of 2^32 positions has a stream of its own.
template <class Draw>
FAUXSCOPE_INLINE void for_each_draw_block(const Stream& stream, Index first, Index count,
                                          const Draw& draw) {
    for (Index done = 0; done < count;) {
        const auto position = static_cast<std::int32_t>(first + done);
        const Index stretch = ((first + done) >> 32) + (position < 0 ? 1 : 0);
        const Index room = std::min<Index>(DrawBlock::capacity, (Index{1} << 31) - position);
        const auto size = static_cast<int>(std::min(count - done, room));
        draw(DrawBlock{stretch == 0 ? stream : stream.named("stretch").at(stretch), position, size},
             done);
        done += size;
    }
}

/// A word stands for the level (word + ½) / 2^32. This is twice the level's distance from the
/// nearer end of (0, 1), negative for the upper end, so that both tails keep all their digits.
FAUXSCOPE_INLINE simd::Floats signed_tails(const simd::Words& words) {
    return (simd::convert<simd::Floats>(simd::bits_as<simd::Ints>(words)) + 0.5f) * 0x1p-31f;
}

/// -log2(4 level (1 - level)), in which the normal quantile is smooth (Giles 2011).
FAUXSCOPE_INLINE simd::Floats tail_depth(const simd::Floats& tails) {
    static constexpr auto terms = elementary::series<simd::Floats, 4>(
        [](int i) { return -2 * std::numbers::log2e / (2 * i + 1); });
    const simd::Floats size = simd::abs(tails);
    const auto [exponent, excess] = elementary::normal_octave(size * (2.0f - size));
    const simd::Floats s = excess / (excess + 2.0f);
    return s * elementary::polynomial(s * s, terms) - exponent;
}

/// The standard normal quantile, to within 2e-7 + 5e-7 of its size. The ends are at ±6.34.
FAUXSCOPE_INLINE simd::Floats normal_quantile(const simd::Floats& tails,
                                              const simd::Floats& depth) {
    // A minimax rational fit of quantile / (2 level - 1).
    static constexpr std::array above = {1.25331428f,    0.313596781f,    0.0431636793f,
                                         0.00395521194f, 0.000230742769f, 4.68547844e-06f};
    static constexpr std::array below = {
        1.0f, 0.0687504436f, 0.0156973291f, 0.000759468306f, 3.919201e-05f, 1.61304412e-07f};
    const auto sign = simd::bits_as<simd::Words>(tails) & 0x80000000U;
    const auto end = simd::bits_as<simd::Floats>(sign | simd::bits_as<std::uint32_t>(1.0f));
    return (tails - end) * elementary::polynomial(depth, above) /
           elementary::polynomial(depth, below);
}

/// Calls `take(vector, normals)` with the normal quantiles of `words`.
template <class Take>
FAUXSCOPE_INLINE void for_each_normal(const simd::Words* words, int vectors, const Take& take) {
    DrawBlock::Buffer<simd::Floats> depths;
    for (int v = 0; v < vectors; ++v) depths[v] = tail_depth(signed_tails(words[v]));
    for (int v = 0; v < vectors; ++v) take(v, normal_quantile(signed_tails(words[v]), depths[v]));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
