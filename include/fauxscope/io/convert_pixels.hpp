#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include <fauxscope/core/image.hpp>
#include <fauxscope/math/simd.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The nearest `To`, ties to even. NaN becomes the lowest integer.
template <class To, class From>
To saturated_pixel(From value) {
    if constexpr (std::is_floating_point_v<To> || std::is_same_v<To, From>) {
        return static_cast<To>(value);
    } else {
        constexpr double low = std::numeric_limits<To>::lowest();
        constexpr double high = std::numeric_limits<To>::max();
        const auto wide = static_cast<double>(value);
        return static_cast<To>(wide > low ? std::nearbyint(wide < high ? wide : high) : low);
    }
}

/// Stores `count` values as `To`, `step` bytes apart and with no alignment.
template <class To, class From>
void convert_pixels(const From* from, Index count, char* to, Index step) {
    constexpr Index size = sizeof(To);
    if (std::is_same_v<To, From> && step == size) {
        std::memcpy(to, from, static_cast<std::size_t>(count * size));
        return;
    }
    Index i = 0;
#ifndef FAUXSCOPE_PLAIN_LANES
    constexpr bool from_float = std::is_same_v<From, float>;
    if constexpr (std::is_unsigned_v<To> && size < 4 &&
                  (from_float || std::is_same_v<From, std::uint32_t>)) {
        using Halves = std::uint16_t __attribute__((vector_size(2 * simd::lanes)));
        using Bytes = std::uint8_t __attribute__((vector_size(simd::lanes)));
        constexpr From high = std::numeric_limits<To>::max();
        for (; i + simd::lanes <= count; i += simd::lanes) {
            const auto values = simd::load(from + i);
            simd::Ints whole;
            if constexpr (from_float)
                whole = simd::convert<simd::Ints>(simd::round(simd::clamp(values, 0, high)));
            else
                whole = simd::bits_as<simd::Ints>(simd::min(values, simd::splat(high)));
            // GCC narrows by half in vector registers, but by a quarter lane by lane.
            const auto narrow = simd::convert<std::conditional_t<size == 1, Bytes, Halves>>(
                simd::convert<Halves>(whole));
            if (step == size) {
                std::memcpy(to + i * size, &narrow, sizeof narrow);
                continue;
            }
            for (int lane = 0; lane < simd::lanes; ++lane) {
                const To value = narrow[lane];
                std::memcpy(to + (i + lane) * step, &value, size);
            }
        }
    }
#endif
    for (; i < count; ++i) {
        const To value = saturated_pixel<To>(from[i]);
        std::memcpy(to + i * step, &value, size);
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
