#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <doctest/doctest.h>

#include <fauxscope/imgproc/reconstruct.hpp>
#include <fauxscope/imgproc/watershed.hpp>

#include "support/test_volumes.hpp"

namespace fauxscope::flood_test {

/// Few levels, so that there are many ties.
Volume<float> terraces(const Index3& shape, unsigned seed) {
    Volume<float> volume = test_volumes::noise(shape, seed);
    for (float& value : volume.values()) value = std::floor(value * 12) - 5;
    return volume;
}

template <class Visit>
void for_each_neighbour(const Box& box, const Index3& p, Touching touching, const Visit& visit) {
    for_each_voxel(detail::box_about(p, Vec3::all(1)) & box, [&](const Index3& q) {
        const double gap = length((q - p).as<double>());
        if (gap == 1 || (gap > 1 && touching == Touching::corners)) visit(q);
    });
}

Volume<float> slow_reconstruct(Volume<float> level, const Volume<float>& ceiling,
                               Touching touching) {
    for_each_voxel(level.box(),
                   [&](const Index3& p) { level[p] = std::min(level[p], ceiling[p]); });
    for (Volume<float> before; before != level;) {
        before = level;
        for_each_voxel(level.box(), [&](const Index3& p) {
            for_each_neighbour(level.box(), p, touching,
                               [&](const Index3& q) { level[p] = std::max(level[p], level[q]); });
            level[p] = std::min(level[p], ceiling[p]);
        });
    }
    return level;
}

/// A multimap keeps equal heights in the order of their arrival.
Volume<Label> slow_watershed(const Volume<float>& relief, Volume<Label> labels,
                             const Volume<std::uint8_t>& mask) {
    std::multimap<float, Index3> queue;
    for_each_voxel(labels.box(), [&](const Index3& p) {
        labels[p] *= mask[p];
        if (labels[p] != 0) queue.emplace(relief[p], p);
    });
    for (; !queue.empty(); queue.erase(queue.begin())) {
        const float level = queue.begin()->first;
        const Index3 p = queue.begin()->second;
        for_each_neighbour(labels.box(), p, Touching::faces, [&](const Index3& q) {
            if (labels[q] != 0 || mask[q] == 0) return;
            labels[q] = labels[p];
            queue.emplace(std::max(level, relief[q]), q);
        });
    }
    return labels;
}

TEST_CASE("reconstruction is repeated dilation under a ceiling") {
    for (const Index3& shape : test_volumes::awkward_shapes)
        for (const Touching touching : {Touching::faces, Touching::corners}) {
            const Volume<float> ceiling = terraces(shape, 1);
            Volume<float> marker = test_volumes::noise(shape, 2);
            for (float& value : marker.values()) value = value > 0.97f ? value * 4 : -9;
            marker(0, 0, 0) = -6;
            CHECK(reconstruct(marker, ceiling, touching) ==
                  slow_reconstruct(marker, ceiling, touching));
        }
}

TEST_CASE("the watershed floods as a priority queue does, with any ids") {
    for (const Index3& shape : test_volumes::awkward_shapes) {
        const Volume<float> relief = terraces(shape, 3);
        const auto marked = test_volumes::speckle(shape, 0.05, 4),
                   mask = test_volumes::speckle(shape, 0.8, 5);
        Volume<Label> markers(shape);
        Label id = 0;
        for_each_voxel(markers.box(),
                       [&](const Index3& p) { markers[p] = marked[p] != 0 ? --id : 0; });
        CHECK(watershed(relief, markers, mask) == slow_watershed(relief, markers, mask));
        CHECK(watershed(relief, markers) ==
              slow_watershed(relief, markers, Volume<std::uint8_t>(shape, 1)));
    }
}

TEST_CASE("on level ground two markers meet half way") {
    Volume<Label> markers({1, 1, 10});
    markers(0, 0, 0) = 7;
    markers(0, 0, 9) = 3;
    const Volume<Label> labels = watershed(Volume<float>({1, 1, 10}, 2), markers);
    CHECK(labels(0, 0, 4) == 7);
    CHECK(labels(0, 0, 5) == 3);
    CHECK_THROWS_AS(watershed(Volume<float>({1, 1, 9}), markers), InputError);
}

TEST_CASE("local maxima are the first of the highest within an ellipsoid") {
    for (const Index3& shape : test_volumes::awkward_shapes) {
        const Volume<float> values = terraces(shape, 6);
        const Vec3 radius{1.2, 1.7, 3.4};
        std::vector<Index3> expected;
        for_each_voxel(values.box(), [&](const Index3& p) {
            bool top = values[p] > -2;
            for_each_voxel(values.box(), [&](const Index3& q) {
                const bool higher =
                    values[q] > values[p] || (values[q] == values[p] && &values[q] < &values[p]);
                if (higher && length((q - p).as<double>() / radius) <= 1) top = false;
            });
            if (top) expected.push_back(p);
        });
        CHECK(local_maxima(values, radius, -2) == expected);
        const auto [low, high] =
            std::minmax_element(values.values().begin(), values.values().end());
        CHECK(value_range(values) == Interval{*low, *high});
    }
}

}  // namespace fauxscope::flood_test
