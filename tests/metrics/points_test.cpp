#include <fauxscope/metrics/points.hpp>

#include <doctest/doctest.h>

#include "support/random_volume.hpp"
#include "support/refusal.hpp"

namespace fauxscope::points_measure_test {

using List = std::vector<Vec3>;

TEST_CASE("points are matched optimally, not nearest first") {
    const List truth{{0, 0, 0}, {0, 0, 4}, {0, 50, 0}}, result{{0, 0, 3}, {0, 0, 8}, {0, 55, 0}};
    const Matching matching = match_points(truth, result, 5);
    CHECK(matching.truth == std::vector<Index>{0, 1, -1});
    const PointScore score = score_points(truth, result, matching);
    CHECK(score.counts.f1() == doctest::Approx(2.0 / 3));
    CHECK(score.mean_error() == 3.5);
    CHECK(score.rmse() == doctest::Approx(std::sqrt(12.5)));
    CHECK(score.bias() == Vec3{0, 0, 3.5});
    CHECK(std::isnan(score_points(truth, {}).rmse()));
}

TEST_CASE("the tree finds every close pair") {
    test::Draws draws(2);
    List truth(300), result(400);
    for (List* list : {&truth, &result})
        for (Vec3& p : *list) p = draws.within({{}, {5, 60, 60}}).as<double>();
    Index found = 0, expected = 0;
    detail::for_each_close_pair(truth, result, 4, [&](Index, Index, double) { ++found; });
    for (const Vec3& p : truth)
        for (const Vec3& q : result) expected += length(p - q) < 4 ? 1 : 0;
    CHECK(found == expected);
}

TEST_CASE("a radius, a point or a crowd that cannot be matched is refused") {
    const List crowd(2000), lost{{0, undefined_measure, 0}};
    check_refusal<ParameterError>([&] { match_points(crowd, crowd, 0); }, {"radius is 0"});
    check_refusal<InputError>([&] { match_points(crowd, lost); }, {"finite"});
    check_refusal<LimitError>([&] { match_points(crowd, crowd); }, {"Lower the radius"});
}

}  // namespace fauxscope::points_measure_test
