#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <vector>

/// Statistics of random draws. Each is scaled to be about standard normal when the law holds.
namespace fauxscope::fit_checks {

/// Pearson's chi-square, made normal by Wilson and Hilferty's cube root. Neighbouring classes are
/// pooled until each expects 20 draws.
inline double chi_square_score(const std::vector<double>& seen,
                               const std::vector<double>& chances) {
    double draws = 0;
    for (const double count : seen) draws += count;
    double sum = 0, freedom = -1, observed = 0, expected = 0, left = draws;
    for (std::size_t i = 0; i < seen.size(); ++i) {
        observed += seen[i];
        expected += chances[i] * draws;
        left -= chances[i] * draws;
        if (i + 1 < seen.size() && (expected < 20 || left < 20)) continue;
        sum += (observed - expected) * (observed - expected) / expected;
        freedom += 1;
        observed = expected = 0;
    }
    const double variance = 2 / (9 * freedom);
    return (std::cbrt(sum / freedom) - 1 + variance) / std::sqrt(variance);
}

/// The chi-square score of `draws` against a continuous law, in 200 classes of equal chance.
template <class Cdf>
double cdf_score(std::span<const float> draws, const Cdf& cdf) {
    constexpr int classes = 200;
    std::vector<double> seen(classes);
    for (const float x : draws)
        seen.at(std::min(static_cast<int>(cdf(x) * classes), classes - 1)) += 1;
    return chi_square_score(seen, std::vector<double>(classes, 1.0 / classes));
}

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The larger of the errors of the mean and of the variance, in standard errors.
inline double moment_score(std::span<const float> draws, double mean, double variance,
                           double excess_kurtosis) {
    double sum = 0, squares = 0;
    for (const float x : draws) {
        sum += x - mean;
        squares += (x - mean) * (x - mean);
    }
    const auto n = static_cast<double>(draws.size());
    return std::max(std::abs(sum) / std::sqrt(n * variance),
                    std::abs(squares / variance - n) / std::sqrt(n * (2 + excess_kurtosis)));
}

/// The Poisson law, from the ratios of neighbouring chances alone.
struct PoissonTable {
    double first;
    std::vector<double> chances;

    explicit PoissonTable(double mean)
        : first(std::max(0.0, std::floor(mean - 9 * std::sqrt(mean)))) {
        const auto size = static_cast<int>(mean - first + 9 * std::sqrt(mean) + 20);
        double weight = 1, total = 0;
        for (int i = 1; i <= size; ++i) {
            chances.push_back(weight);
            total += weight;
            weight *= mean / (first + i);
        }
        for (double& chance : chances) chance /= total;
    }

    double score(std::span<const float> counts) const {
        std::vector<double> seen(chances.size());
        for (const float count : counts) seen.at(static_cast<int>(count - first)) += 1;
        return chi_square_score(seen, chances);
    }
};

/// The chance that a gamma draw of scale 1 is below `x`, by its power series.
inline double gamma_cdf(double shape, double x) {
    double sum = 1, term = 1;
    for (int i = 1; term > 1e-9 * sum; ++i) {
        term *= x / (shape + i);
        sum += term;
    }
    return sum * std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
}

}  // namespace fauxscope::fit_checks
