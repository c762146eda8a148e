#include <doctest/doctest.h>

#include <limits>

#include <fauxscope/specimen/learning/inputs.hpp>

namespace fauxscope::inputs_test {

LabelledImage blank(Index channels = 1, bool rgb = false) {
    return {"a.tif", Image<float>({.channels = channels, .shape = {2, 3, 4}, .rgb = rgb}),
            Image<Label>({.shape = {2, 3, 4}})};
}

TEST_CASE("labels must fit their image, which must hold numbers") {
    LabelledImage input = blank();
    CHECK_NOTHROW(check_labelled(input));
    input.image.values()[5] = std::numeric_limits<float>::quiet_NaN();
    CHECK_THROWS_WITH_AS(check_labelled(input), doctest::Contains("nan"), InputError);
    input.labels = Image<Label>({.shape = {2, 4, 3}});
    CHECK_THROWS_WITH_AS(check_labelled(input), doctest::Contains("a.tif do not fit"), InputError);
}

TEST_CASE("a channel is asked for only where colours differ") {
    LabelledImage input = blank(4, true);
    input.image.view(0, 3).fill(255);
    CHECK(learning_channel(input, {}) == 0);
    input.image.view(0, 2)(1, 2, 3) = 1;
    CHECK_THROWS_WITH_AS(learning_channel(input, {}), doctest::Contains("--channel"), InputError);
    CHECK(learning_channel(input, {.channel = 2}) == 2);
    CHECK_THROWS_AS(learning_channel(input, {.channel = 4}), InputError);
}

TEST_CASE("the voxel size comes from the options, then the image, then the labels") {
    LabelledImage input = blank();
    input.image.set_spacing_um({0, 2, 2});
    input.labels.set_spacing_um({3, 3, 3});
    CHECK(stated_voxel_um(input, {.spacing_um = {0, 0, 1}}) == Vec3{3, 2, 1});
}

}  // namespace fauxscope::inputs_test
