#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include <fauxscope/math/elementary.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

struct WilcoxonTest {
    Index pairs = 0;       ///< Those that differ.
    double statistic = 0;  ///< The smaller of the two sums of ranks.
    double p = 1;          ///< Two-sided.
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The share of all choices of signs whose positive ranks sum to `most` or less.
FAUXSCOPE_LAZY double signed_rank_tail(const std::vector<Index>& ranks, Index most) {
    std::vector<double> shares(most + 1);
    shares[0] = 1;
    for (const Index rank : ranks)
        for (Index sum = most; sum >= 0; --sum)
            shares[sum] = (shares[sum] + (sum >= rank ? shares[sum - rank] : 0)) / 2;
    double tail = 0;
    for (const double share : shares) tail += share;
    return tail;
}

/// The chance that a standard normal value is above `z`, to full relative precision far out.
inline double normal_tail(double z) {
    if (z < 3) return (1 - math::erf(z / std::numbers::sqrt2)) / 2;
    double fraction = z;  // Laplace's continued fraction.
    for (int k = 60; k > 0; --k) fraction = z + k / fraction;
    return math::exp(-z * z / 2) / (fraction * std::sqrt(2 * std::numbers::pi));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The signed-rank test of paired differences, with SciPy's defaults: zeros are dropped, and p is
/// exact up to 50 differences, or 13 if there are ties or zeros. NaN is left out.
FAUXSCOPE_LAZY WilcoxonTest wilcoxon_test(std::span<const double> differences) {
    std::vector<double> sorted;
    Index length = 0;
    for (const double difference : differences) {
        length += !std::isnan(difference);
        if (std::abs(difference) > 0) sorted.push_back(difference);
    }
    std::sort(sorted.begin(), sorted.end(),
              [](double a, double b) { return std::abs(a) < std::abs(b); });
    const Index n = std::ssize(sorted);
    std::vector<Index> ranks;  // Doubled, so that those of ties are whole.
    Index positive = 0;
    double ties = 0;
    for (Index first = 0, end = 0; first < n; first = end) {
        while (end < n && std::abs(sorted[end]) == std::abs(sorted[first])) ++end;
        const auto size = static_cast<double>(end - first);
        ties += size * size * size - size;
        ranks.resize(end, first + end + 1);
        for (Index i = first; i < end; ++i) positive += sorted[i] > 0 ? ranks[i] : 0;
    }
    const Index smaller = std::min(positive, n * (n + 1) - positive);
    const double middle = n * (n + 1.0) / 4, variance = middle * (2 * n + 1) / 6 - ties / 48;
    const bool exact = n == 0 || length <= (ties == 0 && n == length ? 50 : 13);
    const double tail = exact ? detail::signed_rank_tail(ranks, smaller)
                              : detail::normal_tail((middle - smaller / 2.0) / std::sqrt(variance));
    return {n, smaller / 2.0, std::min(1.0, 2 * tail)};
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
