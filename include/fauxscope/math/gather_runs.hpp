#pragma once

#include <array>
#include <cstring>

#include <fauxscope/math/transpose.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA::simd {

/// Lane `i` of vector `k` is `table[index[i] + k]`. It takes one load for each lane, which is
/// several times as fast as four gathers; interpolation keeps a cell's corners side by side for it.
template <class T>
FAUXSCOPE_INLINE std::array<Pack<T>, 4> gather_runs(const T* table, const Ints& index) {
#if defined(FAUXSCOPE_PLAIN_LANES)
    return {gather(table, index), gather(table + 1, index), gather(table + 2, index),
            gather(table + 3, index)};
#else
    using Run = float __attribute__((vector_size(16)));
    std::uint32_t starts[lanes];
    std::memcpy(starts, &index, sizeof starts);
#if FAUXSCOPE_LANES > 4
    asm("" : "+m"(starts));  // Reading them from memory beats extracting each from the register.
#endif
    Floats rows[4];
    FAUXSCOPE_UNROLL
    for (int row = 0; row < 4; ++row) {
        Run runs[lanes / 4];
        FAUXSCOPE_UNROLL
        for (int group = 0; group < lanes / 4; ++group)
            std::memcpy(&runs[group], table + starts[4 * group + row], sizeof(Run));
#if FAUXSCOPE_LANES == 4
        rows[row] = runs[0];
#elif FAUXSCOPE_LANES == 8 && defined(__clang__)
        rows[row] = __builtin_shufflevector(runs[0], runs[1], 0, 1, 2, 3, 4, 5, 6, 7);
#elif FAUXSCOPE_LANES == 8
        rows[row] = __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(runs[0]), runs[1], 1);
#elif defined(__clang__)
        rows[row] = __builtin_shufflevector(
            __builtin_shufflevector(runs[0], runs[1], 0, 1, 2, 3, 4, 5, 6, 7),
            __builtin_shufflevector(runs[2], runs[3], 0, 1, 2, 3, 4, 5, 6, 7), 0, 1, 2, 3, 4, 5, 6,
            7, 8, 9, 10, 11, 12, 13, 14, 15);
#else
        rows[row] = __builtin_ia32_ps512_ps(runs[0]);
        rows[row] = __builtin_ia32_insertf32x4_mask(rows[row], runs[1], 1, rows[row], -1);
        rows[row] = __builtin_ia32_insertf32x4_mask(rows[row], runs[2], 2, rows[row], -1);
        rows[row] = __builtin_ia32_insertf32x4_mask(rows[row], runs[3], 3, rows[row], -1);
#endif
    }
    detail::transpose_round<2, 4>(rows, std::make_integer_sequence<int, lanes>{});
    detail::transpose_round<1, 4>(rows, std::make_integer_sequence<int, lanes>{});
    return {bits_as<Pack<T>>(rows[0]), bits_as<Pack<T>>(rows[1]), bits_as<Pack<T>>(rows[2]),
            bits_as<Pack<T>>(rows[3])};
#endif
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA::simd
FAUXSCOPE_EXACT_END
