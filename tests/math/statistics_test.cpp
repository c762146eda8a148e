#include <fauxscope/math/statistics.hpp>

#include <doctest/doctest.h>

#include "support/test_volumes.hpp"

namespace fauxscope::statistics_test {

using namespace test_volumes;

TEST_CASE("statistics of the numbers 0 to n - 1 follow their formulas, far from 0 too") {
    for (const int n : {1, 2, 7, 100})
        for (const double offset : {0.0, 1e6}) {
            std::vector<double> values(n);
            for (int i = 0; i < n; ++i) values[i] = offset + i * 13 % n;
            const std::vector<float> floats(values.begin(), values.end());
            CHECK(mean(values) == offset + (n - 1) / 2.0);
            CHECK(mean(floats) == mean(values));
            CHECK(variance(values) == (n * n - 1) / 12.0);
            CHECK(variance(floats) == variance(values));
            CHECK(median(floats) == mean(values));
            for (const double q : {0.0, 0.31, 1.0})
                CHECK(std::abs(quantile(values, q) - offset - q * (n - 1)) < 1e-9);
        }
}

TEST_CASE("robust_sd estimates a normal spread and ignores outliers") {
    const Volume<float> uniform = noise({1, 20'000, 2}, 15);
    std::vector<double> values(20'000);
    for (Index i = 0; i < std::ssize(values); ++i)
        values[i] = 3 * std::sqrt(-2 * std::log(1.0 - uniform(0, i, 0))) *
                    std::cos(2 * std::acos(-1.0) * uniform(0, i, 1));
    values[0] = 1e30;
    // The estimate's standard error is 1.17 sd / sqrt(n); allow 5.
    CHECK(std::abs(robust_sd(values) - 3) < 5 * 1.17 * 3 / std::sqrt(20'000));
}

TEST_CASE("statistics pass on NaN and refuse no values or a quantile past 1") {
    CHECK(std::isnan(median(std::vector{1.0, std::nan(""), 2.0})));
    CHECK_THROWS_AS(mean(std::vector<float>{}), InputError);
    CHECK_THROWS_AS(quantile(std::vector{1.0}, 50), InputError);
}

}  // namespace fauxscope::statistics_test
