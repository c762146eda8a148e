#pragma once

#include <vector>

#include <fauxscope/specimen/spots/parameters.hpp>

namespace fauxscope {

/// Moving spots on a real or simulated background, after Mabaso et al. 2016. A channel that shows
/// the dye `spots` gets its `photons_per_s` in the brightest pixel of a typical spot.
struct SpotsRecipe : Recipe {
    static constexpr std::string_view model = "spots";
    static constexpr std::string_view summary =
        "Moving spots with their tracks, in 2D or 3D, in simulated cells or on a real image.";

    SpotParams spots{};
    FluorophoreParams fluorophores{};
    std::vector<MotionParams> motion{1};
    DriftParams drift{};
    SpotNoiseParams noise{};
    SpotBackgroundParams background{};
    HostCellParams cells{};

    FAUXSCOPE_COLD SpotsRecipe() {
        image.voxel_um = {0.3, 0.11, 0.11};
        time = {.frames = 50, .interval_s = 0.2};
        objective = {.na = 1.4, .immersion_index = 1.518};
        channels = {{"spots", 0.488, 0.52, 2000}};
        psfs[0].sigma_um = {0.2, 0.08, 0.08};
        haze = {.share = 0.3, .lateral_um = 0.9, .axial_um = 1.5};
        spots = {.count = 260,
                 .sigma_um = 0.09,
                 .size_spread = 0.3,
                 .brightness_spread = 0.3,
                 .focus_spread_um = 0.3,
                 .lifetime_s = 30};
        motion = {{.diffusion_um2_per_s = 0.02, .share = 0.85, .dwell_s = 8.5},
                  {.model = MotionModel::directed,
                   .diffusion_um2_per_s = 0.004,
                   .speed_spread = 0.35,
                   .persistence_s = 15,
                   .share = 0.15,
                   .dwell_s = 1.5}};
        fluorophores.bleaching_s = 120;
        noise = {.snr = 12, .amplitude = 160, .level = 15};
        cells.drawn = true;
        cells.glow = 0.2;
    }

    /// Its µm stand for pixels and its seconds for frames, on any background.
    FAUXSCOPE_COLD static SpotsRecipe paper() {
        SpotsRecipe recipe;
        recipe.image = {.voxel_um = {1, 1, 1}, .calibrated = false};
        recipe.time = {.frames = 100, .interval_s = 1};
        recipe.haze.share = 0;
        recipe.camera.bit_depth = 8;
        recipe.spots = {.count = 75,
                        .shape = SpotShape::gaussian,
                        .sigma_um = 2,
                        .lifetime_s = 50,
                        .border = SpotBorder::closed};
        recipe.ranges["spots.count"] = {50, 100};
        recipe.motion = {{.diffusion_um2_per_s = 2}};
        recipe.fluorophores = {};
        recipe.noise = {.model = SpotNoise::gaussian};
        recipe.cells.drawn = false;
        return recipe;
    }

    FAUXSCOPE_COLD static SpotsRecipe receptors() {
        SpotsRecipe recipe;
        recipe.image = {.shape = {1, 256, 256}, .voxel_um = {0.3, 0.16, 0.16}};
        recipe.time = {.frames = 200, .interval_s = 0.03};
        recipe.channels = {{"spots", 0.64, 0.67, 1800, 100}};
        recipe.psfs[0].sigma_um = {0.2, 0.11, 0.11};
        recipe.haze.share = 0.2;
        recipe.camera = {.exposure_s = 0.03,
                         .efficiency = 0.9,
                         .excess_noise = 2,
                         .read_noise_e = 0.3,
                         .gain = 40,
                         .offset = 400};
        recipe.spots = {.count = 220,
                        .brightness_spread = 0.3,
                        .focus_spread_um = 0.1,
                        .lifetime_s = 3,
                        .blur_steps = 6};
        recipe.fluorophores = {.on_s = 2, .off_s = 0.12};
        recipe.motion = {
            {.diffusion_um2_per_s = 0.25, .share = 0.6, .dwell_s = 1.2},
            {.model = MotionModel::confined, .confinement_um = 0.12, .share = 0.4, .dwell_s = 0.8}};
        recipe.noise.model = SpotNoise::camera;
        recipe.cells.spots_in = Compartments::cell;
        recipe.cells.glow = 0.08;
        return recipe;
    }

    FAUXSCOPE_COLD static SpotsRecipe microtubule_tips() {
        SpotsRecipe recipe;
        recipe.time.interval_s = 1;
        recipe.spots = {.count = 240,
                        .sigma_um = 0.06,
                        .elongation = 2,
                        .tail_um = 0.55,
                        .brightness_spread = 0.3,
                        .focus_spread_um = 0.12,
                        .lifetime_s = 18};
        recipe.fluorophores = {};
        recipe.motion = {{.model = MotionModel::directed,
                          .diffusion_um2_per_s = 2e-4,
                          .speed_um_per_s = 0.28,
                          .speed_spread = 0.25,
                          .persistence_s = 200,
                          .outward = true}};
        recipe.haze.share = 0.2;
        recipe.noise.snr = 9;
        recipe.cells.glow = 0.45;
        return recipe;
    }

    FAUXSCOPE_COLD static SpotsRecipe viruses() {
        SpotsRecipe recipe;
        recipe.image = {.shape = {16, 256, 256}, .voxel_um = {0.4, 0.13, 0.13}};
        recipe.time = {.frames = 30, .interval_s = 0.5};
        recipe.microscope.modality = Modality::confocal;
        recipe.psfs[0].sigma_um = {0.3, 0.1, 0.1};
        recipe.haze.share = 0.15;
        recipe.spots = {.count = 90, .sigma_um = 0.03, .brightness_spread = 0.35, .lifetime_s = 60};
        recipe.motion[0] = {.model = MotionModel::anomalous,
                            .diffusion_um2_per_s = 0.015,
                            .alpha = 0.6,
                            .share = 0.8,
                            .dwell_s = 10};
        recipe.motion[1].speed_um_per_s = 0.7;
        recipe.motion[1].share = 0.2;
        recipe.motion[1].dwell_s = 2.5;
        recipe.noise = {.snr = 7, .amplitude = 50, .level = 2};
        recipe.cells.glow = 0.08;
        return recipe;
    }

    FAUXSCOPE_COLD static SpotsRecipe fish() {
        SpotsRecipe recipe;
        recipe.image.shape.z = 25;
        recipe.time.frames = 1;
        recipe.channels = {{"spots", 0.55, 0.57, 2200, 900}, {"dna", 0.405, 0.461, 14000, 400}};
        recipe.psfs[0].sigma_um = {0.3, 0.09, 0.09};
        recipe.haze = {.share = 0.65, .lateral_um = 0.7, .axial_um = 1.6};
        recipe.spots = {.count = 700, .brightness_spread = 0.25};
        recipe.fluorophores = {};
        recipe.motion = {{.diffusion_um2_per_s = 0}};
        recipe.noise.model = SpotNoise::camera;
        recipe.cells.glow = 0.35;
        recipe.cells.placement.confluence = 0.9;
        recipe.cells.cytoplasm.diameter_um = 30;
        return recipe;
    }

    FAUXSCOPE_LAZY static std::vector<Preset<SpotsRecipe>> presets() {
        return {
            {"vesicles", "Vesicles that diffuse and now and then run, in living cells.",
             [] { return SpotsRecipe{}; }},
            {"paper", "The sequences of Mabaso et al. 2016, at an SNR of 7.", &paper},
            {"receptors", "Single blinking molecules in a membrane, free or trapped, on an EMCCD.",
             &receptors},
            {"microtubule-tips", "Comets that grow towards the edge of their cell.",
             &microtubule_tips},
            {"viruses",
             "Particles that are hindered or carried along, in confocal stacks over time.",
             &viruses},
            {"fish", "A stack of single RNA molecules in fixed cells, with a nuclear stain.",
             &fish}};
    }

    static void fields(auto&& visit) {
        using P = SpotsRecipe;
        visit(&P::spots, Field{"spots", "", {}, "Their number, shape and life."});
        visit(&P::fluorophores, Field{"fluorophores", "", {}, "Bleaching and blinking."});
        visit(&P::motion,
              Field{"motion", "", {1, 16}, "The states of motion that a spot can be in."});
        visit(&P::drift, Field{"drift", "", {}, "Motion of the stage."});
        visit(&P::noise, Field{"noise", "", {}, "How bright the spots are against the noise."});
        visit(&P::background, Field{"background", "", {}, "A real image under the spots."});
        visit(&P::cells, Field{"cells", "", {}, "Simulated cells under the spots."});
        visit(&P::time, time_field);
        Recipe::fields(visit);
    }
};

}  // namespace fauxscope
