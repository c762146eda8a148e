#include <fauxscope/imgproc/distance.hpp>

#include <doctest/doctest.h>

#include "support/test_volumes.hpp"

namespace fauxscope::distance_test {

using namespace test_volumes;

/// Tries every voxel of the other side. Each is a box reaching `half_width` voxels from its centre.
double nearest_other(const Volume<std::uint8_t>& mask, const Index3& p, const Vec3& spacing,
                     double half_width) {
    double best = length(mask.shape().as<double>() * spacing);
    for_each_voxel(mask.box(), [&](const Index3& q) {
        if (mask[q] == mask[p]) return;
        Vec3 gap = (q - p).as<double>();
        for (int axis = 0; axis < 3; ++axis)
            gap[axis] = std::max(0.0, std::abs(gap[axis]) - half_width);
        best = std::min(best, length(gap * spacing));
    });
    return best;
}

void check_distances(const Volume<std::uint8_t>& mask, const Vec3& spacing) {
    const double tolerance = 3e-7 * length(mask.shape().as<double>() * spacing);
    CHECK(worst_error(distance_to_background(mask, spacing), [&](const Index3& p) {
              return mask[p] != 0 ? nearest_other(mask, p, spacing, 0) : 0;
          }) < tolerance);
    CHECK(worst_error(signed_distance(mask, spacing), [&](const Index3& p) {
              return (mask[p] != 0 ? 1 : -1) * nearest_other(mask, p, spacing, 0.5);
          }) < tolerance);
}

TEST_CASE("distances agree with trying every voxel, for empty and full masks too") {
    for (const Index3& shape : awkward_shapes)
        for (const double share : {0.0, 0.03, 0.5, 0.97, 1.0})
            check_distances(speckle(shape, share, 5), {1.75, 0.8, 0.6});
}

TEST_CASE("distances of hundreds of voxels are exact too") {
    for (const Index3& shape : {Index3{1, 400, 5}, Index3{300, 2, 3}})
        for (const double share : {0.003, 0.997})
            check_distances(speckle(shape, share, 6), {0.2, 0.3, 9});
}

TEST_CASE("a flat surface lies halfway between voxel centres, however thick the voxels") {
    Volume<std::uint8_t> mask({6, 4, 4});
    mask.view().crop({{3, 0, 0}, {6, 4, 4}}).fill(1);
    CHECK(worst_error(signed_distance(mask, {4, 1, 1}),
                      [](const Index3& p) { return 4 * (static_cast<double>(p.z) - 2.5); }) == 0);
}

TEST_CASE("distances need a spacing along each axis longer than 1") {
    CHECK_NOTHROW(signed_distance(speckle({1, 4, 4}, 0.5, 1), {0, 1, 1}));
    CHECK_THROWS_AS(signed_distance(speckle({2, 4, 4}, 0.5, 1), {0, 1, 1}), InputError);
}

}  // namespace fauxscope::distance_test
