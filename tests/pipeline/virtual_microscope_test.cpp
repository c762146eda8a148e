#include <doctest/doctest.h>
#include <fauxscope/pipeline/virtual_microscope.hpp>

#include "support/ball_scene.hpp"
#include "support/point_scene.hpp"

namespace fauxscope::virtual_microscope_test {

using namespace testing;

VirtualMicroscope flat_slide(const Recipe& recipe, double second_defocus_um = 0) {
    Object second = ball(2, {0, 150, 90}, 6);
    second.defocus_um = second_defocus_um;
    return VirtualMicroscope(
        Prepared(ball_scene({ball(1, {0, 120.3, 230.6}, 8), second}, true), recipe, {}));
}

Volume<float> snapped(VirtualMicroscope& microscope, const Shot& shot) {
    Volume<float> pixels({1, 64, 80});
    microscope.snap(shot, pixels.view());
    return pixels;
}

double spread_in_x(const Volume<float>& pixels) {
    double sum = 0, first = 0, second = 0;
    for_each_voxel(pixels.box(), [&](const Index3& p) {
        sum += pixels[p];
        first += pixels[p] * p.x;
        second += pixels[p] * p.x * p.x;
    });
    return second / sum - first * first / sum / sum;
}

TEST_CASE("a snap is that part of the whole slide, with the truth in its own pixels") {
    Recipe recipe = ideal_recipe({1, 300, 300});
    recipe.psfs[0].sigma_um = {0, 1.5, 1.5};
    recipe.sampling.oversampling = 2;
    VirtualMicroscope microscope = flat_slide(recipe);
    const Sample whole =
        simulate(Prepared(ball_scene({ball(1, {0, 120.3, 230.6}, 8)}, true), recipe, {}));
    for (const Index3 corner : {Index3{0, 100, 200}, Index3{0, 118, 155}}) {
        Volume<float> pixels({1, 64, 80});
        const ShotTruth truth =
            microscope.snap({.position_um = corner.as<double>(), .exposure_s = 1}, pixels.view());
        const Box part{corner, corner + pixels.shape()};
        CHECK((pixels == Volume<float>(whole.image.view().crop(part))));
        CHECK((truth.labels.at(0) == Volume<Label>(whole.labels.view().crop(part))));
        REQUIRE(truth.objects.size() == 1);
        CHECK(truth.objects.number(0, "x") ==
              doctest::Approx(whole.objects.number(0, "x") - corner.x));
        CHECK(truth.objects.number(0, "cut") == (corner.y == 118));
    }
}

TEST_CASE("each snap has fresh noise, and light grows with the exposure") {
    Recipe recipe = ideal_recipe({1, 300, 300});
    recipe.camera.shot_noise = true;
    VirtualMicroscope microscope = flat_slide(recipe), twin = flat_slide(recipe);
    const Shot shot{.position_um = {0, 100, 200}, .exposure_s = 1};
    const Volume<float> first = snapped(microscope, shot);
    CHECK((snapped(twin, shot) == first));
    CHECK((snapped(microscope, shot) != first));
    CHECK(total(snapped(microscope, {.position_um = shot.position_um, .exposure_s = 3}).values()) ==
          doctest::Approx(3 * total(first.values())).epsilon(0.02));
    CHECK_THROWS_AS(snapped(microscope, {.channel = 1}), InputError);
}

TEST_CASE("a flat specimen blurs with the distance from each object's own focus") {
    const Recipe recipe = ideal_recipe({1, 300, 300});
    VirtualMicroscope microscope = flat_slide(recipe, 6);
    const double sigma_per_um = 0.5 * recipe.objective.na / recipe.objective.immersion_index;
    for (const auto& [corner, own_um] :
         {std::pair{Vec3{0, 90, 190}, 0.0}, {Vec3{0, 120, 50}, 6.0}}) {
        const double sharp = spread_in_x(snapped(microscope, {corner + Vec3{own_um, 0, 0}}));
        for (const double off_um : {-10.0, 4.0})
            CHECK(spread_in_x(snapped(microscope, {corner + Vec3{own_um + off_um, 0, 0}})) -
                      sharp ==
                  doctest::Approx(std::pow(off_um * sigma_per_um, 2)).epsilon(0.03));
    }
}

TEST_CASE("in a stack, the focus picks the plane and its PSF") {
    Recipe recipe = ideal_recipe({30, 64, 80});
    recipe.psfs = {{PsfModel::gaussian, {1, 0.5, 0.5}}, {PsfModel::gaussian, {1, 3, 3}}};
    const Prepared slide(ball_scene({ball(1, {6, 30, 30}, 5), ball(2, {23, 30, 50}, 5)}), recipe,
                         {});
    const Sample whole = simulate(slide);
    VirtualMicroscope microscope(slide);
    for (const Index z : {5, 24}) {
        Volume<float> pixels({1, 64, 80});
        const ShotTruth truth =
            microscope.snap({.position_um = {1.0 * z, 0, 0}, .exposure_s = 1}, pixels.view());
        CHECK((pixels == Volume<float>(whole.image.view().plane(z))));
        CHECK(truth.objects.number(0, "z") == (z == 5 ? 1 : -1));
    }
}

TEST_CASE("a snap has the slide's bleaching, and light that a shift brings in from outside") {
    Recipe recipe = ideal_recipe({12, 64, 160});
    recipe.time.frames = 3;
    recipe.camera.binning = 2;
    recipe.channels[0].bleach_per_s = 0.03;
    recipe.channels[0].shift_um.x = -18;
    const Prepared slide(ball_scene({ball(1, {6, 30, 92}, 4)}), recipe, {});
    const double whole = total(render(slide, {{6, 0, 0}, {7, 64, 80}}, 2).image.values());
    REQUIRE(whole > 0);
    VirtualMicroscope microscope(slide);
    const Shot shot{{6, 0, 0}, 2 * recipe.time.interval_s, 0, 5};
    CHECK(total(snapped(microscope, shot).values()) == doctest::Approx(5 * whole));

    Volume<std::uint8_t> bytes({1, 64, 80});
    microscope.snap(shot, bytes.view());
    CHECK(bytes(0, 30, 74) == 255);
}

TEST_CASE("a point is as bright at any focus as in the whole stack") {
    Recipe recipe = ideal_point_recipe({30, 64, 80});
    recipe.psfs = {{PsfModel::gaussian, {1, 1, 1}}, {PsfModel::gaussian, {1, 3, 3}}};
    Scene scene = point_scene(recipe, {{{.id = 1, .position_um = {25, 30, 40}}}});
    scene.unit_point = Point{};
    const Prepared slide(scene, recipe, {});
    VirtualMicroscope microscope(slide);
    CHECK(snapped(microscope, {.position_um = {25, 0, 0}, .exposure_s = 1})(0, 30, 40) ==
          doctest::Approx(simulate(slide).image.view()(25, 30, 40)));
}

TEST_CASE("a snap through a diffraction PSF and haze is that part of the whole stack") {
    Recipe recipe = ideal_recipe({10, 40, 40});
    recipe.objective = {.na = 0.3, .immersion_index = 1.33};
    recipe.microscope = {.modality = Modality::light_sheet, .specimen_index = 1.4};
    recipe.psfs[0] = {.model = PsfModel::gibson_lanni, .reach_um = {4, 4, 4}};
    recipe.haze = {0.3, 4, 4};
    const Prepared slide(ball_scene({ball(1, {6, 20, 12}, 4)}), recipe, {});
    const Pictures whole = render(slide, {{7, 10, 11}, {8, 26, 27}});
    Volume<float> pixels({1, 16, 16});
    VirtualMicroscope(slide).snap({.position_um = {7, 10, 11}, .exposure_s = 1}, pixels.view());
    float worst = 0;
    for_each_voxel(pixels.box(), [&](const Index3& p) {
        worst = std::max(worst, std::abs(pixels[p] - whole.image.view()[p]));
    });
    CHECK(worst < 0.01 * pixels(0, 10, 1));
}

TEST_CASE("vignetting stays with the camera as the stage moves") {
    Recipe recipe = ideal_recipe({1, 300, 300});
    recipe.microscope.vignetting = 0.5;
    recipe.channels[0].background_per_s = 100;
    VirtualMicroscope microscope = flat_slide(recipe);
    const Volume<float> empty = snapped(microscope, {.exposure_s = 1});
    CHECK(empty(0, 0, 0) == doctest::Approx(50).epsilon(0.03));
    CHECK((snapped(microscope, {.position_um = {0, 220, 10}, .exposure_s = 1}) == empty));
}

}  // namespace fauxscope::virtual_microscope_test
