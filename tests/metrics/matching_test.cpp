#include <fauxscope/metrics/matching.hpp>

#include <doctest/doctest.h>

#include "support/random_volume.hpp"

namespace fauxscope::matching_test {

double richest_by_trial(std::span<const MatchCandidate> rest, unsigned rows, unsigned columns) {
    if (rest.empty()) return 0;
    const unsigned row = 1U << rest[0].truth, column = 1U << rest[0].result;
    const double without = richest_by_trial(rest.subspan(1), rows, columns);
    if ((rows & row) != 0 || (columns & column) != 0) return without;
    return std::max(without,
                    rest[0].gain + richest_by_trial(rest.subspan(1), rows | row, columns | column));
}

TEST_CASE("the assignment is as rich as the best of all matchings, ties and all") {
    test::Draws draws(1);
    for (int trial = 0; trial < 400; ++trial) {
        const Index3 size = draws.within({{2, 0, 0}, {30, 7, 7}});
        std::vector<MatchCandidate> candidates;
        for_each_voxel({{}, {1, size.y, size.x}}, [&](const Index3& p) {
            const Index3 draw = draws.within({{}, {2, size.z, 1}});
            if (draw.z == 1) candidates.push_back({p.y, p.x, 1.0 + draw.y});
        });
        const Matching matching = richest_matching(size.y, size.x, candidates);
        double gain = 0;
        Index pairs = 0;
        for (const MatchCandidate& pair : candidates) {
            if (matching.truth[pair.truth] != pair.result) continue;
            CHECK(matching.result[pair.result] == pair.truth);
            gain += pair.gain;
            ++pairs;
        }
        CHECK(gain == richest_by_trial(candidates, 0, 0));
        CHECK(matching.counts() == MatchCounts{pairs, size.y - pairs, size.x - pairs});
    }
}

TEST_CASE("the fullest matching takes two poor pairs before one rich pair") {
    const std::vector<MatchCandidate> candidates{{0, 0, 1}, {0, 1, 0.1}, {1, 0, 0.1}};
    CHECK(richest_matching(2, 2, candidates).truth == std::vector<Index>{0, -1});
    CHECK(fullest_matching(2, 2, candidates).truth == std::vector<Index>{1, 0});
}

TEST_CASE("finding nothing is perfect only where there is nothing") {
    for (const MatchCounts counts : {MatchCounts{}, MatchCounts{0, 3, 0}, MatchCounts{0, 0, 3}})
        for (const double measure : {counts.precision(), counts.recall(), counts.f1()})
            CHECK(measure == (counts == MatchCounts{} ? 1 : 0));
}

}  // namespace fauxscope::matching_test
