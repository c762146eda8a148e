#include <cmath>
#include <numbers>

#include <fauxscope/pipeline/stages.hpp>

#include "support/point_scene.hpp"
#include "support/sample_laws.hpp"

namespace fauxscope::point_light_test {

using testing::ideal_point_recipe, testing::moments_of, testing::point_scene;

Sample image_of(const Recipe& recipe, const PointSet& points) {
    return simulate(Prepared(point_scene(recipe, points), recipe, Seed{1}), {.dyes = true});
}

TEST_CASE("a point keeps its light and its centroid, at every oversampling") {
    Rng rng(Stream(Seed{1}, "points"));
    for (Index trial = 0; trial < 40; ++trial) {
        const bool flat = trial % 2 == 0;
        Recipe recipe = ideal_point_recipe({flat ? 1 : 24, 40, 44});
        recipe.sampling.oversampling = 1 + trial % 5;
        const double sigma = trial < 10 ? 0.5 : rng.uniform(0.5, 2.5);
        const Vec3 at{flat ? 0 : rng.uniform(11, 12), rng.uniform(18, 22), rng.uniform(18, 22)};
        Point point{.id = 7, .position_um = at, .amount = 3};
        (trial % 4 < 2 ? point.sigma_um : recipe.psfs[0].sigma_um) = Vec3::all(sigma);
        const Sample sample = image_of(recipe, {{point}});
        const auto found = moments_of(sample.image.view());
        CHECK(found.sum == doctest::Approx(3000).epsilon(1e-3));
        CHECK(moments_of(sample.dyes.view()).sum == doctest::Approx(3).epsilon(1e-3));
        REQUIRE(sample.objects.size() == 1);
        CHECK(sample.objects.number(0, "id") == 7);
        CHECK(sample.objects.number(0, "photons") == doctest::Approx(3000));
        for (int axis = 0; axis < 3; ++axis)
            CHECK(std::abs(found.mean[axis] -
                           sample.objects.number(0, std::string(1, "zyx"[axis]))) < 0.004);
    }
}

TEST_CASE("a turned Gaussian is its density integrated over each pixel") {
    for (const double angle : {0.0, 0.2, 0.8, 1.5, 2.4}) {
        Recipe recipe = ideal_point_recipe({1, 40, 40});
        recipe.psfs[0].sigma_um = Vec3::all(0.6);
        const Point point{
            .position_um = {0, 19.3, 20.1}, .sigma_um = {0, 0.8, 4}, .angle_rad = angle};
        const Sample sample = image_of(recipe, {{point}});
        const double along = 16.36, across = 1,
                     peak = 1000 / (2 * std::numbers::pi * std::sqrt(along));
        double worst = 0;
        for_each_voxel(sample.image.view().box(), [&](const Index3& p) {
            double mean = 0;
            for_each_voxel({{}, {1, 10, 10}}, [&](const Index3& s) {
                const double y = p.y - 0.45 + 0.1 * s.y - 19.3, x = p.x - 0.45 + 0.1 * s.x - 20.1;
                const double u = x * std::cos(angle) + y * std::sin(angle);
                const double v = y * std::cos(angle) - x * std::sin(angle);
                mean += peak * std::exp(-u * u / (2 * along) - v * v / (2 * across)) / 100;
            });
            worst = std::max(worst, std::abs(mean - sample.image.view()[p]));
        });
        CHECK(worst < 0.005 * peak);
    }
}

TEST_CASE("a path and a defocus each add their variance") {
    const Recipe recipe = ideal_point_recipe({1, 40, 40});
    const Point point{.position_um = {4, 20, 20}, .sigma_um = {0, 1, 1}, .steps = 2};
    const auto found =
        moments_of(image_of(recipe, {{point}, {{0, 0, -3}, {0, 0, 3}}}).image.view());
    const double round = 1 + 1.0 / 12 + std::pow(4 * 0.5 * recipe.objective.na, 2);
    CHECK(found.variance.y == doctest::Approx(round).epsilon(0.005));
    CHECK(found.variance.x == doctest::Approx(round + 9).epsilon(0.005));
    CHECK_THROWS_AS(image_of(recipe, {{point}}), InputError);
}

Recipe with_measured_psf(Recipe recipe) {
    Volume<float> bead({9, 25, 25});
    for_each_voxel(bead.box(), [&](const Index3& p) {
        const Vec3 d = (p.as<double>() - Vec3{4, 12, 12}) / Vec3{1, 2, 3};
        bead[p] = static_cast<float>(std::exp(-dot(d, d) / 2));
    });
    recipe.psfs[0].file = Asset::of(Image<float>(bead, {1, 0.5, 0.5}));
    recipe.sampling.oversampling = 2;
    return recipe;
}

TEST_CASE("a measured PSF keeps a point's light and place, and its own widths") {
    for (const Index planes : {1, 16}) {
        const Recipe recipe = with_measured_psf(ideal_point_recipe({planes, 40, 40}));
        const Point point{
            .id = 1, .position_um = {planes == 1 ? 0 : 7.3, 19.6, 20.2}, .sigma_um = {0, 2, 0}};
        const auto found = moments_of(image_of(recipe, {{point}}).image.view());
        CHECK(found.sum == doctest::Approx(1000).epsilon(1e-3));
        CHECK(length(found.mean - point.position_um) < 0.01);
        CHECK(found.variance.y == doctest::Approx(1 + 4 + 1.0 / 12).epsilon(0.03));
        CHECK(found.variance.x == doctest::Approx(2.25 + 1.0 / 12).epsilon(0.03));
    }
}

TEST_CASE("the unit point's pixel gets a density of 1, and its row says so") {
    Recipe gaussian = ideal_point_recipe({9, 21, 21});
    gaussian.psfs[0].sigma_um = {1.2, 0.7, 0.7};
    for (const Recipe& recipe : {gaussian, with_measured_psf(gaussian)}) {
        const Point point{.id = 1, .position_um = {4, 10, 10}, .sigma_um = Vec3::all(0.5)};
        Scene scene = point_scene(recipe, {{point}});
        scene.unit_point = point;
        const Sample sample = simulate(Prepared(scene, recipe, Seed{1}));
        CHECK(sample.image.view()(4, 10, 10) == doctest::Approx(1000));
        CHECK(sample.objects.number(0, "amplitude") == doctest::Approx(1000));
    }
}

TEST_CASE("PSFs blend over depth, and haze takes its share of a point's light") {
    Recipe recipe = ideal_point_recipe({30, 64, 64});
    recipe.psfs.resize(2, recipe.psfs[0]);
    recipe.psfs[0].sigma_um = {1, 1, 1};
    recipe.psfs[1].sigma_um = {1, 2, 2};
    for (const auto& [z, variance] : {std::pair{5.0, 1.0}, {14.5, 2.5}, {24.0, 4.0}})
        CHECK(moments_of(image_of(recipe, {{{.position_um = {z, 32, 32}}}}).image.view())
                  .variance.x == doctest::Approx(variance + 1.0 / 12).epsilon(0.005));
    recipe.psfs.resize(1);
    recipe.haze = {.share = 0.25, .lateral_um = 6, .axial_um = 3};
    const auto found = moments_of(image_of(recipe, {{{.position_um = {15, 32, 32}}}}).image.view());
    CHECK(found.sum == doctest::Approx(1000).epsilon(0.005));
    CHECK(found.variance.x == doctest::Approx(0.75 + 0.25 * 36).epsilon(0.05));
}

PointSet scattered(Index frame, const Index3& shape) {
    PointSet points{.path_um = {{0, -1, 0}, {0, 1, 0.5}}};
    Rng rng(Stream(Seed{3}, "points", frame));
    for (Label id = 1; id <= 60; ++id)
        points.all.push_back(
            {.id = id,
             .position_um = Vec3{rng.uniform(), rng.uniform(-0.1, 1.1), rng.uniform(-0.1, 1.1)} *
                            shape.as<double>(),
             .sigma_um = {1, 1, id % 3 == 0 ? 3.0 : 1.0},
             .angle_rad = rng.uniform(0, 3),
             .steps = id % 2 * Index{2}});
    return points;
}

TEST_CASE("points have the same bits in any region and on any threads") {
    for (const Index planes : {1, 3}) {
        Recipe recipe = ideal_point_recipe({planes, 150, planes == 1 ? 530 : 40});
        if (planes > 1) recipe = with_measured_psf(recipe);
        recipe.time.frames = 2;
        recipe.camera = {.crosstalk = 0.1};
        recipe.haze.share = 0.2;
        Scene scene = point_scene(recipe, {});
        scene.points = [&](Index t) {
            return std::make_shared<PointSet>(scattered(t, recipe.image.shape));
        };
        testing::check_regions_and_threads(Prepared(scene, recipe, Seed{1}), 4);
    }
}

TEST_CASE("still objects under points are imaged once, to the same bits") {
    struct Counted final : Body {
        mutable Index calls = 0;
        Bounds bounds_um() const override { return {{0, 5, 5}, {0, 25, 25}}; }
        void deposit(const Patch&, std::span<const View<float>> dyes) const override {
            ++calls;
            map_voxels(dyes[0], [](auto old) { return old + 0.5f; }, dyes[0]);
        }
        void inside(const Patch&, Index, View<float>) const override {}
    };
    Recipe recipe = ideal_point_recipe({1, 32, 32});
    recipe.time.frames = 4;
    recipe.camera.shot_noise = true;
    const auto body = std::make_shared<Counted>();
    Scene scene = point_scene(recipe, {{{.id = 1, .position_um = {0, 15, 15}}}});
    scene.hold({{.body = body}});
    const Prepared prepared(scene, recipe, Seed{1});
    const Sample still = simulate(prepared);
    CHECK(body->calls == 1);
    CHECK(still.objects.number(3, "snr") == doctest::Approx(1000 / std::sqrt(1000 + 500)));
    const Stages stages = render_stages(prepared, prepared.box());
    CHECK(moments_of(stages.blurred.view()).sum ==
          doctest::Approx(16 * moments_of(stages.sampled.view()).sum).epsilon(0.1));
    scene.frame = [&](Index) { return std::make_shared<Frame>(Frame{{{.body = body}}}); };
    CHECK((simulate(Prepared(scene, recipe, Seed{1})) == still));
}

}  // namespace fauxscope::point_light_test
