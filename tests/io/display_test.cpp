#include <fauxscope/io/display.hpp>

#include <doctest/doctest.h>

namespace fauxscope::display_test {

TEST_CASE("contrast ignores hot pixels, yet shows a lone spot") {
    std::vector<float> ramp(10'000), dark(100'000, 5);
    std::iota(ramp.begin(), ramp.end(), 0.0f);
    ramp.back() = 1e9;
    CHECK(robust_contrast(ramp).low == 100);
    CHECK(robust_contrast(ramp).high == 9989);
    CHECK(robust_contrast(dark).high > 5);
    dark[1] = 80;
    CHECK(robust_contrast(dark).high == 80);
}

TEST_CASE("channels add up to white at most") {
    const Volume<float> half({1, 1, 1}, 15);
    Volume<Rgb> pixels({1, 1, 1});
    merge_channel(half, {{10, 20}, {255, 255, 0}}, pixels);
    merge_channel(half, {{0, 10}, {255, 0, 0}}, pixels);
    CHECK(pixels(0, 0, 0) == Rgb{255, 128, 0});
}

TEST_CASE("an outline is the rim of its object") {
    Volume<Label> labels({1, 9, 9});
    labels.view().crop({{0, 1, 2}, {1, 6, 8}}).fill(7);
    Volume<Rgb> pixels(labels.shape());
    draw_outlines(labels, pixels);
    CHECK(std::count(pixels.values().begin(), pixels.values().end(), label_colour(7)) == 30 - 12);
    CHECK(label_colour(7) != label_colour(8));
}

TEST_CASE("scale bars have round lengths") {
    CHECK(length_text(scale_bar_um(0.7)) == "500 nm");
    CHECK(length_text(scale_bar_um(49)) == "20 µm");
    CHECK(length_text(scale_bar_um(1000)) == "1 mm");
}

}  // namespace fauxscope::display_test
