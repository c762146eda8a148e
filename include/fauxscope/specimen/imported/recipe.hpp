#pragma once

#include <vector>

#include <fauxscope/scene/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

struct ImportedParams {
    Asset labels{}, density{};
    Vec3 voxel_um{};
    bool keep_grid = true;
    double density_unit = 0;
    double brightness_spread = 0.2;
    double grain = 0.2;
    double grain_um = 0.4;

    static void fields(auto&& visit) {
        using P = ImportedParams;
        visit(&P::labels, Field{"labels",
                                "",
                                {},
                                "A label image, stack or movie: the objects, and their dye if "
                                "there is no density."});
        visit(&P::density,
              Field{"density",
                    "",
                    {},
                    "A map of the fluorophore. Its channels are the dyes dye_0, dye_1 and so on."});
        visit(
            &P::voxel_um,
            Field{"voxel_um", "µm", {0, 100}, "Voxel size of those files; 0 takes it from them."});
        visit(&P::keep_grid, Field{"keep_grid",
                                   "",
                                   {},
                                   "Whether image.voxel_um and image.shape follow the files where "
                                   "they are left as in the preset."});
        visit(&P::density_unit, Field{"density_unit",
                                      "",
                                      {0, 1e12},
                                      "The value in the map that counts as density 1; 0 takes the "
                                      "level of its typical photon."});
        visit(&P::brightness_spread,
              Field{"brightness_spread",
                    "",
                    {0, 1.5},
                    "Without a map: standard deviation of the log of an object's brightness.",
                    Rank::primary});
        visit(&P::grain,
              Field{"grain",
                    "",
                    {0, 1},
                    "Without a map: standard deviation of the log density within an object.",
                    Rank::primary});
        visit(&P::grain_um,
              Field{"grain_um", "µm", {0.01, 100}, "Size of that grain, as a Gaussian's σ."});
    }
};

/// The user's own specimen, from a label image, a fluorophore map or both. With neither it is a
/// resolution target.
struct ImportedRecipe : Recipe {
    static constexpr std::string_view model = "scene";
    static constexpr std::string_view summary =
        "Your own label image or fluorophore map, through any microscope.";

    ImportedParams specimen{};

    ImportedRecipe() {
        // These stand for "as in the files", so they are sizes that nobody asks for.
        image = {.shape = {1, 375, 375}, .voxel_um = {0.2048, 0.1024, 0.1024}};
        channels = {{.dye = "dye_0",
                     .excitation_um = 0.488,
                     .emission_um = 0.52,
                     .photons_per_s = 3000,
                     .background_per_s = 30}};
    }

    FAUXSCOPE_LAZY static std::vector<Preset<ImportedRecipe>> presets() {
        return {{"default", "A resolution target, until you give labels or a density.",
                 [] { return ImportedRecipe{}; }}};
    }

    static void fields(auto&& visit) {
        visit(&ImportedRecipe::specimen,
              Field{"specimen", "", {}, "The files that hold the specimen."});
        Recipe::fields(visit);
    }
};

}  // namespace fauxscope
FAUXSCOPE_EXACT_END
