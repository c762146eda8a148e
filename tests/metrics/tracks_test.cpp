#include <fauxscope/metrics/tracks.hpp>

#include <doctest/doctest.h>

#include "support/refusal.hpp"

namespace fauxscope::tracks_test {

using doctest::Approx;
using List = std::vector<TrackPoint>;

TrackPoint at(Index track, Index frame, double x, double y = 0) {
    return {{0, y, x}, frame, track};
}

TEST_CASE("the five ISBI measures of an example worked by hand") {
    const List truth{at(0, 0, 0), at(0, 1, 1), at(0, 2, 2), at(1, 0, 20), at(1, 1, 20, 1)};
    const List result{at(9, 3, 3, 6), at(9, 0, 0, 1), at(4, 0, 50, 50), at(9, 1, 1, 2),
                      at(9, 2, 2, 6)};
    const TrackScore score = score_tracks(truth, result);
    CHECK(score.alpha() == Approx(0.08));
    CHECK(score.beta() == Approx(1.0 / 15));
    CHECK(score.jsc() == Approx(2.0 / 8));
    CHECK(score.jsc_tracks() == Approx(1.0 / 3));
    CHECK(score.rmse() == Approx(std::sqrt(2.5)));
    CHECK(score_tracks(truth, truth).beta() == 1);
    CHECK(score_tracks(truth, {}).alpha() + score_tracks(truth, {}).rmse() == 0);
}

TEST_CASE("a true gap is interpolated, and a found gap is false only outside its partner") {
    const List truth{at(0, 0, 0), at(0, 4, 4)};
    const List result{at(0, 0, 0), at(0, 1, 1), at(0, 3, 3), at(0, 4, 4), at(0, 6, 6)};
    const TrackScore score = score_tracks(truth, result);
    CHECK(score.points.counts == MatchCounts{4, 1, 2});
    CHECK(score.alpha() == Approx(1 - 15.0 / 25));
}

TEST_CASE("a track that is further than nothing stays unpaired, and one that splits is refused") {
    const List truth{at(0, 0, 0)};
    CHECK(score_tracks(truth, List{at(0, 0, 0), at(0, 2, 0)}).tracks == MatchCounts{0, 1, 1});
    check_refusal<InputError>([&] { score_tracks(truth, List{at(0, 3, 0), at(0, 3, 9)}); },
                              {"frame 3"});
    check_refusal<LimitError>([&] { score_tracks(List{at(0, 0, 0), at(0, 1 << 30, 0)}, truth); },
                              {"steps of 1"});
}

}  // namespace fauxscope::tracks_test
