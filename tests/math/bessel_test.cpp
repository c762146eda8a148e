#include <array>
#include <cmath>
#include <numbers>

#include <doctest/doctest.h>
#include <fauxscope/math/bessel.hpp>

namespace fauxscope::bessel_test {

/// Bessel's integral, on which the midpoint rule converges at once.
double by_integral(int order, double x) {
    double sum = 0;
    for (int i = 0; i < 2000; ++i) {
        const double angle = std::numbers::pi * (i + 0.5) / 2000;
        sum += std::cos(order * angle - x * std::sin(angle));
    }
    return sum / 2000;
}

TEST_CASE("Bessel functions match their integral, from tiny arguments to large") {
    for (const double x : {0.0, 1e-11, 1e-4, 0.04, 1.0, 2.404825557695773, 17.3, 60.0, 900.0}) {
        std::array<double, 1> few{};
        std::array<double, 56> many{};
        math::bessel_j(x, few);
        math::bessel_j(x, many);
        CHECK(std::abs(few[0] - by_integral(0, x)) < 1e-11);
        for (const int n : {0, 1, 2, 7, 55}) CHECK(std::abs(many[n] - by_integral(n, x)) < 1e-11);
    }
}

}  // namespace fauxscope::bessel_test
