#include <doctest/doctest.h>
#include <fauxscope/imgproc/drawing.hpp>
#include <fauxscope/math/random_scalar.hpp>

#include "support/star_contour.hpp"

namespace fauxscope::contour_test {

using doctest::Approx;

TEST_CASE("a rectangle's measures follow it when it is turned, mirrored, resampled and clipped") {
    const Contour box{{-1, -3}, {-1, 3}, {1, 3}, {1, -3}};
    const Contour turned_box = moved(box, heading(0.1) * 2, {5, 7});
    CHECK(area_of(turned_box) == Approx(48));
    CHECK(area_of(mirrored(turned_box)) == Approx(48));
    CHECK(perimeter_of(turned_box) == Approx(32));
    CHECK(length(centroid_of(turned_box) - Vec2{5, 7}) < 1e-12);
    for (const double turns : {0.0, 0.1, 0.25, 0.4})
        CHECK(std::abs(dot(long_axis_of(moved(box, heading(turns))), heading(turns))) == Approx(1));
    for_each_edge(resampled(box, 16),
                  [](const Vec2& a, const Vec2& b) { CHECK(length(b - a) == Approx(1)); });
    CHECK(outward_at(resampled(box, 16), 3) == Vec2{-1, 0});
    CHECK(area_of(clipped(box, {0, 1}, 1)) == Approx(8));
    CHECK(nearest_on(box, {0.5, 1}) == Vec2{1, 1});
}

TEST_CASE("swapping two far points makes a contour cross itself") {
    Contour star = testing::star_contour(10, 0.6);
    CHECK(!crosses_itself(star));
    std::swap(star[3], star[40]);
    CHECK(crosses_itself(star));
}

TEST_CASE("a traced contour encloses exactly its mask's pixels") {
    const Contour star = moved(testing::star_contour(9, 0.4), {0, 1}, {11.3, 12.1});
    Volume<std::uint8_t> mask({1, 22, 24});
    const auto centre = [](const Index3& p) { return Vec2{1.0 * p.y, 1.0 * p.x}; };
    double pixels = 0;
    for_each_voxel(mask.box(),
                   [&](const Index3& p) { pixels += mask[p] = encloses(star, centre(p)); });
    const Contour edge = traced(mask);
    CHECK(area_of(edge) == pixels - 0.5);  // Four corners more are cut off than are filled in.
    Index wrong = 0;
    for_each_voxel(mask.box(),
                   [&](const Index3& p) { wrong += encloses(edge, centre(p)) != (mask[p] != 0); });
    CHECK(wrong == 0);
    CHECK(traced(Volume<std::uint8_t>({1, 3, 3})).empty());
}

TEST_CASE("a sheet's depth is the distance to the nearest edge, also far out on a lattice") {
    Rng rng(Stream(Seed{1}, "sheets"));
    for (int trial = 0; trial < 12; ++trial) {
        const Contour star =
            moved(testing::star_contour(14, 0.5, 3, 6 + 7 * trial), heading(rng.uniform()));
        const Lattice lattice{{1, rng.uniform(0.4, 1.5), rng.uniform(0.4, 1.5)}, {0, 0.3, -0.2}};
        const Vec2 origin{rng.uniform(-5e4, 5e4), rng.uniform(-5e4, 5e4)};
        const Box box =
            lattice.points_in(bounds_of(star, origin).grown({0, 2.0 - trial, 2.0 - trial}));
        const double reach = rng.uniform(1, 6);
        const Volume<float> depth = Sheet(lattice, box, origin).depth_in(star, reach);
        double worst = 0;
        for_each_voxel(box, [&](const Index3& index) {
            const Vec2 p =
                Vec2{lattice.position_um(index).y, lattice.position_um(index).x} - origin;
            const double wanted =
                std::min(length(nearest_on(star, p) - p), reach) * (encloses(star, p) ? 1 : -1);
            worst = std::max(worst, std::abs(depth[index - box.begin] - wanted));
        });
        CHECK(worst < 3e-3);
    }
}

TEST_CASE("a blob holds a third of its cylinder's light, however coarse the lattice") {
    for (const double step : {0.1, 0.5, 1.2}) {
        const Lattice lattice{Vec3::all(step)};
        const Sheet sheet(lattice, lattice.points_in({{0, -4, -4}, {0, 4, 4}}), {});
        Volume<float> light = sheet.blank();
        const Stroke blob{{0.3, 0.2}, {0.3, 0.2}, 1.5, 2};
        sheet.add({&blob, 1}, light);
        double sum = 0;
        for (const float value : light.values()) sum += value * step * step;
        CHECK(sum == Approx(2 * std::numbers::pi * 1.5 * 1.5 / 3).epsilon(0.04));
    }
}

}  // namespace fauxscope::contour_test
