#include <doctest/doctest.h>
#include <fauxscope/pipeline/virtual_microscope.hpp>

#include "support/ball_scene.hpp"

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

}  // namespace fauxscope::virtual_microscope_test
