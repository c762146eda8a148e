#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include <fauxscope/core/config.hpp>
#include <fauxscope/core/error.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline void require_some_values(std::size_t count) {
    if (count == 0) throw InputError("A statistic needs at least one value, but got none.");
}

/// Four sums in turn hide the latency of an addition, and fix its order on every machine.
template <class T, class Term>
double mean_of_terms(std::span<const T> values, const Term& term) {
    require_some_values(values.size());
    std::array<double, 4> sums{};
    std::size_t i = 0;
    for (; i + 4 <= values.size(); i += 4)
        sums = {sums[0] + term(values[i]), sums[1] + term(values[i + 1]),
                sums[2] + term(values[i + 2]), sums[3] + term(values[i + 3])};
    for (; i < values.size(); ++i) sums[0] += term(values[i]);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) / static_cast<double>(values.size());
}

template <class T>
double mean_of(std::span<const T> values) {
    return mean_of_terms(values, [](double value) { return value; });
}

template <class T>
double variance_of(std::span<const T> values) {
    const double centre = mean_of(values);
    return mean_of_terms(values, [=](double value) { return (value - centre) * (value - centre); });
}

template <class T>
double quantile_of(std::vector<T> values, double q) {
    require_some_values(values.size());
    if (!(q >= 0 && q <= 1))
        throw InputError(concat("A quantile lies between 0 and 1, but got ", q, "."));
    for (const T value : values)
        if (std::isnan(value)) return value;
    const double rank = q * static_cast<double>(values.size() - 1);
    const double share = rank - std::floor(rank);
    const auto below = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(values.begin(), below, values.end());
    const double low = *below + 0.0;  // -0 ties with 0, and libraries break ties differently.
    if (share == 0) return low;
    const double high = *std::min_element(below + 1, values.end());
    return low == high ? low : low + share * (high - low);
}

template <class T>
double robust_sd_of(std::vector<T> values) {
    constexpr double normal_upper_quartile = 0.6744897501960817;
    const double centre = quantile_of(values, 0.5);
    for (T& value : values) value = static_cast<T>(std::abs(value - centre));
    return quantile_of(std::move(values), 0.5) / normal_upper_quartile;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

// Each of these throws `InputError` if there are no values, and gives NaN if one of them is NaN.
namespace fauxscope::inline FAUXSCOPE_ISA {

inline double mean(std::span<const float> values) { return detail::mean_of(values); }
inline double mean(std::span<const double> values) { return detail::mean_of(values); }

/// The mean squared difference from the mean: the divisor is n, not n - 1.
inline double variance(std::span<const float> values) { return detail::variance_of(values); }
inline double variance(std::span<const double> values) { return detail::variance_of(values); }

/// The least value at `q` = 0, the greatest at 1, and linear between ranks, as NumPy's default.
inline double quantile(std::span<const float> values, double q) {
    return detail::quantile_of<float>({values.begin(), values.end()}, q);
}
inline double quantile(std::span<const double> values, double q) {
    return detail::quantile_of<double>({values.begin(), values.end()}, q);
}

inline double median(std::span<const float> values) { return quantile(values, 0.5); }
inline double median(std::span<const double> values) { return quantile(values, 0.5); }

/// The median absolute deviation, scaled to be the standard deviation of normal values.
inline double robust_sd(std::span<const float> values) {
    return detail::robust_sd_of<float>({values.begin(), values.end()});
}
inline double robust_sd(std::span<const double> values) {
    return detail::robust_sd_of<double>({values.begin(), values.end()});
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
