#pragma once

#include <cmath>
#include <cstdint>

#include <fauxscope/core/volume.hpp>

#include "support/random_volume.hpp"

namespace fauxscope::test_volumes {

/// Points, lines, planes and stacks, with rows that end inside a vector and rows of many vectors.
inline constexpr Index3 awkward_shapes[] = {{1, 1, 1},   {1, 1, 37}, {1, 9, 1}, {7, 1, 5},
                                            {1, 13, 83}, {2, 3, 16}, {6, 7, 19}};

/// Uniform values from 0 to 1.
inline Volume<float> noise(const Index3& shape, unsigned seed) {
    Volume<float> volume = test::Draws(seed).volume(shape);
    for (float& value : volume.values()) value = (value + 1) / 2;
    return volume;
}

/// Each voxel is 1 with probability `share`.
inline Volume<std::uint8_t> speckle(const Index3& shape, double share, unsigned seed) {
    const Volume<float> values = noise(shape, seed);
    Volume<std::uint8_t> mask(shape);
    for_each_voxel(mask.box(), [&](const Index3& p) { mask[p] = values[p] < share ? 1 : 0; });
    return mask;
}

/// The largest difference from `expected(Index3)`, or NaN if any is.
template <class T, class Expected>
double worst_error(const Volume<T>& actual, const Expected& expected) {
    double worst = 0;
    for_each_voxel(actual.box(), [&](const Index3& p) {
        const double error = std::abs(static_cast<double>(actual[p]) - expected(p));
        if (std::isnan(error) || error > worst) worst = error;
    });
    return worst;
}

}  // namespace fauxscope::test_volumes
