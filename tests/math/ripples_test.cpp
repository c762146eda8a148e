#include <doctest/doctest.h>
#include <fauxscope/math/ellipsoid.hpp>
#include <fauxscope/math/ripples.hpp>
#include <fauxscope/math/statistics.hpp>

namespace fauxscope::ripples_test {

TEST_CASE("ripples have mean 0 and variance 1 over many wavelengths") {
    Rng rng(Stream(Seed{1}, "ripples"));
    const Ripples ripples(rng, 6, 3);
    Volume<float> field({40, 40, 40});
    map_positions(field, {{1.1, 1.1, 1.1}},
                  [&](const Points& p, auto) { return ripples.value(p); });
    CHECK(std::abs(mean(std::as_const(field).values())) < 0.02);
    CHECK(variance(std::as_const(field).values()) == doctest::Approx(1).epsilon(0.05));
}

TEST_CASE("a fitted ellipsoid holds its points, and grown it holds their surroundings") {
    Rng rng(Stream(Seed{2}, "ellipsoid"));
    std::vector<Vec3> points(200);
    for (Vec3& point : points) {
        const Vec3 u = random_direction(rng);
        point = {2 * u.z + u.x, 5 * u.y - u.z, u.x};
    }
    const Ellipsoid hull = ellipsoid_round(std::ssize(points), [&](Index i) { return points[i]; });
    for (const Vec3& point : points) {
        CHECK(hull.form(point) <= 1 + 1e-12);
        CHECK(hull.form(point) > 0.4);
        CHECK(hull.grown(0.7).form(point + random_direction(rng) * 0.7) <= 1);
    }
}

}  // namespace fauxscope::ripples_test
