#pragma once

#include <fauxscope/math/simd.hpp>
#include <fauxscope/math/transpose.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A complex number in each lane.
struct ComplexLanes {
    simd::Floats re, im;

    FAUXSCOPE_INLINE ComplexLanes operator+(const ComplexLanes& b) const {
        return {re + b.re, im + b.im};
    }
    FAUXSCOPE_INLINE ComplexLanes operator-(const ComplexLanes& b) const {
        return {re - b.re, im - b.im};
    }
    FAUXSCOPE_INLINE ComplexLanes operator*(float b) const { return {re * b, im * b}; }
    FAUXSCOPE_INLINE ComplexLanes operator*(const ComplexLanes& b) const {
        return {re * b.re - im * b.im, re * b.im + im * b.re};
    }
    FAUXSCOPE_INLINE ComplexLanes plus_i(const ComplexLanes& b) const {
        return {re - b.im, im + b.re};
    }
    FAUXSCOPE_INLINE ComplexLanes minus_i(const ComplexLanes& b) const {
        return {re + b.im, im - b.re};
    }
};

/// The forward discrete Fourier transform of a few values, in place and in natural order.
FAUXSCOPE_INLINE void butterfly(ComplexLanes (&v)[2]) {
    const ComplexLanes sum = v[0] + v[1];
    v[1] = v[0] - v[1];
    v[0] = sum;
}

FAUXSCOPE_INLINE void butterfly(ComplexLanes (&v)[3]) {
    constexpr float sin_60 = 0.8660254037844386f;
    const ComplexLanes sum = v[1] + v[2], even = v[0] - sum * 0.5f, odd = (v[1] - v[2]) * sin_60;
    v[0] = v[0] + sum;
    v[1] = even.minus_i(odd);
    v[2] = even.plus_i(odd);
}

FAUXSCOPE_INLINE void butterfly(ComplexLanes (&v)[4]) {
    const ComplexLanes a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = v[1] - v[3];
    v[0] = a + c;
    v[1] = b.minus_i(d);
    v[2] = a - c;
    v[3] = b.plus_i(d);
}

FAUXSCOPE_INLINE void butterfly(ComplexLanes (&v)[5]) {
    constexpr float cos_72 = 0.30901699437494745f, cos_144 = -0.8090169943749475f;
    constexpr float sin_72 = 0.9510565162951535f, sin_144 = 0.5877852522924731f;
    const ComplexLanes a = v[1] + v[4], b = v[2] + v[3], c = v[1] - v[4], d = v[2] - v[3];
    const ComplexLanes even1 = v[0] + a * cos_72 + b * cos_144, odd1 = c * sin_72 + d * sin_144;
    const ComplexLanes even2 = v[0] + a * cos_144 + b * cos_72, odd2 = c * sin_144 - d * sin_72;
    v[0] = v[0] + a + b;
    v[1] = even1.minus_i(odd1);
    v[2] = even2.minus_i(odd2);
    v[3] = even2.plus_i(odd2);
    v[4] = even1.plus_i(odd1);
}

FAUXSCOPE_INLINE void butterfly(ComplexLanes (&v)[8]) {
    constexpr float cos_45 = 0.7071067811865476f;
    ComplexLanes even[] = {v[0], v[2], v[4], v[6]}, odd[] = {v[1], v[3], v[5], v[7]};
    butterfly(even);
    butterfly(odd);
    const ComplexLanes a = odd[1].minus_i(odd[1]) * cos_45, b = odd[3].plus_i(odd[3]) * cos_45;
    v[0] = even[0] + odd[0];
    v[4] = even[0] - odd[0];
    v[1] = even[1] + a;
    v[5] = even[1] - a;
    v[2] = even[2].minus_i(odd[2]);
    v[6] = even[2].plus_i(odd[2]);
    v[3] = even[3] - b;
    v[7] = even[3] + b;
}

/// One line of complex numbers in each lane: element `i` is the vectors at `re + i * stride` and
/// `im + i * stride`.
struct FftLines {
    float *re, *im;
    Index stride;
};

/// When a pass multiplies by its twiddle factors, relative to the butterfly.
enum class Twiddling { never, before, after };

/// Splits each of `blocks` runs of `radix * span` elements into `radix` runs of `span`. A block has
/// `radix - 1` twiddle factors, each a real and an imaginary part.
template <int radix, Twiddling twiddling>
void fft_pass(const FftLines& lines, Index blocks, Index span, const float* twiddles) {
    const Index stride = lines.stride, leg = span * stride;
    float *re = lines.re, *im = lines.im;
    for (Index left = blocks * span, in_block = span; left > 0; --left) {
        ComplexLanes v[radix];
        FAUXSCOPE_UNROLL
        for (int i = 0; i < radix; ++i) v[i] = {simd::load(re + i * leg), simd::load(im + i * leg)};
        if constexpr (twiddling == Twiddling::after) butterfly(v);
        if constexpr (twiddling != Twiddling::never) {
            FAUXSCOPE_UNROLL
            for (int i = 0; i < radix - 1; ++i)
                v[i + 1] = v[i + 1] * ComplexLanes{simd::splat(twiddles[2 * i]),
                                                   simd::splat(twiddles[2 * i + 1])};
        }
        if constexpr (twiddling != Twiddling::after) butterfly(v);
        FAUXSCOPE_UNROLL
        for (int i = 0; i < radix; ++i) {
            simd::store(re + i * leg, v[i].re);
            simd::store(im + i * leg, v[i].im);
        }
        re += stride;
        im += stride;
        if (--in_block == 0) {
            in_block = span;
            re += (radix - 1) * leg;
            im += (radix - 1) * leg;
            twiddles += 2 * (radix - 1);
        }
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
