#include <cmath>

#include <doctest/doctest.h>
#include <fauxscope/core/image.hpp>

namespace fauxscope::geometry_test {

TEST_CASE("division rounds down or up on both sides of 0") {
    for (Index a = -9; a <= 9; ++a) {
        CHECK(floor_div(a, 4) == std::floor(a / 4.0));
        CHECK(ceil_div(a, 4) == std::ceil(a / 4.0));
    }
}

TEST_CASE("tiles cover a box once and break at multiples of their size") {
    const Box box{{-3, 2, -7}, {4, 9, 6}};
    Volume<int> covered(box.shape());
    for (const Box& tile : tiles_of(box, {2, 4, 5})) {
        CHECK(floor_div(tile.begin.x, 5) == floor_div(tile.end.x - 1, 5));
        for_each_voxel(tile, [&](const Index3& p) { ++covered[p - box.begin]; });
    }
    CHECK((covered == Volume<int>(box.shape(), 1)));
}

TEST_CASE("a lattice finds the points within bounds, ends included") {
    const Lattice lattice{{2, 0.5, 1}, {1, 0, 0.25}};
    CHECK((lattice.points_in({{-1, 0.1, 0}, {5, 1.5, 0.2}}) == Box{{-1, 1, 0}, {3, 4, 0}}));
    CHECK(lattice.points_in({Vec3::all(-INFINITY), Vec3::all(INFINITY)})
              .contains(Index3::all(limits::side)));
}

TEST_CASE("an array past the limit is refused before it is allocated") {
    CHECK_THROWS_AS(Volume<float>(Index3::all(Index{1} << 30)), LimitError);
    CHECK_THROWS_AS(Image<float>({.frames = 1 << 20, .shape = {1, 4096, 4096}}), LimitError);
}

TEST_CASE("numbers are written in full and read back exactly") {
    CHECK(concat(100000.0, " ", 0.1, " ", -3, " ", Index3{1, 2, 3}) == "100000 0.1 -3 1x2x3");
    CHECK(rounded(1234.5678) == "1235");
    CHECK(rounded(0.012345) == "0.0123");
    CHECK(edit_distance("kitten", "sitting") == 3);
}

}  // namespace fauxscope::geometry_test
