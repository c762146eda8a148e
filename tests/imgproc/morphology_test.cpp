#include <fauxscope/imgproc/morphology.hpp>

#include <doctest/doctest.h>

#include "support/test_volumes.hpp"

namespace fauxscope::morphology_test {

using namespace test_volumes;

bool ellipsoid_finds(const Volume<std::uint8_t>& mask, const Index3& p, const Vec3& radius,
                     int value) {
    bool found = false;
    const Box reach = Box{p, p + Index3::all(1)}.grown(radius.as<Index>());
    for_each_voxel(reach & mask.box(), [&](const Index3& q) {
        const Vec3 d = (q - p).as<double>() / (radius + Vec3::all(1e-9));
        found = found || (mask[q] == value && dot(d, d) <= 1);
    });
    return found;
}

TEST_CASE("erosion and dilation agree with sliding the ellipsoid") {
    std::vector<Index3> shapes(std::begin(awkward_shapes), std::end(awkward_shapes));
    shapes.insert(shapes.end(), {{3, 200, 2}, {11, 16, 11}});
    for (const Index3& shape : shapes)
        for (const Vec3& radius : {Vec3{}, Vec3::all(1), Vec3::all(5), Vec3{0, 2.5, 3},
                                   Vec3{1, 60, 2}, Vec3{0, 10, 75}}) {
            const auto sparse = speckle(shape, 0.01, 7), dense = speckle(shape, 0.99, 8);
            CHECK(worst_error(dilate(sparse, radius), [&](const Index3& p) {
                      return ellipsoid_finds(sparse, p, radius, 1) ? 1 : 0;
                  }) == 0);
            CHECK(worst_error(erode(dense, radius), [&](const Index3& p) {
                      return ellipsoid_finds(dense, p, radius, 0) ? 0 : 1;
                  }) == 0);
        }
    CHECK_THROWS_AS(erode(speckle({1, 2, 2}, 1, 1), {0, -1, 1}), InputError);
}

TEST_CASE("a point dilates to a disc with its outline, small or large") {
    // The radii are hypotenuses, so that many points lie exactly on the outline.
    for (const Index radius : {5, 25, 65}) {
        Volume<std::uint8_t> point({1, 141, 141});
        point(0, 70, 70) = 255;
        const auto disc = dilate(point, Vec3::all(static_cast<double>(radius)));
        CHECK(worst_error(disc, [&](const Index3& p) {
                  return (p.y - 70) * (p.y - 70) + (p.x - 70) * (p.x - 70) <= radius * radius ? 1
                                                                                              : 0;
              }) == 0);
    }
}

TEST_CASE("opening only removes, closing only adds, and repeating either changes nothing") {
    const Vec3 radius{1, 1, 2};
    const auto mask = speckle({8, 20, 20}, 0.7, 9);
    const auto opened = opening(mask, radius), closed = closing(mask, radius);
    CHECK(worst_error(opened, [&](const Index3& p) { return opened[p] & mask[p]; }) == 0);
    CHECK(worst_error(closed, [&](const Index3& p) { return closed[p] | mask[p]; }) == 0);
    CHECK(opened != closed);
    CHECK(opening(opened, radius) == opened);
    CHECK(closing(closed, radius) == closed);
}

TEST_CASE("a ring has a hole in 2D, a tube has none in 3D until it is capped") {
    Volume<std::uint8_t> solid({3, 7, 7});
    solid.view().crop({{0, 1, 1}, {3, 6, 6}}).fill(1);
    Volume<std::uint8_t> tube = solid;
    tube.view().crop({{0, 2, 2}, {3, 5, 5}}).fill(0);
    CHECK(fill_holes(tube.view().plane(0)) == Volume<std::uint8_t>(solid.view().plane(0)));
    CHECK(fill_holes(tube) == tube);
    for (const Index z : {0, 2}) tube.view().plane(z).assign(solid.view().plane(z));
    CHECK(fill_holes(tube) == solid);
}

}  // namespace fauxscope::morphology_test
