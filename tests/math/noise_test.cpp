#include <doctest/doctest.h>

#include <fauxscope/math/noise.hpp>

namespace fauxscope::noise_test {

/// The mean of `formula(y, x)` over points so far apart that noise at them is independent.
constexpr int points = 40000;
double mean_over_plane(const auto& formula) {
    Rng rng(Stream(Seed{1}, "points"));
    double sum = 0;
    for (int i = 0; i < points; ++i) {
        const double y = rng.uniform(-3000, 3000);
        sum += formula(y, rng.uniform(-3000, 3000));
    }
    return sum / points;
}

TEST_CASE("fractal noise has mean 0 and variance 1, and streams are independent") {
    const double error = 1 / std::sqrt(points);  // Allow 5 standard errors.
    for (const int octaves : {1, 4}) {
        const FractalNoise a(Stream(Seed{1}, "a"), 3, octaves, 0.7);
        const FractalNoise b(Stream(Seed{1}, "b"), 3, octaves, 0.7);
        CHECK(std::abs(mean_over_plane(a)) < 5 * error);
        CHECK(std::abs(mean_over_plane([&](double y, double x) { return a(y, x) * a(y, x); }) - 1) <
              5 * std::numbers::sqrt2 * error);
        CHECK(std::abs(mean_over_plane([&](double y, double x) { return a(y, x) * b(y, x); })) <
              5 * error);
    }
}

TEST_CASE("Perlin noise is 0 on its lattice, continuous across it and unrelated two cells on") {
    const auto at = [](double y, double x) {
        return perlin_noise(7, simd::splat(static_cast<float>(y)),
                            simd::splat(static_cast<float>(x)))[0];
    };
    for (int i = -20; i < 20; ++i) {
        CHECK(at(i, 3 * i) == 0);
        CHECK(std::abs(at(i - 1e-4, 0.3) - at(i + 1e-4, 0.3)) < 5e-3);
        CHECK(std::abs(at(0.3, i - 1e-4) - at(0.3, i + 1e-4)) < 5e-3);
    }
    for (const Index3 lag : {Index3{0, 0, 2}, Index3{0, 2, 0}, Index3{0, 2, 2}, Index3{0, 0, 16}})
        CHECK(std::abs(mean_over_plane([&](double y, double x) {
                  return at(y, x) * at(y + lag.y, x + lag.x);
              })) < 5 / std::sqrt(points));
    CHECK(std::isfinite(at(1e30, -1e30)));
}

TEST_CASE("octaves that are finer than the samples are left out") {
    const FractalNoise two(Stream(Seed{1}, "a"), 8, 2, 1), four(Stream(Seed{1}, "a"), 8, 4, 1);
    CHECK(four.resolved_at(3)(5.5, 7.25) == doctest::Approx(two(5.5, 7.25) / std::numbers::sqrt2));
    CHECK(four.resolved_at(9)(5.5, 7.25) == 0);
}

}  // namespace fauxscope::noise_test
