#include <doctest/doctest.h>

#include "support/ball_scene.hpp"
#include "support/sample_laws.hpp"

namespace fauxscope::optics_setup_test {

using namespace testing;
using doctest::Approx;

/// An ideal camera behind an oil objective.
Recipe confocal(const Index3& shape, const Vec3& voxel_um) {
    Recipe recipe = ideal_recipe(shape);
    recipe.image.voxel_um = voxel_um;
    recipe.sampling = {};
    recipe.microscope.modality = Modality::confocal;
    recipe.objective = {1.3, 1.515};
    recipe.channels[0].excitation_um = 0.488;
    recipe.channels[0].emission_um = 0.52;
    recipe.psfs[0].model = PsfModel::richards_wolf;
    return recipe;
}

TEST_CASE("convolving on a coarser lattice gives the image that the fine one would") {
    for (const Index3 shape : {Index3{1, 40, 40}, Index3{24, 32, 32}}) {
        for (const double pixel_um : {0.08, 0.16}) {
            Recipe recipe = confocal(shape, {0.2, pixel_um, pixel_um});
            recipe.sampling = {4, 0.07};
            const Vec3 middle = (shape / Index3::all(2)).as<double>() * recipe.image.voxel_um;
            const Prepared prepared(
                ball_scene({ball(1, middle + Vec3::all(0.03), 0.09)}, shape.z == 1), recipe, {});
            const Sample sample = simulate(prepared, {.dyes = true});
            const Sampling& sampling = prepared.blur().sampling();
            Volume<float> twin(shape);
            const View<float> out = twin;
            Blur(detail::make_psfs(recipe, prepared.mixes(), sampling), sampling, {}, shape)
                .apply(prepared.light(*prepared.frame(0), sampling.fine()), twin.box(), {&out, 1});
            double worst = 0;
            for_each_voxel(twin.box(), [&](const Index3& p) {
                worst = std::max(worst, std::abs(sample.image.view()[p] / 1000.0 - twin[p]));
            });
            CHECK(worst < 0.02 * *std::max_element(twin.values().begin(), twin.values().end()));
            CHECK(total(sample.image.values()) / (1000 * total(sample.dyes.values())) ==
                  Approx(1).epsilon(1e-3));
        }
    }
}

TEST_CASE(
    "with an index mismatch, deep beads keep their light and their place but lose their peak") {
    Recipe recipe = confocal({120, 24, 24}, {0.3, 0.15, 0.15});
    recipe.microscope.specimen_index = 1.33;
    const Scene beads = ball_scene({ball(1, {3, 1.8, 1.8}, 0.25), ball(2, {27, 1.8, 1.8}, 0.25)});
    for (const StackEnd end : {StackEnd::first_plane, StackEnd::last_plane}) {
        recipe.microscope.objective_at = end;
        const Sample sample = simulate(Prepared(beads, recipe, {}), {.dyes = true});
        const View<const float> image = sample.image.view();
        for (const Index z : {10, 90})
            CHECK(image(z, 12, 12) > std::max(image(z - 2, 12, 12), image(z + 2, 12, 12)));
        const float ratio = image(10, 12, 12) / image(90, 12, 12);
        CHECK((end == StackEnd::first_plane ? ratio : 1 / ratio) > 1.5);
        CHECK(total(sample.image.values()) / (1000 * total(sample.dyes.values())) ==
              Approx(1).epsilon(0.05));
    }
}

TEST_CASE("regions and threads give the bits of the whole with diffraction PSFs") {
    for (const Index3 shape : {Index3{1, 90, 170}, Index3{9, 50, 40}}) {
        Recipe recipe = confocal(shape, {0.2, 0.08, 0.08});
        recipe.sampling = {2, 0.1};
        recipe.microscope.specimen_index = 1.33;
        recipe.objective.aberrations.coma_x_um = 0.02;
        check_regions_and_threads(
            Prepared(ball_scene({ball(1, {0, 1, 1}, 0.8), ball(2, {0.2, 3, 3}, 0.5)}, shape.z == 1),
                     recipe, {}),
            3);
    }
}

TEST_CASE("aberrations that no PSF could show are refused") {
    Recipe recipe = ideal_recipe({1, 8, 8});
    recipe.objective.aberrations.spherical_um = 0.1;
    CHECK_THROWS_WITH_AS(Prepared(ball_scene({}, true), recipe, {}),
                         doctest::Contains("gibson_lanni"), ParameterError);
}

}  // namespace fauxscope::optics_setup_test
