#pragma once

#include <string>
#include <vector>

#include <fauxscope/core/parameters.hpp>

namespace fauxscope {

enum class Modality { widefield, confocal, brightfield, two_photon, light_sheet, tirf };
inline Names names_of(Modality) {
    return {"widefield", "confocal", "brightfield", "two_photon", "light_sheet", "tirf"};
}

enum class StackEnd { first_plane, last_plane };
inline Names names_of(StackEnd) { return {"first_plane", "last_plane"}; }

struct MicroscopeParams {
    Modality modality = Modality::widefield;
    double pinhole_au = 1;
    StackEnd objective_at = StackEnd::first_plane;
    double sheet_um = 3;
    double evanescent_um = 0.1;
    double specimen_index = 0;
    double depth_um = 0;
    double coverslip_um = 170, coverslip_index = 1.515;
    double vignetting = 0, lamp_y = 0.5, lamp_x = 0.5;

    static void fields(auto&& visit) {
        using P = MicroscopeParams;
        visit(&P::modality, Field{"modality", "", {}, "How the image is formed."});
        visit(&P::pinhole_au,
              Field{"pinhole_au", "Airy units", {0.05, 10}, "Width of the confocal pinhole."});
        visit(&P::objective_at,
              Field{"objective_at", "", {}, "The end of a stack that is nearest the objective."});
        visit(
            &P::sheet_um,
            Field{"sheet_um", "µm", {0.2, 100}, "Thickness of the light sheet at half its peak."});
        visit(&P::evanescent_um,
              Field{"evanescent_um",
                    "µm",
                    {0.03, 2},
                    "Distance from the coverslip at which TIRF's excitation has fallen to 1/e."});
        visit(&P::specimen_index, Field{"specimen_index",
                                        "",
                                        {0, 1.8},
                                        "Refractive index of the specimen, for diffraction PSFs: "
                                        "water 1.33, cells 1.38. 0 matches the immersion."});
        visit(
            &P::depth_um,
            Field{"depth_um",
                  "µm",
                  {0, 5000},
                  "Distance from the coverslip to the stack's near face, or to a flat specimen."});
        visit(&P::coverslip_um, Field{"coverslip_um",
                                      "µm",
                                      {0, 2000},
                                      "Thickness of the coverslip, for diffraction PSFs. The "
                                      "objective is made for 170."});
        visit(&P::coverslip_index, Field{"coverslip_index",
                                         "",
                                         {1.3, 1.8},
                                         "Its refractive index. The objective is made for 1.515."});
        visit(&P::vignetting, Field{"vignetting",
                                    "",
                                    {0, 0.99},
                                    "Share of the illumination that is lost half a diagonal from "
                                    "its brightest point."});
        visit(&P::lamp_y,
              Field{"lamp_y",
                    "",
                    {-2, 3},
                    "Where that point is, from 0 at the top of the field to 1 at the bottom."});
        visit(&P::lamp_x, Field{"lamp_x", "", {-2, 3}, "The same from left to right."});
    }
};

/// Zernike terms 5 to 11 of Noll (1976), each as its RMS wavefront error.
struct AberrationParams {
    double spherical_um = 0;
    double astigmatism_um = 0, oblique_astigmatism_um = 0;
    double coma_y_um = 0, coma_x_um = 0;
    double trefoil_y_um = 0, trefoil_x_um = 0;

    bool operator==(const AberrationParams&) const = default;

    static void fields(auto&& visit) {
        using P = AberrationParams;
        constexpr Interval range{-0.5, 0.5};
        visit(&P::spherical_um,
              Field{"spherical_um", "µm", range, "Rings on one side of the focus (Noll 11)."});
        visit(&P::astigmatism_um,
              Field{"astigmatism_um", "µm", range, "Separate foci for x and y (Noll 6)."});
        visit(&P::oblique_astigmatism_um,
              Field{"oblique_astigmatism_um", "µm", range, "The same for the diagonals (Noll 5)."});
        visit(&P::coma_y_um,
              Field{"coma_y_um", "µm", range, "A comet's tail towards higher y (Noll 7)."});
        visit(&P::coma_x_um,
              Field{"coma_x_um", "µm", range, "The same towards higher x (Noll 8)."});
        visit(&P::trefoil_y_um,
              Field{"trefoil_y_um", "µm", range, "Three lobes, one along y (Noll 9)."});
        visit(&P::trefoil_x_um,
              Field{"trefoil_x_um", "µm", range, "Three lobes, one along x (Noll 10)."});
    }
};

struct ObjectiveParams {
    double na = 0.75;
    double immersion_index = 1;
    double design_index = 0;
    double working_distance_um = 150;
    AberrationParams aberrations{};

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
        visit(&P::design_index, Field{"design_index",
                                      "",
                                      {0, 1.8},
                                      "Index of the immersion that the objective is made for, for "
                                      "diffraction PSFs. 0 is the one in use."});
        visit(&P::working_distance_um,
              Field{"working_distance_um",
                    "µm",
                    {10, 2e4},
                    "Thickness of the immersion; it matters only if that is the wrong one."});
        visit(&P::aberrations,
              Field{"aberrations", "", {}, "RMS wavefront errors, for diffraction PSFs."});
    }
};

/// A fluorescence channel.
struct ChannelParams {
    std::string dye = "dna";
    double excitation_um = 0.405;
    double emission_um = 0.461;
    double photons_per_s = 1000;
    double background_per_s = 0;
    double autofluorescence_per_s = 0;
    double bleach_per_s = 0;
    double bleed_from_previous = 0, bleed_from_next = 0;
    Vec3 shift_um{};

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
        visit(&P::autofluorescence_per_s,
              Field{"autofluorescence_per_s",
                    "1/s",
                    {0, 1e9},
                    "Photons from a pixel of unstained tissue, in a soft, mottled glow."});
        visit(&P::bleach_per_s, Field{"bleach_per_s",
                                      "1/s",
                                      {0, 1000},
                                      "Rate at which the dye fades, for each second of exposure."});
        visit(&P::bleed_from_previous,
              Field{"bleed_from_previous",
                    "",
                    {0, 1},
                    "Share of the previous channel's signal that shows in this one too."});
        visit(&P::bleed_from_next,
              Field{"bleed_from_next", "", {0, 1}, "The same for the next channel."});
        visit(&P::shift_um, Field{"shift_um",
                                  "µm",
                                  {-20, 20},
                                  "Chromatic shift of this channel against the labels."});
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

enum class PsfModel { objective, gaussian, gibson_lanni, richards_wolf };
inline Names names_of(PsfModel) {
    return {"objective", "gaussian", "gibson_lanni", "richards_wolf"};
}

struct PsfParams {
    PsfModel model = PsfModel::objective;
    Vec3 sigma_um{};
    Asset file{};
    Vec3 file_voxel_um{};
    Vec3 reach_um{};

    bool diffracts() const { return !file && model >= PsfModel::gibson_lanni; }

    static void fields(auto&& visit) {
        using P = PsfParams;
        visit(&P::model, Field{"model",
                               "",
                               {},
                               "objective: a Gaussian from the aperture and wavelengths. "
                               "gibson_lanni, richards_wolf: scalar and vectorial diffraction. "
                               "sigma_um widens each. gaussian: sigma_um alone."});
        visit(&P::sigma_um, Field{"sigma_um",
                                  "µm",
                                  {0, 100},
                                  "Standard deviation of Gaussian blur. It widens a computed PSF, "
                                  "but not a measured one."});
        visit(&P::file, Field{"file",
                              "",
                              {},
                              "Image of a measured PSF, used in place of the model. It is "
                              "resampled, centred and scaled to sum to 1."});
        visit(&P::file_voxel_um, Field{"file_voxel_um",
                                       "µm",
                                       {0, 100},
                                       "Voxel size of that image; 0 takes it from the file."});
        visit(&P::reach_um,
              Field{"reach_um",
                    "µm",
                    {0, 1000},
                    "How far from its centre a diffraction PSF is computed; 0 chooses."});
    }
};

struct HazeParams {
    double share = 0;
    double lateral_um = 6;
    double axial_um = 10;
    double penetration = 1;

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
        visit(&P::penetration, Field{"penetration",
                                     "",
                                     {1, 1000},
                                     "How many times further it gets through tissue than sharp "
                                     "light. Above 1, contrast fades with depth."});
    }
};

}  // namespace fauxscope
