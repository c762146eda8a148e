#include "support/point_scene.hpp"
#include "support/sample_laws.hpp"

namespace fauxscope::real_background_test {

/// A movie of whole numbers from `low` up to `low` + 255.
std::shared_ptr<Image<float>> movie(Index frames, PixelType type, float low) {
    auto image = std::make_shared<Image<float>>(ImageInfo{
        .frames = frames, .shape = {1, 20, 30}, .spacing_um = {0, 0.2, 0.2}, .type = type});
    Rng rng(Stream(Seed{1}, "movie"));
    for (float& value : image->values()) value = low + static_cast<float>(rng.below(256));
    return image;
}

TEST_CASE("with no light and no noise, the image is the background") {
    Recipe recipe = testing::ideal_point_recipe({1, 20, 30});
    recipe.time.frames = 3;
    recipe.camera.offset = 100;
    recipe.camera.bit_depth = 8;
    using enum PixelType;
    for (const auto& [type, low] :
         {std::pair{uint8, 0.0f}, {int16, -32768.0f}, {uint32, 1e7f}, {float32, -0.37f}}) {
        Scene scene = testing::point_scene(recipe, {});
        scene.background = movie(3, type, low);
        const Sample sample = simulate(Prepared(scene, recipe, Seed{1}), {.clean = true});
        const auto real = scene.background->values();
        CHECK(std::equal(real.begin(), real.end(), sample.image.values().begin()));
        CHECK(std::equal(real.begin(), real.end(), sample.clean.values().begin()));
        CHECK(sample.image.info().type == type);
        CHECK(sample.image.info().spacing_um == Vec3{0, 0.2, 0.2});
    }
}

TEST_CASE("light is added after the gain, and sums saturate at both ends") {
    Recipe recipe = testing::ideal_point_recipe({1, 20, 30});
    recipe.time.frames = 2;
    recipe.camera.gain = 3;
    Scene scene = testing::point_scene(
        recipe, {{{.position_um = {0, 5, 5}}, {.position_um = {0, 9, 9}, .amount = 0.001}}});
    scene.background = movie(1, PixelType::uint8, 0);
    const Sample sample = simulate(Prepared(scene, recipe, Seed{1}));
    CHECK(sample.image.view(1)(0, 5, 5) == 255);
    CHECK(sample.image.view(1)(0, 9, 9) == std::min(255.0f, scene.background->view()(0, 9, 9) + 3));
    recipe.camera.read_noise_e = 100;
    const Prepared noisy(scene, recipe, Seed{1});
    const Image<float> image = simulate(noisy).image;
    CHECK(*std::min_element(image.values().begin(), image.values().end()) == 0);
    CHECK(*std::max_element(image.values().begin(), image.values().end()) == 255);
    testing::check_regions_and_threads(noisy);
}

TEST_CASE("a background that does not fit is refused with both shapes") {
    Recipe recipe = testing::ideal_point_recipe({1, 20, 31});
    Scene scene = testing::point_scene(recipe, {});
    scene.background = movie(2, PixelType::uint8, 0);
    CHECK_THROWS_WITH_AS(Prepared(scene, recipe, Seed{1}),
                         doctest::Contains("2 frames of 1x20x30, but the image has 1 of 1x20x31"),
                         InputError);
    recipe.image.shape.x = 30;
    recipe.time.frames = 3;
    CHECK_THROWS_WITH_AS(Prepared(scene, recipe, Seed{1}),
                         doctest::Contains("2 frames of 1x20x30, but the image has 3 of 1x20x30"),
                         InputError);
}

}  // namespace fauxscope::real_background_test
