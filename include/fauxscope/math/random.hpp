#pragma once

#include <cassert>
#include <span>

#include <fauxscope/math/random_scalar.hpp>
#include <fauxscope/math/random_words.hpp>

FAUXSCOPE_EXACT_BEGIN
// In each fill, element `i` depends only on the stream, `first + i` and its own parameter, so any
// part of a row is the same alone as in the whole. Give each fill a stream of its own.
namespace fauxscope::inline FAUXSCOPE_ISA {

/// In [0, 1).
inline void fill_uniform(const Stream& stream, Index first, std::span<float> out) {
    for (float& value : out)
        value = static_cast<float>(Rng(stream.at(first++)).bits() >> 8) * 0x1p-24f;
}

/// Mean 0, standard deviation 1.
inline void fill_normal(const Stream& stream, Index first, std::span<float> out) {
    for (float& value : out) value = static_cast<float>(Rng(stream.at(first++)).normal());
}

/// The spans have one length and may be the same. A mean that is not positive gives 0.
inline void fill_poisson(const Stream& stream, Index first, std::span<const float> means,
                         std::span<float> out) {
    assert(means.size() == out.size());
    for (std::size_t i = 0; i < out.size(); ++i)
        out[i] = static_cast<float>(Rng(stream.at(first++)).poisson(means[i]));
}

/// Scale 1. The spans have one length and may be the same. A shape that is not positive gives 0.
inline void fill_gamma(const Stream& stream, Index first, std::span<const float> shapes,
                       std::span<float> out) {
    assert(shapes.size() == out.size());
    for (std::size_t i = 0; i < out.size(); ++i)
        out[i] = static_cast<float>(Rng(stream.at(first++)).gamma(shapes[i], 1));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
