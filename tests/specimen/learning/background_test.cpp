#include <doctest/doctest.h>

#include <fauxscope/specimen/learning/background.hpp>

#include "support/labelled_balls.hpp"

namespace fauxscope::background_test {

TEST_CASE("a shaded background is found with one object of many labelled") {
    std::vector<Vec3> centres;
    for_each_voxel({{}, {1, 6, 6}}, [&](const Index3& p) {
        centres.push_back(p.as<double>() * 32 + Vec3{0, 16, 16});
    });
    testing::LabelledBalls balls({1, 192, 192}, centres, 10, 200);
    for_each_voxel(balls.light.box(), [&](const Index3& p) { balls.light[p] += 0.25f * p.x; });
    for (Label& id : balls.ids.values()) id = id == 1;
    const Background found =
        find_background(testing::photographed(balls.light, 20, {}), balls.ids, {1, 20, 20});
    const Volume<float> level =
        resample(found.level.values, found.level.lattice, {}, {1, 192, 192});
    for (const Vec3& centre : centres) {
        CHECK(found.foreground[centre.as<Index>()] == 1);
        CHECK(found.foreground[centre.as<Index>() + Index3{0, 15, 15}] == 0);
        CHECK(std::abs(level[centre.as<Index>()] - (120 + 0.25 * centre.x)) < 4);
    }
}

}  // namespace fauxscope::background_test
