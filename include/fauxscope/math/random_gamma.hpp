#pragma once

#include <fauxscope/math/random_blocks.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The log of a level in (0, 1], with all its digits near 0.
FAUXSCOPE_INLINE simd::Floats log_level(const simd::Words& words) {
    return elementary::log_of(elementary::normal_octave(signed_tails(words >> 1U)));
}

/// One attempt of Marsaglia and Tsang's (2000) method, for the shape `d` + ⅓. A lane that is
/// rejected gives a number that is not positive.
FAUXSCOPE_INLINE simd::Floats try_gamma(const simd::Floats& d, const simd::Floats& z,
                                        const simd::Floats& log_uniform) {
    using simd::Floats;
    static constexpr auto terms =
        elementary::series<Floats, 9>([](int i) { return -elementary::alternating(i) / (i + 4); });
    const Floats y = z / simd::sqrt(d * 9.0f), y2 = y * y, root = y + 1.0f;
    // The test is on log(1 + y) less its first three terms, which cancel where the shape is large.
    const simd::Mask near = y2 < 0.0625f;
    Floats rest = y2 * y2 * elementary::polynomial(y, terms);
    if (!simd::all(near))
        rest = simd::select(near, rest, simd::log(root) - (y + y2 * (y * (1.0f / 3) - 0.5f)));
    const Floats value =
        simd::select(near, d + d * (y * 3.0f + y2 * (y + 3.0f)), d * root * (root * root));
    return simd::select(log_uniform < d * 3.0f * rest, value, Floats{});
}

/// Gamma draws of scale 1 for a block.
inline void draw_gamma(const DrawBlock block, const float* shapes, float* out) {
    using simd::Floats;
    const int vectors = block.vectors();
    DrawBlock::Buffer<simd::Words> words;
    DrawBlock::Buffer<Floats> ds, logs, values;
    for (int v = 0; v < vectors; ++v) {
        const Floats shape = simd::clamp(block.load(shapes, v), 0, 1e30f);
        ds[v] = simd::select(shape < 1.0f, shape + 1.0f, shape) - 1.0f / 3;
        words[v] = block.words(v, 1);
    }
    for (int v = 0; v < vectors; ++v) logs[v] = log_level(block.words(v, 2));
    for_each_normal(words, vectors, [&](int v, const Floats& z) { values[v] = z; });
    for (int v = 0; v < vectors; ++v) values[v] = try_gamma(ds[v], values[v], logs[v]);
    for (int v = 0; v < vectors; ++v) {
        Floats value = values[v];
        for (int attempt = 3; !simd::all(value > 0.0f); attempt += 2) {
            const Floats tails = signed_tails(block.words(v, attempt));
            const Floats again = try_gamma(ds[v], normal_quantile(tails, tail_depth(tails)),
                                           log_level(block.words(v, attempt + 1)));
            value = simd::select(value > 0.0f, value, again);
        }
        // A shape below 1 was drawn as shape + 1, and is scaled down by level^(1 / shape).
        const Floats shape = block.load(shapes, v);
        if (const simd::Mask low = (shape > 0.0f) & (shape < 1.0f); simd::any(low))
            value = simd::select(low, value * simd::exp(log_level(block.words(v)) / shape), value);
        block.store(out, v, simd::select(shape > 0.0f, value, Floats{}));
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
