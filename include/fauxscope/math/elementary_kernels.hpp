#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include <fauxscope/math/simd.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

template <class V>
struct SinCos {
    V sin, cos;
};

}  // namespace fauxscope

/// The elementary functions, written once for `V` = `double` and `simd::Floats`. They use only
/// operations that IEEE 754 rounds exactly, so every machine gives the same bits.
namespace fauxscope::detail::inline FAUXSCOPE_ISA::elementary {

/// The layout of a number type, and constants to its precision. A constant given in parts has
/// short leading parts, whose products with a small whole number are exact.
template <class V>
struct Format {
    using Real = float;
    using Bits = simd::Ints;
    static constexpr int fraction_bits = 23, bias = 127;
    static constexpr int exp_terms = 6, log_terms = 4, sin_terms = 4, erf_terms = 10;
    static constexpr float exp_limit = 110, erf_limit = 4, erf_pivot = 2;
    static constexpr float ln2[] = {0x1.62e4p-1f, 0x1.7f7d1cp-20f};
    static constexpr float half_pi[] = {0x1.92p0f, 0x1.fb4p-12f, 0x1.4442d2p-24f};
    /// A least-squares fit of exp(x²) erfc(x) on [1, limit], in (x - pivot) / (x + pivot).
    static constexpr std::array<float, 6> erfc_fit = {
        0.25539564f, -0.427185989f, 0.241664022f, -0.0789683225f, 0.00359269809f, 0.00681125527f};
};
template <>
struct Format<double> {
    using Real = double;
    using Bits = std::int64_t;
    static constexpr int fraction_bits = 52, bias = 1023;
    static constexpr int exp_terms = 12, log_terms = 11, sin_terms = 8, erf_terms = 18;
    static constexpr double exp_limit = 750, erf_limit = 6, erf_pivot = 3;
    static constexpr double ln2[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
    static constexpr double half_pi[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
    static constexpr std::array<double, 13> erfc_fit = {
        0.1790011511813886,    -0.32623356004300474,  0.24560380171311907,
        -0.15011593650567892,  0.07166583712416597,   -0.02439249914789501,
        0.004269138936801191,  0.0007077454518348738, -0.000597103829342347,
        4.522079577594458e-05, 6.435740400231567e-05, -1.2332577231414532e-05,
        -8.617345709326896e-06};
};
template <class V>
using Real = typename Format<V>::Real;
template <class V>
using Bits = typename Format<V>::Bits;
template <class V>
using Limits = std::numeric_limits<Real<V>>;

using simd::abs;
using simd::bits_as;
using simd::select;
FAUXSCOPE_INLINE double select(bool condition, double a, double b) { return condition ? a : b; }
FAUXSCOPE_INLINE double abs(double x) { return __builtin_fabs(x); }

template <class V>
FAUXSCOPE_INLINE V constant(Real<V> value) {
    return value - V{};
}

/// A table of `term(0)`, `term(1)` and so on.
template <class V, int count, class Term>
constexpr std::array<Real<V>, count> series(Term term) {
    std::array<Real<V>, count> terms{};
    for (int i = 0; i < count; ++i) terms[i] = static_cast<Real<V>>(term(i));
    return terms;
}
constexpr double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr double alternating(int i) { return i % 2 == 0 ? 1 : -1; }

/// `c[0] + c[1] x + c[2] x²` and so on, unrolled. Terms go in pairs, which halves the chain of
/// operations that wait on each other.
template <std::size_t from = 0, class V, std::size_t count>
FAUXSCOPE_INLINE V polynomial(const V& x, const std::array<Real<V>, count>& c) {
    if constexpr (from + 1 == count)
        return constant<V>(c[from]);
    else if constexpr (from + 2 == count)
        return x * c[from + 1] + c[from];
    else
        return polynomial<from + 2>(x, c) * (x * x) + (x * c[from + 1] + c[from]);
}

/// Adding this to a small number rounds it to a whole one, held in the low bits of the sum.
template <class V>
inline constexpr Real<V> rounder = Real<V>(std::int64_t{3} << (Format<V>::fraction_bits - 1));

template <class V>
struct Whole {
    V value;
    Bits<V> bits;
};
template <class V>
FAUXSCOPE_INLINE Whole<V> nearest(const V& x) {
    const V sum = x + rounder<V>;
    // A NaN has any bits, so the sign is left out to keep the subtraction from overflowing.
    return {sum - rounder<V>,
            bits_as<Bits<V>>(abs(sum)) - bits_as<Bits<V>>(constant<V>(rounder<V>))};
}
template <class V>
FAUXSCOPE_INLINE V from_whole(const Bits<V>& n) {
    return bits_as<V>(n + bits_as<Bits<V>>(constant<V>(rounder<V>))) - rounder<V>;
}
template <class V>
FAUXSCOPE_INLINE V power_of_two(const Bits<V>& n) {
    return bits_as<V>((n + Format<V>::bias) << Format<V>::fraction_bits);
}

/// A number to twice the precision, as an unevaluated sum (Dekker 1971).
template <class V>
struct Twofold {
    V high, low;
};
/// Needs `|a| >= |b|`, or `a` = 0.
template <class V>
FAUXSCOPE_INLINE Twofold<V> exact_sum(const V& a, const V& b) {
    const V sum = a + b;
    return {sum, b - (sum - a)};
}
template <class V>
FAUXSCOPE_INLINE Twofold<V> halves(const V& x) {
    const V scaled = x * Real<V>((1 << (Format<V>::fraction_bits / 2 + 1)) + 1);
    const V high = scaled - (scaled - x);
    return {high, x - high};
}
template <class V>
FAUXSCOPE_INLINE Twofold<V> exact_product(const V& a, const V& b) {
    const Twofold<V> x = halves(a), y = halves(b);
    const V product = a * b;
    return {product,
            (((x.high * y.high - product) + x.high * y.low) + x.low * y.high) + x.low * y.low};
}

/// Keeps NaN.
template <class V>
FAUXSCOPE_INLINE V limited(const V& x, Real<V> limit) {
    const V high = constant<V>(limit), low = constant<V>(-limit);
    const V capped = select(high < x, high, x);
    return select(low > capped, low, capped);
}

/// exp(x - n ln 2 + small), where the argument is within ln(2) / 2 of 0.
template <class V>
FAUXSCOPE_INLINE V exp_remainder(const V& x, const V& n, const V& small) {
    using F = Format<V>;
    static constexpr auto terms =
        series<V, F::exp_terms>([](int i) { return 1 / factorial(i + 2); });
    const V r = (x - n * F::ln2[0]) - (n * F::ln2[1] - small);
    return (r * r * polynomial(r, terms) + r) + Real<V>(1);
}

/// exp(x + small).
template <class V>
FAUXSCOPE_INLINE V exp(const V& x, const V& small = V{}) {
    const V safe = limited(x, Format<V>::exp_limit);
    const Whole<V> n = nearest(safe * Real<V>(1.4426950408889634));
    // Two factors, so that results overflow and underflow as a product does.
    const Bits<V> half = n.bits >> 1;
    return exp_remainder(safe, n.value, small) * power_of_two<V>(half) *
           power_of_two<V>(n.bits - half);
}

/// x = (1 + excess) 2^exponent, with 1 + excess between √½ and √2.
template <class V>
struct Octave {
    V exponent, excess;
};
/// For positive, normal `x`.
template <class V>
FAUXSCOPE_INLINE Octave<V> normal_octave(const V& x) {
    constexpr int shift = Format<V>::fraction_bits;
    const auto bits = bits_as<Bits<V>>(x);
    const Bits<V> n = (bits - bits_as<Bits<V>>(constant<V>(Real<V>(0.7071067811865476)))) >> shift;
    return {from_whole<V>(n), bits_as<V>(bits - (n << shift)) - Real<V>(1)};
}
template <class V>
FAUXSCOPE_INLINE Octave<V> octave(const V& x) {
    const V size = abs(x);
    const auto tiny = size < Limits<V>::min();
    const Octave<V> parts = normal_octave(size * select(tiny, constant<V>(0x1p60), constant<V>(1)));
    return {parts.exponent - select(tiny, constant<V>(60), V{}), parts.excess};
}

/// (2 atanh(s) - 2 s) / s, for |s| up to 0.172. With s = f / (2 + f), 2 atanh(s) is log(1 + f).
template <class V>
FAUXSCOPE_INLINE V atanh_rest(const V& s) {
    static constexpr auto terms =
        series<V, Format<V>::log_terms>([](int i) { return 2.0 / (2 * i + 3); });
    const V square = s * s;
    return square * polynomial(square, terms);
}

template <class V>
FAUXSCOPE_INLINE V log_of(const Octave<V>& x) {
    const V f = x.excess, s = f / (f + Real<V>(2));
    return x.exponent * Format<V>::ln2[0] +
           (f - (s * (f - atanh_rest(s)) - x.exponent * Format<V>::ln2[1]));
}

/// `usual` where `x` is positive and finite, else the logarithm of `x`.
template <class V>
FAUXSCOPE_INLINE V log_limits(const V& x, const V& usual) {
    const V special =
        select(x == V{}, constant<V>(-Limits<V>::infinity()), constant<V>(Limits<V>::quiet_NaN()));
    return select(x > V{}, select(x < Limits<V>::infinity(), usual, x), special);
}

template <class V>
FAUXSCOPE_INLINE V log(const V& x) {
    return log_limits(x, log_of(octave(x)));
}

/// The logarithm is kept to extra precision, because the result's error is its error times `y`.
template <class V>
FAUXSCOPE_INLINE V pow(const V& x, const V& y) {
    using F = Format<V>;
    const Octave<V> parts = octave(x);
    const Twofold<V> divisor = exact_sum(constant<V>(2), parts.excess);
    const V s = parts.excess / divisor.high;
    const Twofold<V> back = exact_product(s, divisor.high);
    const V s_low = (((parts.excess - back.high) - back.low) - s * divisor.low) / divisor.high;
    const Twofold<V> lead = exact_sum(parts.exponent * F::ln2[0], s + s);
    const V rest = (s * atanh_rest(s) + parts.exponent * F::ln2[1]) + (lead.low + (s_low + s_low));
    const Twofold<V> log_x = exact_sum(lead.high, rest);

    const V factor = limited(y, Real<V>(1e30));
    const V high = log_limits(x, log_x.high) * factor;
    const V low = exact_product(log_x.high, factor).low + log_x.low * factor;
    const V power = exp(high, select(abs(high) < F::exp_limit, low, V{}));
    return select(y == V{}, constant<V>(1), power);
}

/// The sine and cosine of `quarters` right angles plus `r`, where |r| is at most π/4.
template <class V>
FAUXSCOPE_INLINE SinCos<V> sincos_reduced(const Bits<V>& quarters, const V& r) {
    constexpr int count = Format<V>::sin_terms;
    static constexpr auto odd =
        series<V, count>([](int i) { return -alternating(i) / factorial(2 * i + 3); });
    static constexpr auto even =
        series<V, count>([](int i) { return -alternating(i) / factorial(2 * i + 2); });
    const V square = r * r;
    const V sin = r + r * square * polynomial(square, odd);
    const V cos = square * polynomial(square, even) + Real<V>(1);
    const auto swap = (quarters & 1) != 0;
    constexpr int to_sign = 8 * sizeof(Real<V>) - 2;
    return {
        bits_as<V>(bits_as<Bits<V>>(select(swap, cos, sin)) ^ ((quarters & 2) << to_sign)),
        bits_as<V>(bits_as<Bits<V>>(select(swap, sin, cos)) ^ (((quarters + 1) & 2) << to_sign))};
}

template <class V>
FAUXSCOPE_INLINE SinCos<V> sincos(const V& x) {
    using F = Format<V>;
    const Whole<V> n = nearest(x * Real<V>(0.6366197723675814));
    return sincos_reduced(n.bits, ((x - n.value * F::half_pi[0]) - n.value * F::half_pi[1]) -
                                      n.value * F::half_pi[2]);
}

/// For |x| up to 1.
template <class V>
FAUXSCOPE_INLINE V erf_inner(const V& x) {
    static constexpr auto terms = series<V, Format<V>::erf_terms>(
        [](int i) { return 1.1283791670955126 * alternating(i) / (factorial(i) * (2 * i + 1)); });
    return x * polynomial(x * x, terms);
}
/// For |x| from 1.
template <class V>
FAUXSCOPE_INLINE V erf_outer(const V& x) {
    using F = Format<V>;
    const V size = abs(limited(x, F::erf_limit));
    const V scaled = polynomial((size - F::erf_pivot) / (size + F::erf_pivot), F::erfc_fit);
    const V value = Real<V>(1) - exp(-(size * size)) * scaled;
    return select(x < V{}, -value, value);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::elementary
FAUXSCOPE_EXACT_END
