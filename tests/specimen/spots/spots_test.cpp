#include <cmath>

#include <fauxscope/pipeline/model.hpp>

#include "support/plain_spots.hpp"
#include "support/point_scene.hpp"
#include "support/sample_laws.hpp"

namespace fauxscope::spots_test {

using testing::moments_of, testing::plain_spots, testing::row_position, testing::spot_rows;

/// One spot, held to the middle of the image by a mask.
SpotsRecipe lone_spot(Index planes) {
    SpotsRecipe recipe = plain_spots({planes, 48, 48}, 1, 6);
    Volume<float> mask(recipe.image.shape);
    mask.view().crop({{planes / 2, 22, 22}, {planes / 2 + 1, 26, 26}}).fill(1);
    recipe.background.mask = Asset::of(Image<float>(mask));
    recipe.motion[0].diffusion_um2_per_s = 0.01;
    return recipe;
}

TEST_CASE("a spot's centroid is its row, also when it is long, blurred or made by the PSF") {
    for (Index trial = 0; trial < 16; ++trial) {
        SpotsRecipe recipe = lone_spot(trial % 2 == 0 ? 1 : 15);
        recipe.sampling.oversampling = 1 + trial % 5;
        recipe.spots.sigma_um = 0.05;
        recipe.spots.axial_sigma_um = 0.1;
        if ((trial & 2) != 0) recipe.spots.shape = SpotShape::psf;
        if ((trial & 4) != 0) recipe.spots.elongation = 4;
        if ((trial & 8) != 0) recipe.spots.blur_steps = 5;
        const Sample sample = simulate(recipe, Seed{3}, trial);
        REQUIRE(sample.objects.size() == 6);
        for (Index t = 0; t < 6; ++t)
            CHECK(length(moments_of(sample.image.view(t)).mean - row_position(sample.objects, t)) <
                  0.01);
    }
}

TEST_CASE("motion blur widens a spot as diffusion and speed do within an exposure") {
    SpotsRecipe recipe = plain_spots({1, 2000, 2000}, 4000, 2);
    recipe.spots.blur_steps = 32;
    recipe.camera.exposure_s = 0.2;
    recipe.motion = {{MotionModel::directed, 0.3, 2}};
    const auto points = prepare(recipe, Seed{1}).scene().points(1);
    double sum = 0;
    for (const Vec3& offset : points->path_um) sum += dot(offset, offset);
    CHECK(sum / points->path_um.size() / (2 * 0.3 * 0.2 / 3 + std::pow(2 * 0.2, 2) / 12) ==
          doctest::Approx(1).epsilon(0.03));
}

TEST_CASE("a comet is long along its heading, and its tail lies behind it") {
    SpotsRecipe recipe = lone_spot(1);
    recipe.spots.elongation = 2;
    recipe.spots.sigma_um = 0.1;
    recipe.spots.tail_um = 0.3;
    recipe.motion = {{MotionModel::directed, 0, 0.001}};
    const Sample sample = simulate(recipe, Seed{4});
    const Vec3 step = row_position(sample.objects, 1) - row_position(sample.objects, 0);
    const Vec3 tail = moments_of(sample.image.view()).mean - row_position(sample.objects, 0);
    CHECK(dot(step, tail) / length(step) / length(tail) == doctest::Approx(-1));
    CHECK(length(tail) > 0.5);
}

TEST_CASE("the paper's preset has its sizes, amplitude and noise") {
    SpotsRecipe recipe = SpotsRecipe::paper();
    CHECK(recipe.time.frames == 100);
    recipe.time.frames = 2;
    const Sample sample = simulate(recipe, Seed{1}, 0, {.clean = true});
    CHECK(sample.image.shape() == Index3{1, 512, 512});
    const double count = sample.drawn.at("spots.count");
    CHECK(Interval{50, 100}.contains(count));
    CHECK(sample.objects.size() == 2 * count);
    CHECK(sample.objects.number(0, "amplitude") == doctest::Approx(20));
    CHECK(sample.objects.number(0, "snr") == doctest::Approx(7));
    CHECK(sample.objects.number(0, "photons") ==
          doctest::Approx(20 * 2 * 3.14159 * (4 + 1.0 / 12)).epsilon(1e-3));
    double squares = 0;
    for (std::size_t i = 0; i < sample.image.values().size(); ++i)
        squares += std::pow(sample.image.values()[i] - sample.clean.values()[i], 2);
    CHECK(squares / (2 * 512 * 512) ==
          doctest::Approx(std::pow(20 / 7.0, 2) + 1.0 / 12).epsilon(0.01));
}

TEST_CASE("the SNR of ISBI 2012 gives that challenge's peaks") {
    SpotsRecipe recipe = plain_spots({1, 128, 128}, 1, 1);
    for (const auto& [snr, peak] :
         {std::pair{1.0, 13.70}, {2.0, 18.63}, {4.0, 32.97}, {7.0, 67.52}}) {
        recipe.noise = {.model = SpotNoise::poisson, .snr = snr, .level = 10};
        const Sample sample = simulate(recipe, Seed{1});
        CHECK(sample.objects.number(0, "amplitude") + 10 == doctest::Approx(peak).epsilon(1e-3));
        CHECK(sample.objects.number(0, "snr") == doctest::Approx(snr));
        double squares = 0;
        for (const float value : sample.image.values()) squares += std::pow(value - 10, 2);
        CHECK(squares / (128 * 128) == doctest::Approx(10).epsilon(snr < 3 ? 0.05 : 0.25));
    }
}

Image<float> ramp(const ImageInfo& info) {
    Image<float> image(info);
    for (std::size_t i = 0; i < image.values().size(); ++i)
        image.values()[i] = static_cast<float>(i % 251);
    return image;
}

TEST_CASE("noise, background and spots can each change alone") {
    SpotsRecipe recipe = plain_spots({1, 40, 50}, 12, 3);
    recipe.noise.model = SpotNoise::gaussian;
    const Sample base = simulate(recipe, Seed{1}, 0, {.clean = true});
    SpotsRecipe noisier = recipe, backed = recipe, empty = recipe;
    noisier.noise.snr = 1;
    backed.background.file = Asset::of(ramp({.shape = {1, 40, 50}}));
    empty.spots.count = 0;
    CHECK((simulate(noisier, Seed{1}, 0, {.clean = true}).clean == base.clean));
    const Sample on_real = simulate(backed, Seed{1}), bare = simulate(empty, Seed{1});
    CHECK((on_real.objects == base.objects));
    double worst = 0;
    for_each_voxel(base.image.view().box(), [&](const Index3& p) {
        const float value = base.image.view(2)[p];
        worst = std::max<double>(
            {worst,
             std::abs(on_real.image.view(2)[p] - backed.background.file.image().view()[p] - value),
             std::abs(bare.image.view(2)[p] + base.clean.view(2)[p] - value)});
    });
    CHECK(worst < 1e-3);
}

TEST_CASE("with no spots and no noise, every preset gives back its background") {
    for (const Preset<SpotsRecipe>& preset : SpotsRecipe::presets()) {
        SpotsRecipe recipe = preset.make();
        const Index planes = recipe.image.shape.z > 1 ? 3 : 1;
        const Image<float> real = ramp({2, 2, {planes, 9, 70}, {0, 0.2, 0.2}, 0, PixelType::int16});
        recipe.background = {.file = Asset::of(real), .channel = 1};
        recipe.time.frames = 2;
        Settings(recipe).apply("spots.count=0");
        Settings(recipe).apply("noise.model=none");
        const Image<float> image = simulate(recipe, Seed{1}).image;
        CHECK((Volume<float>(image.view(1)) == Volume<float>(real.view(1, 1))));
        CHECK(image.info().type == PixelType::int16);
        CHECK(image.info().spacing_um == real.info().spacing_um);
        CHECK(image.info().channels == 1);
    }
}

TEST_CASE("spots that a background's own noise hides get a note") {
    SpotsRecipe recipe = plain_spots({1, 32, 32}, 5, 1);
    Volume<float> grain({1, 32, 32});
    fill_normal(Stream(Seed{1}, "grain"), 0, grain.values());
    recipe.background.file = Asset::of(Image<float>(grain));
    for (const double amplitude : {1.5, 2.5}) {
        recipe.noise.amplitude = amplitude;
        CHECK(prepare(recipe, Seed{1}).scene().notes.empty() == (amplitude > 2));
    }
    recipe.noise.model = SpotNoise::camera;
    recipe.channels[0].photons_per_s = 1;
    recipe.camera.em_gain = 300;
    CHECK(prepare(recipe, Seed{1}).scene().notes.empty());
}

TEST_CASE("a spot has its set amplitude at the objective's end of the stack, whichever that is") {
    SpotsRecipe recipe = plain_spots({9, 24, 24}, 60, 1);
    recipe.spots.shape = SpotShape::psf;
    recipe.psfs = {{PsfModel::gaussian, {}}, {PsfModel::gaussian, {0.4, 0.4, 0.4}}};
    for (const StackEnd end : {StackEnd::first_plane, StackEnd::last_plane}) {
        recipe.microscope.objective_at = end;
        const Table rows = spot_rows(recipe);
        double most = 0;
        for (Index row = 0; row < rows.size(); ++row)
            most = std::max(most, rows.number(row, "amplitude"));
        CHECK(most == doctest::Approx(recipe.noise.amplitude));
    }
}

TEST_CASE("backgrounds and masks that do not fit are refused with both shapes") {
    const auto refused = [](const SpotsRecipe& recipe, const char* message) {
        CHECK_THROWS_WITH_AS(prepare(recipe, Seed{1}), doctest::Contains(message), InputError);
    };
    SpotsRecipe recipe = plain_spots({1, 32, 32}, 5, 4);
    recipe.background.file = Asset::of(ramp({.shape = {3, 10, 20}}));
    refused(recipe, "1 frame of 3x10x20, but the image has 4 of 1x32x32");
    recipe.background.planes_are_frames = true;
    refused(recipe, "3 frames of 1x10x20, but the image has 4 of 1x10x20");
    recipe.time.frames = 3;
    CHECK(simulate(recipe, Seed{1}).image.shape() == Index3{1, 10, 20});
    recipe.background.mask = Asset::of(ramp({.shape = {1, 20, 10}}));
    refused(recipe, "1x20x10, but it needs one of the image's shape, 1x10x20");
    recipe.background.mask = Asset::of(Image<float>(ImageInfo{.shape = {1, 10, 20}}));
    refused(recipe, "no value above 0");
    recipe.background = {.file = Asset::of(ramp({.channels = 2, .shape = {1, 10, 20}}))};
    refused(recipe, "2 channels that differ");
}

TEST_CASE("spots keep to their label of a mask, evenly") {
    SpotsRecipe recipe = plain_spots({1, 40, 60}, 600, 30);
    Volume<float> mask({1, 40, 60});
    mask.view().crop({{0, 5, 0}, {1, 35, 10}}).fill(4);
    mask.view().crop({{0, 5, 10}, {1, 35, 40}}).fill(9);
    recipe.background.mask = Asset::of(Image<float>(mask));
    const Table table = spot_rows(recipe);
    REQUIRE(table.size() == 600 * 30);
    double small = 0, wrong = 0;
    for (Index row = 0; row < table.size(); ++row) {
        const float label = mask[(row_position(table, row) + Vec3::all(0.5)).as<Index>()];
        wrong += label == 0 || label != table.number(row % 600, "cell") ||
                         label != table.number(row, "parent")
                     ? 1
                     : 0;
        small += label == 4 ? 1 : 0;
    }
    CHECK(wrong == 0);
    CHECK(std::abs(small / table.size() - 0.25) < 4 * std::sqrt(0.25 * 0.75 / 600));
}

SpotsRecipe small(SpotsRecipe recipe) {
    recipe.image.shape = {std::min<Index>(recipe.image.shape.z, 6), 48, 70};
    recipe.time.frames = std::min<Index>(recipe.time.frames, 3);
    Settings(recipe).set("spots.count", 20.0);
    return recipe;
}

/// Whether the point lies in the mask that its cell has in `layer`.
bool in_own_cell(const Frame& frame, const Point& point, Index layer) {
    float depth = 0;
    for (const Object& cell : frame.objects)
        if (cell.id == point.parent)
            cell.body->inside({{Vec3::all(1), point.position_um}, {{}, {1, 1, 1}}}, layer,
                              {&depth, {1, 1, 1}});
    return depth > 0;
}

TEST_CASE("spots keep to their part of their cell, also as the stage drifts") {
    for (const Compartments place : {Compartments::cytoplasm, Compartments::nucleus}) {
        SpotsRecipe recipe = small({});
        recipe.image.voxel_um = {1, 0.6, 0.6};
        recipe.spots.count = 200;
        recipe.cells.labelled = true;
        recipe.cells.spots_in = place;
        recipe.drift.velocity_um_per_s.x = 1.2 / recipe.time.interval_s;
        const bool nuclear = place == Compartments::nucleus;
        const Sample sample = simulate(recipe, Seed{2});
        testing::check_truth(sample);
        Index spots = 0, right = 0;
        for (Index row = 0; row < sample.objects.size(); ++row) {
            if (sample.objects.text(row, "class") != "spot") continue;
            const auto t = static_cast<Index>(sample.objects.number(row, "t"));
            const Index3 p = (row_position(sample.objects, row) + Vec3::all(0.5)).as<Index>();
            ++spots;
            right += sample.labels.view(t)[p] == sample.objects.number(row, "cell") &&
                     (sample.layers[0].second.view(t)[p] != 0) == nuclear;
        }
        CHECK(spots > 450);
        CHECK(right == spots);

        // A voxel's label is that of its centre, so in 3D the masks are asked at the spot's depth.
        recipe.image.shape.z = 6;
        const Scene scene = prepare(recipe, Seed{2}).scene();
        const auto cells = scene.frame(2);
        const auto points = scene.points(2);
        CHECK(points->all.size() >= 200);
        CHECK(std::all_of(points->all.begin(), points->all.end(), [&](const Point& point) {
            return in_own_cell(*cells, point, 0) && in_own_cell(*cells, point, 1) == nuclear;
        }));
    }
}

TEST_CASE("every preset is the same in regions and on threads, and fills a small image") {
    for (const Preset<SpotsRecipe>& preset : SpotsRecipe::presets()) {
        INFO(std::string(preset.name));
        const Prepared prepared = prepare(small(preset.make()), Seed{1});
        CHECK(prepared.scene().notes.empty());
        testing::check_regions_and_threads(prepared, 3);
    }
}

TEST_CASE("each setting works or is refused at both ends of its range") {
    SpotsRecipe recipe = small({});
    recipe.cells.drawn = false;
    recipe.motion.push_back({.model = MotionModel::confined});
    recipe.motion.push_back({.model = MotionModel::anomalous});
    recipe.motion.push_back({.model = MotionModel::accelerated, .outward = true});
    CHECK(testing::check_range_ends(
              recipe, {"spots.s", "spots.a", "spots.e", "spots.t", "spots.b", "spots.f", "spots.l",
                       "fluorophores", "motion", "drift", "noise", "time.interval"}) > 120);
    recipe.cells.drawn = true;
    recipe.image.voxel_um = Vec3::all(1);
    recipe.image.shape.z = 3;
    CHECK(testing::check_range_ends(recipe, {"cells.e", "cells.g", "cells.t", "drift.d"}) == 8);
}

}  // namespace fauxscope::spots_test
