#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <fauxscope/metrics/matching.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A distribution: each value, in rising order, with how often it occurs.
using ValueCounts = std::vector<std::pair<double, Index>>;

struct DistributionGap {
    /// Bruch's normalised measure, 1 - W(real, synthetic) / W(real, 0), with W the Wasserstein
    /// distance. It is 1 for equal distributions, and has no lower bound.
    double wasserstein = undefined_measure;
    double kolmogorov = undefined_measure;  ///< The greatest gap between the cumulative shares.
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Sorts the entries, and joins those of one value.
FAUXSCOPE_LAZY ValueCounts merged_counts(ValueCounts entries) {
    std::sort(entries.begin(), entries.end());
    ValueCounts merged;
    for (const auto& [value, count] : entries) {
        if (merged.empty() || merged.back().first != value) merged.emplace_back(value, 0);
        merged.back().second += count;
    }
    return merged;
}

/// The values are finite. Those of a camera, which are whole, are counted without a sort.
FAUXSCOPE_LAZY ValueCounts count_values(std::span<const float> values) {
    std::vector<Index> whole(values.size() > 1000 ? 65536 : 0);
    const auto limit = static_cast<float>(whole.size());
    ValueCounts entries;
    for (const float value : values) {
        if (value >= 0 && value < limit && value == static_cast<float>(static_cast<int>(value)))
            ++whole[static_cast<int>(value)];
        else
            entries.emplace_back(value, 1);
    }
    for (std::size_t value = 0; value < whole.size(); ++value)
        if (whole[value] > 0) entries.emplace_back(value, whole[value]);
    return merged_counts(std::move(entries));
}

FAUXSCOPE_LAZY Index total_count(const ValueCounts& counts) {
    Index total = 0;
    for (const auto& entry : counts) total += entry.second;
    return total;
}

/// NaN if there are no values, as is `counted_quantile`.
FAUXSCOPE_LAZY double counted_mean(const ValueCounts& counts) {
    double sum = 0;
    for (const auto& [value, count] : counts) sum += value * count;
    return counts.empty() ? undefined_measure : sum / total_count(counts);
}

/// The least value that the share `q` of them does not exceed.
FAUXSCOPE_LAZY double counted_quantile(const ValueCounts& counts, double q) {
    double left = q * total_count(counts);
    for (const auto& [value, count] : counts) {
        left -= count;
        if (left <= 0) return value;
    }
    return undefined_measure;
}

/// NaN if a side is empty.
FAUXSCOPE_LAZY DistributionGap distribution_gap(const ValueCounts& real,
                                                const ValueCounts& synthetic) {
    if (real.empty() || synthetic.empty()) return {};
    const double n_real = total_count(real), n_synthetic = total_count(synthetic);
    double area = 0, widest = 0, from_zero = 0, before = 0, seen_real = 0, seen_synthetic = 0;
    for (auto a = real.begin(), b = synthetic.begin(); a != real.end() || b != synthetic.end();) {
        const bool from_real = b == synthetic.end() || (a != real.end() && a->first < b->first);
        const auto [value, count] = *(from_real ? a : b)++;
        const double gap = std::abs(seen_real / n_real - seen_synthetic / n_synthetic);
        area += gap * (value - before);
        if (value != before) widest = std::max(widest, gap);
        (from_real ? seen_real : seen_synthetic) += count;
        if (from_real) from_zero += std::abs(value) * count / n_real;
        before = value;
    }
    return {area == 0 ? 1 : from_zero > 0 ? 1 - area / from_zero : undefined_measure, widest};
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
