#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/elementary.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// Features 1 to 13 of Haralick, Shanmugam and Dinstein 1973: angular second moment, contrast,
/// correlation, variance, inverse difference moment, sum average, sum variance, sum entropy,
/// entropy, difference variance, difference entropy, and the two information measures of
/// correlation. Entropies are in bits, and the sum variance is about the sum average.
using HaralickFeatures = std::array<double, 13>;

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Of a distribution over the indices of `chances`.
struct LevelMoments {
    double mean = 0, variance = 0, entropy = 0;
};

FAUXSCOPE_LAZY LevelMoments level_moments(std::span<const double> chances) {
    LevelMoments moments;
    for (Index i = 0; i < std::ssize(chances); ++i) moments.mean += chances[i] * i;
    for (Index i = 0; i < std::ssize(chances); ++i) {
        if (chances[i] == 0) continue;
        moments.variance += chances[i] * (i - moments.mean) * (i - moments.mean);
        moments.entropy -= chances[i] * math::log(chances[i]) / std::numbers::ln2;
    }
    return moments;
}

/// `joint` is a symmetric matrix of `levels` rows that sums to 1.
FAUXSCOPE_LAZY HaralickFeatures co_occurrence_features(const std::vector<double>& joint,
                                                       Index levels) {
    std::vector<double> margin(levels), sums(2 * levels), differences(levels);
    double energy = 0, product = 0, closeness = 0;
    for (Index i = 0; i < levels; ++i) {
        for (Index j = 0; j < levels; ++j) {
            const double chance = joint[i * levels + j];
            margin[i] += chance;
            sums[i + j] += chance;
            differences[std::abs(i - j)] += chance;
            energy += chance * chance;
            product += chance * (i * j);
            closeness += chance / (1 + (i - j) * (i - j));
        }
    }
    const LevelMoments one = level_moments(margin), sum = level_moments(sums),
                       difference = level_moments(differences);
    const double entropy = level_moments(joint).entropy;
    // Both HXY1 and HXY2 are the sum of the margins' entropies.
    const double information = std::max(0.0, 2 * one.entropy - entropy);
    const bool flat = one.variance < 1e-12;
    return {energy,
            difference.variance + difference.mean * difference.mean,
            flat ? 1 : (product - one.mean * one.mean) / one.variance,
            one.variance,
            closeness,
            sum.mean,
            sum.variance,
            sum.entropy,
            entropy,
            difference.variance,
            difference.entropy,
            flat ? 0 : -information / one.entropy,
            std::sqrt(1 - math::exp(-2 * information))};
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The mean over the four directions to a neighbour within a plane, of those that have a pair of
/// pixels. Pixels of level 0 are left out, so 0 is the mask. All are 0 if there is no pair.
FAUXSCOPE_LAZY HaralickFeatures haralick_features(View<const std::uint8_t> picture) {
    Index levels = 1, directions = 0;
    for_each_voxel(picture.box(),
                   [&](const Index3& p) { levels = std::max<Index>(levels, picture[p] + 1); });
    HaralickFeatures mean{};
    for (const Index3& step : {Index3{0, 0, 1}, {0, 1, 1}, {0, 1, 0}, {0, 1, -1}}) {
        std::vector<double> joint(levels * levels);
        double pairs = 0;
        for_each_voxel(picture.box() & picture.box().from(step), [&](const Index3& p) {
            const Index i = picture[p], j = picture[p + step];
            if (i == 0 || j == 0) return;
            ++joint[i * levels + j];
            ++joint[j * levels + i];
            pairs += 2;
        });
        if (pairs == 0) continue;
        for (double& count : joint) count /= pairs;
        const HaralickFeatures features = detail::co_occurrence_features(joint, levels);
        for (std::size_t i = 0; i < mean.size(); ++i) mean[i] += features[i];
        ++directions;
    }
    for (double& feature : mean) feature /= std::max<Index>(directions, 1);
    return mean;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
