#include <fauxscope/metrics/breakdown.hpp>

#include <doctest/doctest.h>

namespace fauxscope::breakdown_test {

TEST_CASE("bins add up to the whole, and show that the dim points are missed") {
    std::vector<Vec3> truth, result{{0, 9, 0}};
    std::vector<ObjectFacts> facts(60);
    for (int i = 0; i < 60; ++i) {
        truth.push_back({0, 0, 20.0 * i});
        if (i >= 10) result.push_back({0, 2, 20.0 * i});
        facts[i].values[ObjectFacts::snr] = i;
        facts[i].values[ObjectFacts::overlap] = i < 45 ? 0 : i;
    }
    const FrameVerdict verdict = judge_frame({.points = truth}, {.points = result});
    std::vector<ObjectOutcome> outcomes;
    add_outcomes(verdict, facts, outcomes);
    const std::vector<Breakdown> all = break_down(outcomes);
    REQUIRE(all.size() == 2);
    for (const Breakdown& by : all) {
        MatchCounts sum;
        for (const BreakdownBin& bin : by.bins) sum += bin.counts;
        CHECK(sum == verdict.scores.counts);
    }
    CHECK(all[0].bins[0].counts.n_truth() == 45);
    CHECK(all[1].bins[0].name == "0 to 9");
    CHECK(all[1].bins[0].counts == MatchCounts{0, 10, 1});
    CHECK(all[1].bins[5].quality() == 2);
}

TEST_CASE("a hit of the wrong class is a miss of one class and a false find of the other") {
    const std::vector<Label> row{1, 2, 3};
    const View<const Label> labels(row.data(), {1, 1, 3});
    const ObjectFacts a{.class_name = "a"}, b{.class_name = "b"};
    std::vector<ClassScore> classes;
    add_class_scores(judge_frame({labels}, {labels}), std::vector{b, a, a}, std::vector{b, b, a},
                     classes);
    REQUIRE(classes.size() == 2);
    for (const ClassScore& score : classes)
        CHECK(score.panoptic_quality() == doctest::Approx(1 / 1.5));
}

TEST_CASE("of two found points in one true mask, one is false") {
    const std::vector<Label> row{1, 1, 0, 2};
    const std::vector<Vec3> points{{0, 0, 0}, {0, 0, 1}, {0, 0, 2}};
    CHECK(judge_frame({{row.data(), {1, 1, 4}}}, {.points = points}).scores.counts ==
          MatchCounts{1, 1, 2});
}

}  // namespace fauxscope::breakdown_test
