#pragma once

#include <utility>

#include <fauxscope/math/simd.hpp>

/// Before a short loop over vectors that must stay in registers, which -O2 would leave rolled.
#if defined(__GNUC__)
#define FAUXSCOPE_UNROLL _Pragma("GCC unroll 16")
#else
#define FAUXSCOPE_UNROLL
#endif

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Lanes of `a`, and of `b`, whose numbers follow on.
template <int... from>
FAUXSCOPE_INLINE simd::Floats shuffle_lanes(const simd::Floats& a, const simd::Floats& b) {
#if defined(FAUXSCOPE_PLAIN_LANES)
    return {{(from < simd::lanes ? a : b)[from % simd::lanes]...}};
#elif defined(__clang__)
    return __builtin_shufflevector(a, b, from...);
#else
    return __builtin_shuffle(a, b, simd::Ints{from...});
#endif
}

/// One round of a transpose, on each pair of rows that lie `gap` apart. Gaps of 2 and then 1
/// interleave within groups of four lanes; wider gaps trade whole groups. Each is one instruction.
template <int gap, int count = simd::lanes, int... i>
FAUXSCOPE_INLINE void transpose_round(simd::Floats* rows, std::integer_sequence<int, i...>) {
    constexpr int n = simd::lanes;
    FAUXSCOPE_UNROLL
    for (int pair = 0; pair < count / 2; ++pair) {
        simd::Floats* const row = rows + pair / gap * 2 * gap + pair % gap;
        const simd::Floats a = row[0], b = row[gap];
        if constexpr (gap < 4) {
            row[0] = shuffle_lanes<(i / 4 * 4 + i % 4 / 2 + i % 2 * n)...>(a, b);
            row[gap] = shuffle_lanes<(i / 4 * 4 + i % 4 / 2 + i % 2 * n + 2)...>(a, b);
        } else {
            row[0] = shuffle_lanes<((i & gap) != 0 ? i - gap + n : i)...>(a, b);
            row[gap] = shuffle_lanes<((i & gap) != 0 ? i + n : i + gap)...>(a, b);
        }
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA::simd {

/// Transposes a square of `lanes` floats a side. Strides count floats. `to` may be `from`.
inline void transpose(const float* from, Index from_stride, float* to, Index to_stride) {
    constexpr std::make_integer_sequence<int, lanes> each_lane;
    Floats rows[lanes];
    FAUXSCOPE_UNROLL
    for (int i = 0; i < lanes; ++i) rows[i] = load(from + i * from_stride);
    detail::transpose_round<2>(rows, each_lane);
    detail::transpose_round<1>(rows, each_lane);
    if constexpr (lanes > 4) detail::transpose_round<lanes / 2>(rows, each_lane);
    if constexpr (lanes > 8) detail::transpose_round<lanes / 4>(rows, each_lane);
    FAUXSCOPE_UNROLL
    for (int i = 0; i < lanes; ++i) store(to + i * to_stride, rows[i]);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA::simd
FAUXSCOPE_EXACT_END
