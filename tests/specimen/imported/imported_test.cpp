#include <doctest/doctest.h>
#include <fauxscope/specimen/imported/imported.hpp>

#include "support/ball_scene.hpp"
#include "support/error_text.hpp"
#include "support/sample_laws.hpp"
#include "support/test_volumes.hpp"

namespace fauxscope::imported_test {

using namespace testing;

Image<Label> three_boxes(const Vec3& voxel_um) {
    Volume<Label> labels({6, 20, 30});
    labels.view().crop({{1, 2, 3}, {4, 8, 9}}).fill(5);
    labels.view().crop({{1, 8, 3}, {5, 12, 9}}).fill(4294967295);
    labels.view().crop({{2, 14, 22}, {4, 20, 28}}).fill(16777217);
    return Image<Label>(labels, voxel_um);
}

/// Reads density times 1000, with no blur.
ImportedRecipe ideal() {
    ImportedRecipe recipe;
    recipe.psfs[0].model = PsfModel::gaussian;
    recipe.channels[0] = {.dye = "dye_0"};
    recipe.camera = ideal_recipe({1, 1, 1}).camera;
    return recipe;
}

TEST_CASE("a label image keeps its grid and every id") {
    ImportedRecipe recipe;
    const Image<Label> labels = three_boxes({0.7, 0.3, 0.3});
    recipe.specimen.labels = label_asset(labels);
    const Sample sample = simulate(recipe, Seed{1});
    CHECK((sample.labels == labels));
    check_truth(sample);
    REQUIRE(sample.objects.size() == 3);
    CHECK(sample.objects.number(0, "x") == 5.5);
    CHECK(sample.objects.number(0, "cut") == 0);
    CHECK(sample.objects.number(1, "cut") == 1);
    CHECK(sample.image.view()(2, 5, 5) > 1.5 * sample.image.view()(2, 5, 25));
    recipe.haze.share = 0.2;
    check_regions_and_threads(prepare(recipe, Seed{1}));
}

TEST_CASE("an ideal microscope gives back a density map, in every frame and channel") {
    Image<float> map(
        {.frames = 2, .channels = 3, .shape = {4, 9, 21}, .spacing_um = {2, 0.3, 0.3}});
    const Volume<float> noise = test_volumes::noise({1, 1, std::ssize(map.values())}, 1);
    std::copy(noise.values().begin(), noise.values().end(), map.values().begin());
    ImportedRecipe recipe = ideal();
    recipe.specimen = {.density = Asset::of(map), .density_unit = 1000};
    const Sample sample = simulate(recipe, Seed{});
    REQUIRE(sample.image.info().size() == map.info().size());
    CHECK(sample.labels.empty());
    double worst = 0;
    for (std::size_t i = 0; i < map.values().size(); ++i)
        worst = std::max<double>(worst, std::abs(sample.image.values()[i] - map.values()[i]));
    CHECK(worst < 1e-6);
}

TEST_CASE("coarser pixels cover the same specimen and keep its mean") {
    const Image<float> map(test_volumes::noise({1, 30, 45}, 2), {0, 0.2, 0.2});
    ImportedRecipe recipe = ideal();
    recipe.specimen = {.density = Asset::of(map), .density_unit = 1000};
    recipe.image.voxel_um.y = recipe.image.voxel_um.x = 1.5;
    const Sample sample = simulate(recipe, Seed{});
    CHECK((sample.image.shape() == Index3{1, 4, 6}));
    CHECK(mean(sample.image.values()) == doctest::Approx(mean(map.values())));
}

TEST_CASE("everyday sizes are taken as asked for") {
    ImportedRecipe recipe;
    recipe.specimen.labels = label_asset(three_boxes({0.4, 0.05, 0.05}));
    recipe.image.voxel_um = {0.2, 0.1, 0.1};
    CHECK((prepare(recipe, Seed{}).box().shape() == Index3{12, 10, 15}));

    recipe = {};
    recipe.specimen.voxel_um = {1, 1, 1};
    CHECK((prepare(recipe, Seed{}).box().shape() == Index3{1, 768, 768}));
}

TEST_CASE("files that will not do are named, with the cause") {
    ImportedRecipe recipe;
    const auto refusal = [&] { return error_text<InputError>([&] { simulate(recipe, Seed{}); }); };
    recipe.specimen.labels = label_asset(three_boxes({}));
    recipe.specimen.labels.path = "mine.tif";
    CHECK(refusal().starts_with("mine.tif does not state its voxel size"));
    recipe.specimen.voxel_um = {1, 1, 1};
    CHECK(refusal().empty());
    recipe.specimen.density = Asset::of(Image<float>(Volume<float>({6, 20, 31})));
    CHECK(refusal().find("6x20x31") != std::string::npos);
    recipe.specimen = {.labels = Asset::of(Image<float>(Volume<float>({1, 4, 4}, 0.5), {1, 1, 1}))};
    CHECK(refusal().find("0.5, which is not an id") != std::string::npos);
}

TEST_CASE("with no file the specimen is a star of 36 spokes and 18 pairs of discs") {
    ImportedRecipe recipe;
    recipe.image = {{1, 768, 768}, {1, 0.05, 0.05}};
    CHECK(simulate(recipe, Seed{}).objects.size() == 36 + 36);
}

}  // namespace fauxscope::imported_test
