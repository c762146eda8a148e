#include <doctest/doctest.h>

#include <fauxscope/specimen/learning/objects.hpp>

#include "support/labelled_balls.hpp"

namespace fauxscope::objects_test {

TEST_CASE("ids are split into pieces, and specks and cut objects are set apart") {
    for (const Index planes : {1, 21}) {
        const double z = planes == 1 ? 0 : 10;
        testing::LabelledBalls balls({planes, 40, 60}, {{z, 10, 10}, {z, 25, 40}, {z, 2, 50}}, 7,
                                     1);
        const LabelledObjects distinct = labelled_objects(balls.ids);
        for (Label& id : balls.ids.values()) id = id != 0 ? 255 : 0;
        CHECK(labelled_objects(balls.ids).ids == distinct.ids);
        balls.ids(planes / 2, 35, 5) = 255;
        const LabelledObjects objects = labelled_objects(balls.ids);
        CHECK(objects.whole.size() == 2);
        CHECK(objects.cut.size() == 1);
        CHECK(objects.specks == 1);
        CHECK(typical_extent(objects.whole).x == doctest::Approx(14).epsilon(0.04));
    }
}

TEST_CASE("corners join the pieces of one id among several, but not those of a binary mask") {
    Volume<Label> labels({1, 12, 12});
    labels.view().crop({{0, 1, 1}, {1, 4, 4}}).fill(7);
    labels.view().crop({{0, 4, 4}, {1, 7, 7}}).fill(7);
    CHECK(labelled_objects(labels).whole.size() == 2);
    labels.view().crop({{0, 7, 4}, {1, 10, 7}}).fill(9);
    const LabelledObjects objects = labelled_objects(labels);
    REQUIRE(objects.whole.size() == 2);
    CHECK(objects.whole[0].voxels == 18);
}

TEST_CASE("an even choice takes the middle of equal shares") {
    CHECK(evenly_chosen(3, 5) == std::vector<Index>{0, 1, 2});
    CHECK(evenly_chosen(9, 3) == std::vector<Index>{1, 4, 7});
}

}  // namespace fauxscope::objects_test
