#include <cmath>
#include <limits>
#include <numbers>

#include <doctest/doctest.h>

#include <fauxscope/math/elementary.hpp>
#include <fauxscope/math/random.hpp>

namespace fauxscope::elementary_test {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The error in units of the last place of `T`, or of `floor` where the result is smaller.
template <class T>
double ulps(T ours, double exact, double floor = 0) {
    const auto rounded = static_cast<T>(exact);
    if (ours == rounded || (std::isnan(ours) && std::isnan(exact))) return 0;
    const T size = std::max(std::abs(rounded), static_cast<T>(floor));
    const double error = std::abs(ours - exact) / (std::nextafter(size, T(inf)) - size);
    return std::isnan(error) ? inf : error;
}

/// The largest `error(x)` for `x` drawn from `low` to `high`.
template <class Error>
double worst(double low, double high, const Error& error) {
    Rng rng(Stream(Seed{1}, "arguments"));
    double most = 0;
    for (int i = 0; i < 20000; ++i) most = std::max(most, error(rng.uniform(low, high)));
    return most;
}

simd::Floats floats(double x) { return simd::splat(static_cast<float>(x)); }
double as_float(double x) { return static_cast<float>(x); }

double exp_error(double x) { return ulps(math::exp(x), std::exp(x)); }
double log_error(double x) { return ulps(math::log(x), std::log(x)); }
double erf_error(double x) { return ulps(math::erf(x), std::erf(x)); }
double cbrt_error(double x) { return ulps(math::cbrt(x), std::cbrt(x)); }
double sincos_error(double x) {
    return std::max(ulps(math::sin(x), std::sin(x)), ulps(math::cos(x), std::cos(x)));
}
double float_exp_error(double x) { return ulps(simd::exp(floats(x))[0], std::exp(as_float(x))); }
double float_log_error(double x) { return ulps(simd::log(floats(x))[0], std::log(as_float(x))); }
double float_erf_error(double x) { return ulps(simd::erf(floats(x))[0], std::erf(as_float(x))); }
double float_pow_error(double x, double y) {
    return ulps(simd::pow(floats(x), floats(y))[0], std::pow(as_float(x), as_float(y)));
}

TEST_CASE("elementary functions of doubles agree with the C library") {
    CHECK(worst(-760, 720, exp_error) <= 2);
    CHECK(worst(-1, 1, exp_error) <= 2);
    CHECK(worst(0.4, 2.5, log_error) <= 2);
    CHECK(worst(-745, 709, [](double x) { return log_error(std::exp(x)); }) <= 2);
    CHECK(worst(-7, 7, sincos_error) <= 2);
    CHECK(worst(-1e6, 1e6, sincos_error) <= 2);
    CHECK(worst(1e6, 1e9, [](double x) { return std::abs(math::sin(x) - std::sin(x)) / x; }) <
          1e-16);
    CHECK(worst(-7, 7, erf_error) <= 4);
    CHECK(worst(-745, 709, [](double x) { return cbrt_error(-std::exp(x)); }) <= 4);
    CHECK(worst(-4, 4, [](double angle) {
              const double y = 3 * std::sin(angle), x = 3 * std::cos(angle);
              return ulps(math::atan2(y, x), std::atan2(y, x));
          }) <= 3);
    for (const double y : {-40.5, -1.0, 0.001, 0.5, 2.2, 17.0})
        CHECK(worst(-20, 20, [&](double t) {
                  return ulps(math::pow(std::exp(t), y), std::pow(std::exp(t), y));
              }) <= 3);
}

TEST_CASE("elementary functions of float vectors agree with the C library") {
    CHECK(worst(-120, 100, float_exp_error) <= 2);
    CHECK(worst(0.4, 2.5, float_log_error) <= 2);
    CHECK(worst(-103, 88, [](double x) { return float_log_error(std::exp(x)); }) <= 2);
    CHECK(worst(-5, 5, float_erf_error) <= 3);
    for (const double y : {-10.5, -1.0, 0.001, 0.5, 2.2, 17.0})
        CHECK(worst(-12, 12, [&](double t) { return float_pow_error(std::exp(t), y); }) <= 3);
    for (const double limit : {7.0, 1e4})
        CHECK(worst(-limit, limit, [](double x) {
                  const auto [sin, cos] = simd::sincos(floats(x));
                  return std::max(std::abs(sin[0] - std::sin(as_float(x))),
                                  std::abs(cos[0] - std::cos(as_float(x))));
              }) < 2e-7);
    CHECK(worst(-50, 50, [](double t) {
              const double exact = std::sin(2 * std::numbers::pi * as_float(t));
              return std::abs(simd::sin_turns(floats(t))[0] - exact);
          }) < 1e-6);
}

TEST_CASE("elementary functions treat zero, infinity and NaN as the C library does") {
    const double specials[] = {0.0,   -0.0, 1,     -1,  0.5,  2,  1e-320,
                               1e-42, 1e38, -1e38, inf, -inf, nan};
    for (const double x : specials) {
        CAPTURE(x);
        for (const auto error : {exp_error, log_error, erf_error, cbrt_error, float_exp_error,
                                 float_log_error, float_erf_error})
            CHECK(error(x) <= 3);
        CHECK(std::isnan(math::sin(x)) == !std::isfinite(x));
        for (const double y : specials) {
            CAPTURE(y);
            CHECK(ulps(math::atan2(y, x), std::atan2(y, x)) <= 2);
            if (std::signbit(x)) continue;
            CHECK(ulps(math::pow(x, y), std::pow(x, y)) <= 2);
            if (x != 1) CHECK(float_pow_error(x, y) <= 2);
        }
    }
    CHECK(std::isnan(math::pow(-2, 0.5)));
}

TEST_CASE("elementary functions are exact where the answer is plain") {
    CHECK(math::exp(0) == 1);
    CHECK(math::log(1) == 0);
    CHECK(math::cos(0) == 1);
    for (int n = -60; n <= 60; ++n) CHECK(math::pow(2, n) == std::ldexp(1.0, n));
    for (int n = 1; n < 100; ++n) CHECK(math::cbrt(n * n * n) == n);
}

}  // namespace fauxscope::elementary_test
