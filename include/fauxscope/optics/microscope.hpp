#pragma once

#include <string>
#include <vector>

#include <fauxscope/core/parameters.hpp>

namespace fauxscope {

enum class Modality { widefield, confocal, brightfield };
inline Names names_of(Modality) { return {"widefield", "confocal", "brightfield"}; }

enum class StackEnd { first_plane, last_plane };
inline Names names_of(StackEnd) { return {"first_plane", "last_plane"}; }

struct MicroscopeParams {
    Modality modality = Modality::widefield;
    double pinhole_au = 1;
    StackEnd objective_at = StackEnd::first_plane;

    static void fields(auto&& visit) {
        using P = MicroscopeParams;
        visit(&P::modality, Field{"modality", "", {}, "How the image is formed."});
        visit(&P::pinhole_au,
              Field{"pinhole_au", "Airy units", {0.05, 10}, "Width of the confocal pinhole."});
        visit(&P::objective_at,
              Field{"objective_at", "", {}, "The end of a stack that is nearest the objective."});
    }
};

struct ObjectiveParams {
    double na = 0.75;
    double immersion_index = 1;

    static void fields(auto&& visit) {
        using P = ObjectiveParams;
        visit(&P::na, Field{"na",
                            "",
                            {0.05, 1.7},
                            "Numerical aperture: the higher, the sharper.",
                            Rank::primary});
        visit(&P::immersion_index,
              Field{"immersion_index",
                    "",
                    {1, 1.8},
                    "Refractive index of the immersion: air 1, water 1.33, oil 1.518."});
    }
};

/// A fluorescence channel.
struct ChannelParams {
    std::string dye = "dna";
    double excitation_um = 0.405;
    double emission_um = 0.461;
    double photons_per_s = 1000;
    double background_per_s = 0;

    static void fields(auto&& visit) {
        using P = ChannelParams;
        visit(&P::dye, Field{"dye", "", {}, "The specimen's dye that this channel shows."});
        visit(&P::excitation_um,
              Field{"excitation_um", "µm", {0.2, 2}, "Wavelength that excites the dye."});
        visit(&P::emission_um,
              Field{"emission_um", "µm", {0.2, 2}, "Wavelength that the dye gives off."});
        visit(&P::photons_per_s, Field{"photons_per_s",
                                       "1/s",
                                       {0, 1e9},
                                       "Photons that reach a pixel filled with dye of density 1."});
        visit(&P::background_per_s,
              Field{"background_per_s", "1/s", {0, 1e9}, "Stray photons that reach every pixel."});
    }
};

/// A dye that absorbs light in brightfield.
struct StainParams {
    std::string dye{};
    double red = 1, green = 1, blue = 1;
    double strength = 1;

    static void fields(auto&& visit) {
        using P = StainParams;
        visit(&P::dye, Field{"dye", "", {}, "The specimen's dye that absorbs."});
        visit(
            &P::red,
            Field{"red", "", {0, 10}, "Optical density in red; the three are scaled to length 1."});
        visit(&P::green, Field{"green", "", {0, 10}, "Optical density in green."});
        visit(&P::blue, Field{"blue", "", {0, 10}, "Optical density in blue."});
        visit(&P::strength,
              Field{"strength", "", {0, 10}, "Optical density where the dye's density is 1."});
    }
};

struct BrightfieldParams {
    double red_per_s = 24000, green_per_s = 24000, blue_per_s = 24000;
    std::vector<StainParams> stains{};

    static void fields(auto&& visit) {
        using P = BrightfieldParams;
        visit(&P::red_per_s, Field{"red_per_s",
                                   "1/s",
                                   {0, 1e9},
                                   "Red photons that reach a pixel through bare glass."});
        visit(&P::green_per_s, Field{"green_per_s", "1/s", {0, 1e9}, "The same in green."});
        visit(&P::blue_per_s, Field{"blue_per_s", "1/s", {0, 1e9}, "The same in blue."});
        visit(&P::stains, Field{"stains", "", {0, 8}, "The stain matrix, one stain an item."});
    }
};

enum class PsfModel { objective, gaussian };
inline Names names_of(PsfModel) { return {"objective", "gaussian"}; }

struct PsfParams {
    PsfModel model = PsfModel::objective;
    Vec3 sigma_um{};
    Asset file{};
    Vec3 file_voxel_um{};

    static void fields(auto&& visit) {
        using P = PsfParams;
        visit(&P::model, Field{"model",
                               "",
                               {},
                               "objective: a Gaussian from the aperture and wavelengths, widened "
                               "by sigma_um. gaussian: sigma_um alone."});
        visit(&P::sigma_um,
              Field{"sigma_um", "µm", {0, 100}, "Standard deviation of Gaussian blur."});
        visit(&P::file, Field{"file",
                              "",
                              {},
                              "Image of a measured PSF, used in place of the model. It is "
                              "resampled, centred and scaled to sum to 1."});
        visit(&P::file_voxel_um, Field{"file_voxel_um",
                                       "µm",
                                       {0, 100},
                                       "Voxel size of that image; 0 takes it from the file."});
    }
};

struct HazeParams {
    double share = 0;
    double lateral_um = 6;
    double axial_um = 10;

    static void fields(auto&& visit) {
        using P = HazeParams;
        visit(
            &P::share,
            Field{
                "share", "", {0, 1}, "Share of the light that is scattered or far out of focus."});
        visit(
            &P::lateral_um,
            Field{
                "lateral_um", "µm", {0.1, 1000}, "Standard deviation of its spread in the plane."});
        visit(&P::axial_um,
              Field{"axial_um", "µm", {0.1, 1000}, "Standard deviation of its spread along z."});
    }
};

}  // namespace fauxscope
