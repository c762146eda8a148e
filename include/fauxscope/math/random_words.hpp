#pragma once

#include <cstdint>

#include <fauxscope/math/simd.hpp>
#include <fauxscope/math/stream.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// 32 random bits for each lane's position. Each `attempt` gives an independent set.
FAUXSCOPE_INLINE simd::Words random_words(const Stream& stream, const simd::Ints& position,
                                          int attempt = 0) {
    // Three rounds of multiplying and shifting, with the multipliers of Wellons's "triple32". A
    // different part of the key enters before each, so no stream is a shifted copy of another.
    const std::uint64_t key = stream.key() + 0x9e3779b97f4a7c15 * static_cast<unsigned>(attempt);
    const auto low = static_cast<std::uint32_t>(key), high = static_cast<std::uint32_t>(key >> 32);
    simd::Words x = (simd::bits_as<simd::Words>(position) + (low ^ high)) * 0xed5ad4bbU;
    x = ((x ^ (x >> 15U)) + low) * 0xac4c1b51U;
    x = ((x ^ (x >> 15U)) + high) * 0x31848babU;
    return x ^ (x >> 14U);
}

/// The top 24 bits of each word, as a number in [0, 1).
FAUXSCOPE_INLINE simd::Floats unit_floats(const simd::Words& words) {
    return simd::convert<simd::Floats>(simd::bits_as<simd::Ints>(words >> 8U)) * 0x1p-24f;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
