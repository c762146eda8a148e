#include <doctest/doctest.h>

#include "support/ball_scene.hpp"
#include "support/sample_laws.hpp"

namespace fauxscope::channel_light_test {

using namespace testing;
using doctest::Approx;

Recipe two_channels(const Index3& shape) {
    Recipe recipe = ideal_recipe(shape);
    recipe.channels.push_back({.dye = "actin", .photons_per_s = 400});
    return recipe;
}

Image<float> image_of(const Scene& scene, const Recipe& recipe) {
    return simulate(Prepared(scene, recipe, {})).image;
}

Vec3 centroid(View<const float> image) {
    Vec3 moment;
    double mass = 0;
    for_each_voxel(image.box(), [&](const Index3& p) {
        moment = moment + p.as<double>() * image[p];
        mass += image[p];
    });
    return moment * (1 / mass);
}

TEST_CASE("neighbouring channels bleed into each other, but not their stray light") {
    Recipe recipe = two_channels({1, 12, 30});
    recipe.channels[0].background_per_s = 7;
    recipe.channels[0].bleed_from_next = 0.1;
    recipe.channels[1].bleed_from_previous = 0.25;
    const Image<float> image =
        image_of(ball_scene({ball(1, {0, 6, 6}, 4), ball(2, {0, 6, 20}, 4, 1)}, true), recipe);
    CHECK(image.view(0, 0)(0, 6, 6) == Approx(1007));
    CHECK(image.view(0, 1)(0, 6, 6) == Approx(250));
    CHECK(image.view(0, 0)(0, 6, 20) == Approx(47));
    CHECK(image.view(0, 1)(0, 6, 20) == Approx(400));
}

TEST_CASE("a chromatic shift moves one channel, and not the labels") {
    Recipe recipe = two_channels({20, 24, 24});
    recipe.sampling = {4, 0.25};
    const Scene scene = ball_scene({ball(1, {10, 12, 12}, 4), ball(0, {10, 12, 12}, 4, 1)});
    const Sample plain = simulate(Prepared(scene, recipe, {}));
    recipe.channels[1].shift_um = {0.6, -1.3, 0.4};
    const Sample shifted = simulate(Prepared(scene, recipe, {}));
    CHECK(length(centroid(shifted.image.view(0, 0)) - Vec3{10, 12, 12}) < 1e-3);
    CHECK(length(centroid(shifted.image.view(0, 1)) - Vec3{10.6, 10.7, 12.4}) < 0.03);
    CHECK((shifted.labels == plain.labels));
}

TEST_CASE("dye bleaches with each plane's exposure, or each frame's where one plane is lit") {
    Recipe recipe = two_channels({5, 4, 4});
    recipe.time.frames = 3;
    recipe.camera.exposure_s = 0.5;
    recipe.channels[0].bleach_per_s = 0.1;
    recipe.channels[0].background_per_s = 20;
    const Scene filled = ball_scene({ball(1, {}, 50), ball(2, {}, 50, 1)});
    const Image<float> wide = image_of(filled, recipe);
    CHECK(wide.view(0, 0)(0, 1, 1) == Approx(510));
    CHECK(wide.view(2, 0)(3, 1, 1) == Approx(10 + 500 * std::exp(-0.05 * 13)));
    CHECK(wide.view(2, 1)(3, 1, 1) == Approx(200));
    recipe.microscope.modality = Modality::light_sheet;
    CHECK(image_of(filled, recipe).view(2, 0)(3, 1, 1) == Approx(10 + 500 * std::exp(-0.05 * 2)));
}

TEST_CASE("illumination falls off as a Gaussian from the lamp, in brightfield too") {
    Recipe recipe = ideal_recipe({1, 30, 40});
    recipe.microscope = {
        .modality = Modality::brightfield, .vignetting = 0.4, .lamp_y = 0.25, .lamp_x = 0.5125};
    recipe.brightfield.stains = {{.dye = "dna"}};
    const Image<float> image = image_of(ball_scene({}, true), recipe);
    CHECK(image.view(0, 2)(0, 7, 20) == Approx(24000));
    CHECK(image.view(0, 2)(0, 22, 0) == Approx(24000 * 0.6));  // 25 pixels: half the diagonal.
}

TEST_CASE(
    "autofluorescence has the mean that was set, differs between samples, and keeps to tissue") {
    Recipe recipe = ideal_recipe({1, 200, 200});
    recipe.image.voxel_um = {2, 4, 4};
    recipe.channels[0].autofluorescence_per_s = 50;
    Scene scene = ball_scene({}, true);
    const Image<float> field = image_of(scene, recipe);
    CHECK(mean(field.values()) == Approx(50).epsilon(0.05));
    CHECK(std::sqrt(variance(field.values())) == Approx(10).epsilon(0.2));
    CHECK((simulate(Prepared(scene, recipe, {}, 1)).image != field));
    scene.tissue.inside_um = {{{1, 1, 800}}, Volume<float>({1, 1, 2}, 400)};
    scene.tissue.inside_um.values(0, 0, 1) = -400;
    const Image<float> half = image_of(scene, recipe);
    CHECK(half.view()(0, 50, 90) == field.view()(0, 50, 90));
    CHECK(half.view()(0, 50, 110) == 0);
}

TEST_CASE("TIRF excites an exponential layer at the coverslip, however coarse the planes") {
    Recipe recipe = ideal_recipe({6, 4, 4});
    recipe.image.voxel_um.z = recipe.sampling.z_step_um = 0.2;
    recipe.microscope = {.modality = Modality::tirf, .evanescent_um = 0.15};
    recipe.objective = {1.49, 1.518};
    for (const StackEnd end : {StackEnd::first_plane, StackEnd::last_plane}) {
        recipe.microscope.objective_at = end;
        const Image<float> image = image_of(ball_scene({ball(1, {}, 50)}), recipe);
        for (Index k = 0; k < 6; ++k)
            CHECK(image.view()(end == StackEnd::first_plane ? k : 5 - k, 1, 1) ==
                  Approx(750 * (std::exp(-k / 0.75) - std::exp(-(k + 1) / 0.75))).epsilon(1e-4));
    }
    recipe.image.shape.z = 1;
    recipe.microscope.depth_um = 0.3;
    CHECK(image_of(ball_scene({ball(1, {}, 50)}, true), recipe).view()(0, 1, 1) ==
          Approx(1000 * std::exp(-2)));
}

TEST_CASE("points are shifted, dimmed and binned as objects are, and their rows say so") {
    Recipe recipe = ideal_recipe({1, 30, 40});
    recipe.time.frames = 2;
    recipe.microscope = {.modality = Modality::tirf, .vignetting = 0.4, .lamp_y = 0.25};
    recipe.objective = {1.49, 1.518};
    recipe.channels[0].bleach_per_s = 0.5;
    recipe.camera.binning = 2;
    recipe.camera.em_gain = 3;
    Scene scene{.dyes = {"dna"}, .classes = {"spot"}, .flat = true};
    auto points = std::make_shared<const PointSet>(
        PointSet{{{.id = 1, .position_um = {0.1, 22, 19.5}, .sigma_um = {0, 0.5, 0.5}}}});
    scene.points = [&](Index) { return points; };
    const Sample sample = simulate(Prepared(scene, recipe, {}));
    const double photons = 4000 * std::exp(-1 - 0.5) * std::pow(0.6, 0.6 * 0.6);
    CHECK(total(Volume<float>(sample.image.view(1)).values()) == Approx(3 * photons).epsilon(1e-3));
    CHECK(sample.objects.number(1, "photons") == Approx(photons));
    recipe.microscope.vignetting = 0;
    recipe.channels[0].shift_um = {0, -2, 1.5};
    CHECK(length(centroid(image_of(scene, recipe).view()) - Vec3{0, 20, 21}) < 1e-3);
}

/// Every effect of the channels and the camera at once.
Recipe flawed(const Index3& shape) {
    Recipe recipe = two_channels(shape);
    recipe.time.frames = 2;
    recipe.microscope.vignetting = 0.3;
    recipe.channels[0].bleach_per_s = 0.02;
    recipe.channels[1] = {.dye = "actin",
                          .autofluorescence_per_s = 30,
                          .bleed_from_previous = 0.2,
                          .shift_um = {0.3, 0.7, -0.4}};
    recipe.camera = typical_camera(CameraType::scmos);
    recipe.camera.hot_pixels = recipe.camera.crosstalk = 0.02;
    recipe.camera.binning = 2;
    return recipe;
}

TEST_CASE("regions and threads give the bits of the whole with every flaw") {
    for (const Index3 shape : {Index3{1, 140, 90}, Index3{7, 40, 50}}) {
        Recipe recipe = flawed(shape);
        recipe.camera.sharpen = 1;
        check_regions_and_threads(Prepared(
            ball_scene({ball(1, {2, 20, 20}, 15), ball(2, {1, 30, 40}, 9, 1)}, shape.z == 1),
            recipe, Seed{3}));
    }
}

TEST_CASE("the sharp image is the clean one of a microscope with no blur") {
    Recipe recipe = flawed({7, 30, 30});
    const Scene scene = ball_scene({ball(1, {2, 12, 12}, 6), ball(2, {4, 20, 18}, 5, 1)});
    const Sample unblurred = simulate(Prepared(scene, recipe, {}), {.clean = true});
    recipe.psfs[0].sigma_um = {1, 2, 2};
    recipe.haze.share = 0.3;
    const Sample blurred = simulate(Prepared(scene, recipe, {}), {.clean = true, .sharp = true});
    CHECK((blurred.sharp == unblurred.clean));
    CHECK((blurred.sharp != blurred.clean));
    const Box region{{1, 5, 11}, {4, 22, 19}};
    CHECK(same_as_part(render(Prepared(scene, recipe, {}), region, 1, {.sharp = true}).sharp,
                       blurred.sharp, 1, region));
}

TEST_CASE("binning two by two keeps every photon of the same field") {
    Recipe fine = ideal_recipe({1, 40, 40}), binned = ideal_recipe({1, 20, 20});
    fine.psfs[0].sigma_um = binned.psfs[0].sigma_um = {0, 1.5, 1.5};
    binned.image.voxel_um = {1, 2, 2};
    binned.camera.binning = binned.sampling.oversampling = 2;
    // The centre of the first pixel lies at 0 in both, so the fields are half a pixel apart.
    const Image<float> small = image_of(ball_scene({ball(1, {0, 20.2, 19}, 8)}, true), fine);
    const Image<float> large = image_of(ball_scene({ball(1, {0, 19.7, 18.5}, 8)}, true), binned);
    CHECK(total(large.values()) == Approx(total(small.values())).epsilon(1e-5));
    CHECK(large.view()(0, 6, 9) ==
          Approx(total(Volume<float>(small.view().crop({{0, 12, 18}, {1, 14, 20}})).values()))
              .epsilon(1e-4));
}

}  // namespace fauxscope::channel_light_test
