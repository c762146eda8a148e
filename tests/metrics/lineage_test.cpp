#include <fauxscope/metrics/lineage.hpp>

#include <doctest/doctest.h>

#include "support/refusal.hpp"

namespace fauxscope::lineage_test {

// A cell lives for two frames and divides. The result takes one daughter for the mother.
const std::vector<CoveredFrame> frames{
    {0, {1}, {7}, {0}}, {1, {1}, {7}, {0}}, {2, {2, 3}, {7, 8}, {0, 1}}};
const std::vector<CellTrack> truth{{1, 0, 1, 0}, {2, 2, 2, 1}, {3, 2, 2, 1}};

TEST_CASE("a missed division is one edge of the wrong kind and one to add") {
    ChallengeErrors errors = linking_errors(frames, truth, {{7, 0, 2, 0}, {8, 2, 2, 0}});
    CHECK(errors.edges == 3);
    CHECK(errors.edges_to_change == 1);
    CHECK(errors.edges_to_add == 1);
    CHECK(errors.edges_to_delete == 0);
    errors.vertices = 4;
    CHECK(errors.tra() == doctest::Approx(1 - 2.5 / 44.5));
}

TEST_CASE("tracks that contradict their masks are refused") {
    const auto refuse = [](const std::vector<CellTrack>& found, const char* cause) {
        check_refusal<InputError>([&] { linking_errors(frames, truth, found); }, {cause});
    };
    refuse({{7, 0, 2, 0}}, "label 8 is not listed for frame 2");
    refuse({{7, 0, 2, 0}, {8, 1, 2, 0}}, "not all their masks");
    refuse({{7, 0, 2, 0}, {8, 2, 2, 7}}, "ends before frame 2");
    refuse({{7, 0, 2, 0}, {8, 2, 2, 0}, {8, 2, 2, 0}}, "two lines");
}

}  // namespace fauxscope::lineage_test
