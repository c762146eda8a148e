#include <fauxscope/imgproc/regions.hpp>

#include <doctest/doctest.h>

#include "support/test_volumes.hpp"

namespace fauxscope::regions_test {

using namespace test_volumes;

Volume<Label> flood_filled(const Volume<std::uint8_t>& mask) {
    Volume<Label> labels(mask.shape());
    Label count = 0;
    for_each_voxel(mask.box(), [&](const Index3& seed) {
        if (mask[seed] == 0 || labels[seed] != 0) return;
        ++count;
        for (std::vector<Index3> todo{seed}; !todo.empty();) {
            const Index3 p = todo.back();
            todo.pop_back();
            if (!mask.box().contains(p) || mask[p] == 0 || labels[p] != 0) continue;
            labels[p] = count;
            for (const Index3& step : {Index3{1, 0, 0}, Index3{0, 1, 0}, Index3{0, 0, 1}})
                todo.insert(todo.end(), {p + step, p - step});
        }
    });
    return labels;
}

TEST_CASE("connected components agree with flood filling") {
    for (const Index3& shape : awkward_shapes)
        for (const double share : {0.0, 0.3, 0.6, 1.0}) {
            const auto mask = speckle(shape, share, 10);
            const Volume<Label> expected = flood_filled(mask);
            CHECK(connected_components(mask) == expected);

            RegionStats largest;
            for (const RegionStats& region : measure_regions(expected))
                if (region.voxels > largest.voxels) largest = region;
            CHECK(worst_error(largest_component(mask), [&](const Index3& p) {
                      return expected[p] == largest.id ? mask[p] : 0;
                  }) == 0);
        }
}

TEST_CASE("regions of any id are measured as by summing over their voxels") {
    const Volume<float> values = noise({5, 9, 21}, 11);
    const std::vector<Label> ids{0, 7, 70'000, 0xffffffff};
    Volume<Label> labels(values.shape());
    for_each_voxel(labels.box(), [&](const Index3& p) {
        labels[p] = ids[static_cast<std::size_t>(values[p] * 4)];
    });
    const auto regions = measure_regions(labels);
    REQUIRE(regions.size() == 3);
    for (std::size_t i = 0; i < 3; ++i) {
        const RegionStats& region = regions[i];
        CHECK(region.id == ids[i + 1]);
        Index voxels = 0;
        Vec3 offset;
        std::array<Vec3, 3> left = region.covariance;
        for_each_voxel(labels.box(), [&](const Index3& p) {
            if (labels[p] != region.id) return;
            const Vec3 d = p.as<double>() - region.centroid;
            ++voxels;
            offset = offset + d;
            for (int axis = 0; axis < 3; ++axis)
                left[axis] = left[axis] - d * (d[axis] / static_cast<double>(region.voxels));
        });
        CHECK(region.voxels == voxels);
        CHECK(length(offset) + length(left[0]) + length(left[1]) + length(left[2]) < 1e-9);
    }
}

TEST_CASE("a region's box is tight, and a single plane is not a border") {
    Volume<Label> labels({1, 6, 8});
    labels(0, 1, 5) = labels(0, 3, 2) = 1;
    labels(0, 2, 7) = 2;
    const auto regions = measure_regions(labels);
    CHECK(regions.at(0).box == Box{{0, 1, 2}, {1, 4, 6}});
    CHECK_FALSE(regions.at(0).touches_border);
    CHECK(regions.at(1).touches_border);
}

}  // namespace fauxscope::regions_test
