#include <cmath>
#include <functional>

#include <doctest/doctest.h>

#include "support/plain_spots.hpp"

namespace fauxscope::motion_test {

using testing::row_position;

constexpr Index count = 1500;

/// So large that hardly a spot reaches the border.
SpotsRecipe roomy(bool flat, std::vector<MotionParams> motion) {
    SpotsRecipe recipe = testing::plain_spots({flat ? 1 : 500, 1000, 1000}, count, 17);
    recipe.image.voxel_um = Vec3::all(20);
    recipe.motion = std::move(motion);
    return recipe;
}

/// Compares the mean squared displacement from the first frame with `law(seconds, axes)`.
void check_msd(const SpotsRecipe& recipe, const std::function<double(double, double)>& law) {
    const Table table = testing::spot_rows(recipe);
    const auto tracks = testing::rows_by_track(table);
    for (const Index lag : {1, 4, 16}) {
        double n = 0, sum = 0, squares = 0;
        for (const auto& [id, rows] : tracks) {
            if (std::ssize(rows) < recipe.time.frames) continue;
            const Vec3 step = (row_position(table, rows[lag]) - row_position(table, rows[0])) * 20;
            n += 1;
            sum += dot(step, step);
            squares += dot(step, step) * dot(step, step);
        }
        const double msd = sum / n, error = std::sqrt(std::max(0.0, squares / n - msd * msd) / n);
        const double expected = law(lag * 0.25, recipe.image.shape.z == 1 ? 2 : 3);
        CHECK(n > 0.98 * count);
        CHECK_MESSAGE(std::abs(msd - expected) < 4 * error + 1e-6 * expected, lag);
    }
}

TEST_CASE("each model of motion has its mean squared displacement, in 2D and 3D") {
    using enum MotionModel;
    for (const bool flat : {true, false}) {
        check_msd(roomy(flat, {{brownian, 0.3}}),
                  [](double t, double d) { return 2 * d * 0.3 * t; });
        check_msd(roomy(flat, {{directed, 0, 1.5}}), [](double t, double) { return 2.25 * t * t; });
        check_msd(roomy(flat, {{directed, 0.2, 1.5}}),
                  [](double t, double d) { return 2.25 * t * t + 2 * d * 0.2 * t; });
        check_msd(roomy(flat, {{accelerated, 0, 0.5, 0, 0.8}}),
                  [](double t, double) { return std::pow(0.5 * t + 0.4 * t * t, 2); });
        check_msd(
            roomy(flat, {{.model = confined, .confinement_um = 0.4}}),
            [](double t, double d) { return 0.16 * (1 - std::exp(-2 * d * 0.05 * t / 0.16)); });
        check_msd(roomy(flat, {{.model = directed, .diffusion_um2_per_s = 0, .persistence_s = 10}}),
                  [](double t, double) {
                      return t < 1 ? t * t : 20 * (t - 10 * (1 - std::exp(-t / 10)));
                  });
        for (const double alpha : {0.4, 1.6})
            check_msd(roomy(flat, {{.model = anomalous, .alpha = alpha}}),
                      [alpha](double t, double d) { return 2 * d * 0.05 * std::pow(t, alpha); });
    }
}

TEST_CASE("states keep their shares, last their dwell times and mix their displacements") {
    const SpotsRecipe recipe =
        roomy(true, {{.diffusion_um2_per_s = 1, .share = 0.75, .dwell_s = 9},
                     {.diffusion_um2_per_s = 0.01, .share = 0.25, .dwell_s = 3}});
    check_msd(recipe, [](double t, double) { return 4 * (0.75 + 0.25 * 0.01) * t; });
    const Table table = testing::spot_rows(recipe);
    double slow = 0, left = 0;
    for (const auto& [id, rows] : testing::rows_by_track(table))
        for (std::size_t k = 1; k < rows.size(); ++k) {
            slow += table.number(rows[k - 1], "state");
            left += table.number(rows[k - 1], "state") > table.number(rows[k], "state") ? 1 : 0;
        }
    CHECK(std::abs(slow / (16 * count) - 0.25) < 4 * std::sqrt(0.25 * 0.75 / count));
    CHECK(std::abs(left - slow * (1 - std::exp(-0.25 / 3))) < 4 * std::sqrt(left));
}

TEST_CASE("the stage carries all spots alike") {
    SpotsRecipe recipe = roomy(false, {{.diffusion_um2_per_s = 0}});
    recipe.drift.velocity_um_per_s = {0.1, -0.2, 0.2};
    check_msd(recipe, [](double t, double) { return 0.09 * t * t; });

    recipe.spots.count = 2;
    recipe.time.frames = 2000;
    recipe.image.shape = {100, 500, 500};
    recipe.drift = {.diffusion_um2_per_s = 0.01};
    const Table table = testing::spot_rows(recipe);
    REQUIRE(table.size() == 4000);
    double sum = 0;
    for (Index row = 2; row < table.size(); row += 2)
        sum += std::pow(20 * length(row_position(table, row) - row_position(table, row - 2)), 2);
    CHECK(std::abs(sum / 1999 / (6 * 0.01 * 0.25) - 1) < 4 * std::sqrt(2.0 / (3 * 1999)));
    CHECK(length(row_position(table, 3999) - row_position(table, 3998) - row_position(table, 1) +
                 row_position(table, 0)) < 1e-6);
}

}  // namespace fauxscope::motion_test
