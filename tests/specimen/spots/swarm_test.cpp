#include <cmath>

#include <doctest/doctest.h>
#include <fauxscope/core/thread_pool.hpp>

#include "support/plain_spots.hpp"

namespace fauxscope::swarm_test {

using testing::plain_spots, testing::row_position, testing::rows_by_track, testing::spot_rows;

/// The sum of a column in each frame, or the number of rows.
std::vector<double> by_frame(const Table& table, Index frames, std::string_view column = {}) {
    std::vector<double> sums(frames);
    for (Index row = 0; row < table.size(); ++row)
        sums[static_cast<Index>(table.number(row, "t"))] +=
            column.empty() ? 1 : table.number(row, column);
    return sums;
}

TEST_CASE("spots are born and die at a steady density") {
    SpotsRecipe recipe = plain_spots({1, 200, 200}, 400, 40);
    recipe.spots.border = SpotBorder::closed;
    recipe.spots.lifetime_s = 2;
    const Table table = spot_rows(recipe);
    CHECK(by_frame(table, 40) == std::vector<double>(40, 400));
    const double births = 400 * 39 * (1 - std::exp(-0.25 / 2));
    CHECK(std::abs(rows_by_track(table).size() - 400 - births) < 4 * std::sqrt(births));
}

TEST_CASE("an open border keeps the density, and no track has a gap or a jump") {
    SpotsRecipe recipe = plain_spots({12, 60, 60}, 500, 60);
    recipe.motion = {{.model = MotionModel::directed, .diffusion_um2_per_s = 0.01}};
    recipe.drift.velocity_um_per_s.x = 0.5;
    const Table table = spot_rows(recipe);
    const std::vector<double> counts = by_frame(table, 60);
    CHECK(counts[0] == 500);
    for (const double count : counts) CHECK(std::abs(count - 500) < 4.5 * std::sqrt(500));
    bool smooth = true;
    for (const auto& [id, rows] : rows_by_track(table))
        for (std::size_t k = 1; k < rows.size(); ++k)
            smooth &= table.number(rows[k], "t") == table.number(rows[k - 1], "t") + 1 &&
                      length(row_position(table, rows[k]) - row_position(table, rows[k - 1])) < 9;
    CHECK(smooth);
}

TEST_CASE("the least spacing holds in every frame, and a crowd that cannot fit gets a note") {
    SpotsRecipe recipe = plain_spots({1, 100, 100}, 60, 30);
    recipe.spots.spacing_um = 0.8;
    recipe.spots.lifetime_s = 2;
    recipe.drift.velocity_um_per_s.y = 1;
    const Table table = spot_rows(recipe);
    double nearest = 1e9;
    for (Index a = 0; a < table.size(); ++a)
        for (Index b = a + 1; b < table.size() && table.number(b, "t") == table.number(a, "t"); ++b)
            nearest = std::min(nearest, length(row_position(table, a) - row_position(table, b)));
    CHECK(nearest >= 8 - 1e-9);
    CHECK(nearest < 8.2);
    CHECK(prepare(recipe, Seed{1}).scene().notes.empty());
    recipe.spots.count = 600;
    CHECK(prepare(recipe, Seed{1}).scene().notes.size() == 1);
}

TEST_CASE("bleaching is exponential, smoothly or in steps") {
    SpotsRecipe recipe = plain_spots({1, 200, 200}, 1000, 9);
    recipe.spots.border = SpotBorder::closed;
    recipe.fluorophores.bleaching_s = 2;
    CHECK(by_frame(spot_rows(recipe), 9, "brightness")[8] == doctest::Approx(1000 / std::exp(1)));
    recipe.fluorophores.per_spot = 2;
    const Table table = spot_rows(recipe);
    CHECK(std::abs(by_frame(table, 9, "brightness")[8] - 1000 / std::exp(1)) <
          4 * std::sqrt(1000 / 8.0));
    CHECK(std::abs(by_frame(table, 9)[8] - 1000 * (1 - std::pow(1 - std::exp(-1), 2))) <
          4 * std::sqrt(250));
}

TEST_CASE("blinking is a two-state process, and a dark spot keeps its row") {
    SpotsRecipe recipe = plain_spots({1, 200, 200}, 500, 30);
    recipe.spots.border = SpotBorder::closed;
    recipe.fluorophores = {.on_s = 1.5, .off_s = 0.5};
    const Table table = spot_rows(recipe);
    REQUIRE(table.size() == 500 * 30);
    double lit = 0, darkened = 0;
    for (Index row = 500; row < table.size(); ++row) {
        lit += table.number(row - 500, "brightness");
        darkened += table.number(row - 500, "amplitude") > table.number(row, "amplitude") ? 1 : 0;
    }
    CHECK(lit / (500 * 29) == doctest::Approx(0.75).epsilon(0.02));
    CHECK(std::abs(darkened - lit * 0.25 * (1 - std::exp(-0.25 * (1 / 1.5 + 2)))) <
          4 * std::sqrt(darkened));
}

TEST_CASE("sizes and brightnesses have the spread that was asked for") {
    SpotsRecipe recipe = plain_spots({1, 200, 200}, 3000, 1);
    recipe.spots.size_spread = 0.2;
    recipe.spots.brightness_spread = 0.4;
    const Table table = spot_rows(recipe);
    for (const auto& [column, spread] : {std::pair{"size", 0.2}, {"brightness", 0.4}}) {
        double sum = 0;
        for (Index row = 0; row < table.size(); ++row)
            sum += std::pow(std::log(table.number(row, column)), 2);
        CHECK(std::abs(std::sqrt(sum / 3000) / spread - 1) < 4 / std::sqrt(6000));
    }
}

TEST_CASE("frames are the same in any order and on any thread") {
    SpotsRecipe recipe = plain_spots({1, 64, 64}, 30, 24);
    recipe.motion = {{.model = MotionModel::anomalous, .dwell_s = 1},
                     {.model = MotionModel::confined, .dwell_s = 1}};
    recipe.spots.lifetime_s = 3;
    const Sample whole = simulate(recipe, Seed{1});
    const Prepared prepared = prepare(recipe, Seed{1});
    std::vector<Pictures> frames(24);
    ThreadPool(3).executor().for_each(
        24, [&](Index i) { frames[i * 7 % 24] = render(prepared, prepared.box(), i * 7 % 24); });
    for (Index t = 0; t < 24; ++t)
        CHECK((Volume<float>(frames[t].image.view()) == Volume<float>(whole.image.view(t))));
}

}  // namespace fauxscope::swarm_test
