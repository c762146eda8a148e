#pragma once

#include <span>

#include <fauxscope/math/poisson.hpp>
#include <fauxscope/math/random_blocks.hpp>
#include <fauxscope/math/random_gamma.hpp>
#include <fauxscope/math/random_scalar.hpp>
#include <fauxscope/math/random_words.hpp>

FAUXSCOPE_EXACT_BEGIN
// In each fill, element `i` depends only on the stream, `first + i` and its own parameter, so any
// part of a row is the same alone as in the whole. Give each fill a stream of its own: two fills
// from one stream use the same random bits.
namespace fauxscope::inline FAUXSCOPE_ISA {

/// In [0, 1).
inline void fill_uniform(const Stream& stream, Index first, std::span<float> out) {
    const auto draw = [out](const detail::DrawBlock block, Index offset) {
        float* const to = out.data() + offset;
        for (int v = 0; v < block.vectors(); ++v) block.store(to, v, unit_floats(block.words(v)));
    };
    detail::for_each_draw_block(stream, first, std::ssize(out), draw);
}

/// Mean 0, standard deviation 1. The tails end at ±6.34, beyond which lies one draw in 2^32.
inline void fill_normal(const Stream& stream, Index first, std::span<float> out) {
    const auto draw = [out](const detail::DrawBlock block, Index offset) {
        float* const to = out.data() + offset;
        detail::DrawBlock::Buffer<simd::Words> words;
        for (int v = 0; v < block.vectors(); ++v) words[v] = block.words(v);
        detail::for_each_normal(words, block.vectors(),
                                [&](int v, const simd::Floats& z) { block.store(to, v, z); });
    };
    detail::for_each_draw_block(stream, first, std::ssize(out), draw);
}

/// Each count is the exact quantile of a 32-bit uniform draw. Above a mean of 2^24 it is right to a
/// float's precision, and above 2^50 the mean is capped. A mean that is negative or NaN gives 0.
/// The spans have one length and may be the same.
inline void fill_poisson(const Stream& stream, Index first, std::span<const float> means,
                         std::span<float> out) {
    FAUXSCOPE_ASSERT(means.size() == out.size());
    const auto draw = [means, out](const detail::DrawBlock block, Index offset) {
        detail::draw_poisson(block, means.data() + offset, out.data() + offset);
    };
    detail::for_each_draw_block(stream, first, std::ssize(out), draw);
}

/// Scale 1. A shape that is 0, negative or NaN gives 0, and one above 1e30 is capped. The spans
/// have one length and may be the same.
inline void fill_gamma(const Stream& stream, Index first, std::span<const float> shapes,
                       std::span<float> out) {
    FAUXSCOPE_ASSERT(shapes.size() == out.size());
    const auto draw = [shapes, out](const detail::DrawBlock block, Index offset) {
        detail::draw_gamma(block, shapes.data() + offset, out.data() + offset);
    };
    detail::for_each_draw_block(stream, first, std::ssize(out), draw);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
