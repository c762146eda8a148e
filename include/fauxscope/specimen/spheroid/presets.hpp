#pragma once

#include <vector>

#include <fauxscope/specimen/spheroid/recipe.hpp>

namespace fauxscope::detail {

FAUXSCOPE_COLD inline SpheroidRecipe dense_spheroid() {
    SpheroidRecipe recipe;
    recipe.image = {.shape = {64, 256, 256}, .voxel_um = {1, 0.42, 0.42}};
    recipe.spheroid.fill.z = 1.35;
    recipe.spheroid.centre.z = 0.69;
    recipe.placement = {.fill = 0.63};

    recipe.psfs = {{.sigma_um = {0.55, 0.19, 0.19}}, {.sigma_um = {1.3, 0.42, 0.42}}};
    return recipe;
}

FAUXSCOPE_LAZY FAUXSCOPE_COLD SpheroidRecipe organoid_spheroid() {
    SpheroidRecipe recipe;
    recipe.image = {.shape = {56, 256, 256}, .voxel_um = {1.5, 0.42, 0.42}};
    recipe.spheroid = {.fill = {1.08, 0.9, 0.9},
                       .centre = {0.57, 0.5, 0.5},
                       .lumpiness = 0.05,
                       .attenuation_um = 350,
                       .glow = 0.02,
                       .lumen = 0.68};
    recipe.placement = {.fill = 0.27, .flattening = -0.55, .gap_um = 0.8};
    recipe.nuclei.diameter_um = 7.5;
    recipe.nuclei.elongation = 1.2;
    recipe.nuclei.mitotic = 0.02;
    recipe.populations = {
        {.name = "enterocyte"},
        {.name = "goblet", .share = 0.1, .marker = "mucin", .marker_in = MarkerSite::cytoplasm}};
    recipe.channels.push_back({"membrane", 0.488, 0.52, 2200, 4});
    recipe.channels.push_back({"mucin", 0.561, 0.6, 900, 4});
    recipe.psfs[0].sigma_um = {0.7, 0.19, 0.19};
    recipe.haze.share = 0.15;
    return recipe;
}

FAUXSCOPE_COLD inline SpheroidRecipe embryo_spheroid() {
    SpheroidRecipe recipe;
    recipe.image = {.shape = {48, 224, 224}, .voxel_um = {2, 0.45, 0.45}};
    recipe.spheroid = {.diameter_um = {76, 82, 82},
                       .centre = {0.5, 0.5, 0.5},
                       .lumpiness = 0.02,
                       .attenuation_um = 700,
                       .glow = 0.04};
    recipe.placement = {.fill = 0.1, .flattening = 0.15, .gap_um = 2};
    recipe.nuclei = {.diameter_um = 12,
                     .size_spread = 0.06,
                     .mitotic = 0.06,
                     .prototypes = 8,
                     .elongation = 1.15,
                     .irregularity = 0.025,
                     .grain = 0.16,
                     .grain_um = 0.4,
                     .rim = 0.25,
                     .nucleoli = 3};
    recipe.augment.variants = 4;
    recipe.cells = {.rounding = 0.45, .membrane_um = 0.25};
    recipe.populations = {{.name = "outer", .inwards = -12}, {.name = "inner", .inwards = 12}};
    recipe.objective.na = 1.1;
    recipe.channels = {{"dna", 0.561, 0.61, 1500, 3}, {"membrane", 0.488, 0.52, 1800, 3}};
    recipe.psfs = {{.sigma_um = {1, 0.22, 0.22}}, {.sigma_um = {1.6, 0.4, 0.4}}};
    recipe.camera.excess_noise = 2;
    return recipe;
}

FAUXSCOPE_COLD inline SpheroidRecipe light_sheet_spheroid() {
    SpheroidRecipe recipe;
    recipe.image = {.shape = {96, 256, 256}, .voxel_um = {2, 0.8, 0.8}};
    recipe.spheroid = {.fill = {0.93, 0.9, 0.9},
                       .centre = {0.5, 0.5, 0.5},
                       .lumpiness = 0.03,
                       .attenuation_um = 400,
                       .glow = 0.1};
    recipe.placement = {.fill = 0.36, .gap_um = 0.6};

    recipe.microscope = {.modality = Modality::light_sheet, .sheet_um = 4};
    recipe.objective.na = 0.8;
    recipe.psfs = {{.sigma_um = {0.6, 0.35, 0.35}},
                   {.sigma_um = {1.5, 0.9, 0.9}},
                   {.sigma_um = {2.6, 1.6, 1.6}}};
    recipe.haze = {.share = 0.65, .lateral_um = 16, .axial_um = 16, .penetration = 50};
    recipe.channels[0].photons_per_s = 20000;
    recipe.camera = {.read_noise_e = 1.5, .gain = 2.2};
    return recipe;
}

}  // namespace fauxscope::detail

namespace fauxscope {

inline SpheroidRecipe SpheroidRecipe::paper() {
    SpheroidRecipe recipe;
    recipe.image = {.shape = {64, 256, 256}, .voxel_um = {1.5, 0.489, 0.489}};
    recipe.sampling.z_step_um = 0.9;
    recipe.spheroid = {.fill = {1.06, 0.99, 0.99},
                       .centre = {0.53, 0.5, 0.5},
                       .attenuation_um = 150 * 1.5,
                       .glow = 0};
    recipe.nuclei.diameter_um = 9.6;
    recipe.nuclei.size_spread = 0.05;
    recipe.nuclei.prototypes = 10;
    recipe.augment = {.variants = 32,
                      .scale_low = 0.8,
                      .scale_high = 1.3,
                      .blur_um = {1.125, 0.1525, 0.1525},
                      .elastic_um = 0.09,
                      .elastic_scale_um = 0.6,
                      .contrast_low = 0.65,
                      .contrast_high = 1.1,
                      .gamma_low = 0.5,
                      .gamma_high = 1.5};
    recipe.nuclei.mitotic = 0;
    recipe.placement = {.method = PlacementMethod::random, .attempts = 1000};
    recipe.psfs = {{.sigma_um = {0.6, 0.1, 0.1}}};
    recipe.haze.share = 0;
    recipe.channels[0].photons_per_s = 120;
    recipe.channels[0].background_per_s = 15;
    recipe.camera = {
        .exposure_s = 1, .efficiency = 1, .read_noise_e = 0, .offset = 0, .bit_depth = 8};
    return recipe;
}

inline std::vector<Preset<SpheroidRecipe>> SpheroidRecipe::presets() {
    return {
        {"default", "A small spheroid in a confocal microscope.", [] { return SpheroidRecipe{}; }},
        {"dense", "Nuclei pressed together, as in a compact tumour spheroid.",
         &detail::dense_spheroid},
        {"organoid", "A hollow epithelium with membranes and marked goblet cells.",
         &detail::organoid_spheroid},
        {"embryo", "A morula with labelled nuclei and membranes.", &detail::embryo_spheroid},
        {"light-sheet", "A large spheroid whose nuclei fade into a bright haze with depth.",
         &detail::light_sheet_spheroid},
        {"paper", "The voxel sizes and settings of Bruch et al. 2023.", &paper}};
}

}  // namespace fauxscope
