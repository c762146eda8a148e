#include <map>

#include <doctest/doctest.h>
#include <fauxscope/pipeline/models.hpp>

#include "support/sample_laws.hpp"

namespace fauxscope::packing_test {

/// A round spheroid of 70 µm that lies wholly in the image.
SpheroidRecipe whole(std::string_view name) {
    auto recipe = preset<SpheroidRecipe>(name);
    recipe.image = {{80, 100, 100}, {1, 0.8, 0.8}};
    recipe.spheroid.diameter_um = {70, 70, 70};
    recipe.spheroid.centre = {0.5, 0.5, 0.5};
    recipe.spheroid.lumpiness = 0;
    recipe.nuclei.prototypes = 6;
    return recipe;
}

constexpr Vec3 middle_um{39.5, 39.6, 39.6}, voxel_um{1, 0.8, 0.8};

/// The share of the voxels between two radii that are labelled.
double share_labelled(const Image<Label>& labels, double inner_um, double outer_um) {
    double all = 0, labelled = 0;
    for_each_voxel(labels.view().box(), [&](const Index3& p) {
        if (!Interval{inner_um, outer_um}.contains(length(p.as<double>() * voxel_um - middle_um)))
            return;
        ++all;
        labelled += labels.view()[p] != 0;
    });
    return labelled / all;
}

TEST_CASE("dense nuclei fill over 55% of the spheroid, touch, and do not overlap") {
    const Sample sample = simulate(whole("dense"), Seed{1});
    CHECK(share_labelled(sample.labels, 0, 35) > 0.55);
    CHECK(share_labelled(sample.labels, 0, 22) > 0.55);
    std::map<Label, bool> touching;
    const View<const Label> labels = sample.labels.view();
    for_each_voxel(labels.box().grown(Index3::all(-1)), [&](const Index3& p) {
        for (const Index3 step : {Index3{1, 0, 0}, Index3{0, 1, 0}, Index3{0, 0, 1}}) {
            const Label own = labels[p], next = labels[p + step];
            if (own != 0 && next != 0 && own != next) touching[own] = touching[next] = true;
        }
    });
    CHECK(touching.size() > 0.7 * sample.objects.size());
    for (Index row = 0; row < sample.objects.size(); ++row)
        CHECK(sample.objects.number(row, "overlap") == 0);
}

TEST_CASE("packing gives the fill that is asked for") {
    SpheroidRecipe recipe = whole("default");
    recipe.nuclei.mitotic = 0;
    for (const double fill : {0.2, 0.45}) {
        recipe.placement.fill = fill;
        CHECK(share_labelled(simulate(recipe, Seed{2}).labels, 0, 35) / fill ==
              doctest::Approx(1).epsilon(0.06));
    }
}

TEST_CASE("nuclei at the surface lie flat, or stand in columns") {
    SpheroidRecipe recipe = whole("default");
    recipe.nuclei.elongation = 1;
    recipe.nuclei.mitotic = 0;
    recipe.placement.fill = 0.25;
    for (const double flattening : {0.4, -0.4}) {
        recipe.placement.flattening = flattening;
        std::vector<double> heights;
        for (const RegionStats& nucleus :
             measure_regions(simulate(recipe, Seed{3}).labels.view())) {
            const Vec3 out = nucleus.centroid * voxel_um - middle_um,
                       radial = out * voxel_um * (1 / length(out));
            double along = 0, all = 0;
            for (int a = 0; a < 3; ++a) {
                all += nucleus.covariance[a][a] * voxel_um[a] * voxel_um[a];
                for (int b = 0; b < 3; ++b)
                    along += radial[a] * nucleus.covariance[a][b] * radial[b];
            }
            if (length(out) > 26) heights.push_back(std::sqrt(along / ((all - along) / 2)));
        }
        // Height falls by the flattening, and width grows to keep the volume.
        CHECK(median(std::span<const double>(heights)) / std::pow(1 - flattening, 1.5) ==
              doctest::Approx(1).epsilon(0.08));
    }
}

TEST_CASE("an organoid's cells tile its shell, each round its own nucleus, with membrane between") {
    const Sample sample = simulate(whole("organoid"), Seed{4}, 0, {.dyes = true});
    testing::check_truth(sample);
    REQUIRE(sample.layers.at(0).first == "cells");
    const Image<Label>& cells = sample.layers[0].second;
    CHECK(share_labelled(cells, 0, 21) == 0);
    CHECK(share_labelled(cells, 26, 33) > 0.97);
    std::map<Label, bool> goblet;
    for (Index row = 0; row < sample.objects.size(); ++row)
        goblet[sample.objects.number(row, "id")] = sample.objects.number(row, "population") == 1;
    std::vector<float> border, within, marked, unmarked;
    Index astray = 0;
    for_each_voxel(cells.view().box().grown({0, 0, -1}), [&](const Index3& p) {
        const Label cell = cells.view()[p], nucleus = sample.labels.view()[p];
        astray += nucleus != 0 && nucleus != cell;
        if (cell == 0) return;
        if (cell != cells.view()[p + Index3{0, 0, 1}]) border.push_back(sample.dyes.view(0, 1)[p]);
        if (nucleus != 0) within.push_back(sample.dyes.view(0, 1)[p]);
        if (nucleus == 0)
            (goblet.at(cell) ? marked : unmarked).push_back(sample.dyes.view(0, 2)[p]);
    });
    const auto typical = [](const std::vector<float>& values) { return median(std::span(values)); };
    CHECK(astray == 0);
    CHECK(typical(border) > 5 * typical(within));
    CHECK(typical(marked) > 0.5);
    CHECK(typical(unmarked) == 0);
}

TEST_CASE("cells die in the core, divide outside it, and populations keep their shares") {
    SpheroidRecipe recipe = whole("default");
    recipe.nuclei.diameter_um = 6;
    recipe.nuclei.mitotic = 0.2;
    recipe.spheroid.necrosis = 0.5;
    recipe.populations = {{.name = "tumour", .share = 3}, {.name = "stroma", .share = 1}};
    const Table rows = simulate(recipe, Seed{5}).objects;
    std::map<std::string, double> counts;
    for (Index row = 0; row < rows.size(); ++row) {
        ++counts[rows.text(row, "class")];
        const double depth_um = rows.number(row, "depth_um");
        if (std::abs(depth_um - 17.5) > 2.5)
            CHECK((rows.text(row, "class") == "necrotic") == (depth_um > 17.5));
    }
    const double living = rows.size() - counts["necrotic"],
                 error = 4 * 0.5 / std::sqrt(0.8 * living);
    CHECK(std::abs(counts["mitotic"] / living - 0.2) < error);
    CHECK(std::abs(counts["stroma"] / (counts["stroma"] + counts["tumour"]) - 0.25) < error);
}

}  // namespace fauxscope::packing_test
