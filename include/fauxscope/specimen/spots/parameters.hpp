#pragma once

#include <fauxscope/specimen/cells/parameters.hpp>

namespace fauxscope {

enum class SpotShape { psf, gaussian };
inline Names names_of(SpotShape) { return {"psf", "gaussian"}; }

enum class SpotBorder { open, closed };
inline Names names_of(SpotBorder) { return {"open", "closed"}; }

struct SpotParams {
    Index count = 100;
    SpotShape shape = SpotShape::psf;
    double sigma_um = 0;
    double axial_sigma_um = 0;
    double elongation = 1;
    double tail_um = 0;
    double size_spread = 0;
    double brightness_spread = 0;
    double focus_spread_um = 0;
    double spacing_um = 0;
    double lifetime_s = 0;
    SpotBorder border = SpotBorder::open;
    Index blur_steps = 1;

    static void fields(auto&& visit) {
        using P = SpotParams;
        visit(&P::count, Field{"count",
                               "",
                               {0, 0.5 * limits::objects},
                               "Spots in the first frame; births keep their density steady.",
                               Rank::primary});
        visit(&P::shape, Field{"shape",
                               "",
                               {},
                               "psf: the Gaussian below, seen through the microscope's PSF. "
                               "gaussian: that Gaussian alone."});
        visit(&P::sigma_um, Field{"sigma_um",
                                  "µm",
                                  {0, 100},
                                  "A typical spot's own width, as a Gaussian's σ; 0 for a point.",
                                  Rank::primary});
        visit(&P::axial_sigma_um,
              Field{"axial_sigma_um", "µm", {0, 100}, "The same along z; 0 takes sigma_um."});
        visit(&P::elongation,
              Field{"elongation",
                    "",
                    {1, 20},
                    "Ratio of a spot's own length, along its heading, to its width."});
        visit(
            &P::tail_um,
            Field{"tail_um",
                  "µm",
                  {0, 100},
                  "Distance over which a comet's tail fades to 1/e behind the spot; 0 for none."});
        visit(&P::size_spread, Field{"size_spread",
                                     "",
                                     {0, 1},
                                     "Standard deviation of the logarithm of a spot's width. Its "
                                     "light grows with its area."});
        visit(&P::brightness_spread,
              Field{"brightness_spread",
                    "",
                    {0, 1.5},
                    "Standard deviation of the logarithm of a spot's brightness."});
        visit(&P::focus_spread_um,
              Field{"focus_spread_um",
                    "µm",
                    {0, 50},
                    "In 2D, the standard deviation of a spot's distance from the focus."});
        visit(&P::spacing_um,
              Field{"spacing_um",
                    "µm",
                    {0, 1000},
                    "Least distance between the centres of two spots, in every frame."});
        visit(&P::lifetime_s,
              Field{"lifetime_s",
                    "s",
                    {0, 1e9},
                    "Mean time until a spot vanishes and another is born elsewhere; 0 for never."});
        visit(&P::border, Field{"border",
                                "",
                                {},
                                "open: spots leave the image and others enter it. closed: they "
                                "turn back at its edge."});
        visit(&P::blur_steps,
              Field{"blur_steps",
                    "",
                    {1, 64},
                    "Positions drawn within camera.exposure_s; 1 for no motion blur."});
    }
};

struct FluorophoreParams {
    double bleaching_s = 0;
    Index per_spot = 0;
    double on_s = 0;
    double off_s = 0.1;

    static void fields(auto&& visit) {
        using P = FluorophoreParams;
        visit(&P::bleaching_s, Field{"bleaching_s",
                                     "s",
                                     {0, 1e9},
                                     "Age at which a spot has faded to 1/e; 0 for no bleaching."});
        visit(&P::per_spot, Field{"per_spot",
                                  "",
                                  {0, 100},
                                  "A spot bleaches in this many steps, and its track ends with the "
                                  "last; 0 fades it smoothly."});
        visit(&P::on_s, Field{"on_s",
                              "s",
                              {0, 1e9},
                              "Mean time for which a blinking spot shines; 0 for no blinking."});
        visit(&P::off_s,
              Field{"off_s", "s", {1e-6, 1e9}, "Mean time for which it then stays dark."});
    }
};

enum class MotionModel { brownian, directed, accelerated, confined, anomalous };
inline Names names_of(MotionModel) {
    return {"brownian", "directed", "accelerated", "confined", "anomalous"};
}

/// One state of motion.
struct MotionParams {
    MotionModel model = MotionModel::brownian;
    double diffusion_um2_per_s = 0.05;
    double speed_um_per_s = 1;
    double speed_spread = 0;
    double acceleration_um_per_s2 = 0.1;
    double persistence_s = 0;
    bool outward = false;
    double confinement_um = 0.2;
    double alpha = 0.5;
    double share = 1;
    double dwell_s = 0;

    static void fields(auto&& visit) {
        using P = MotionParams;
        visit(&P::model,
              Field{"model",
                    "",
                    {},
                    "directed has a constant speed and accelerated a constant acceleration, each "
                    "on top of diffusion. anomalous is fractional Brownian motion.",
                    Rank::primary});
        visit(&P::diffusion_um2_per_s,
              Field{"diffusion_um2_per_s",
                    "µm²/s",
                    {0, 1e4},
                    "Diffusion coefficient D: the mean squared displacement along each axis is 2 D "
                    "t, or 2 D t^alpha.",
                    Rank::primary});
        visit(&P::speed_um_per_s,
              Field{"speed_um_per_s",
                    "µm/s",
                    {0, 1e4},
                    "Speed of directed motion, and the first speed of accelerated motion."});
        visit(&P::speed_spread,
              Field{"speed_spread",
                    "",
                    {0, 1},
                    "Standard deviation of the logarithm of that speed, from run to run."});
        visit(&P::acceleration_um_per_s2,
              Field{"acceleration_um_per_s2",
                    "µm/s²",
                    {-1e4, 1e4},
                    "Gain in speed of accelerated motion, along the heading."});
        visit(&P::persistence_s,
              Field{"persistence_s",
                    "s",
                    {0, 1e9},
                    "Time in which a run forgets its heading; 0 for straight runs."});
        visit(&P::outward, Field{"outward",
                                 "",
                                 {},
                                 "Runs lead away from the middle of their cell, or of the image, "
                                 "and end at the cell's edge."});
        visit(&P::confinement_um, Field{"confinement_um",
                                        "µm",
                                        {0.001, 1000},
                                        "The mean squared displacement of confined motion levels "
                                        "off at the square of this."});
        visit(&P::alpha,
              Field{"alpha",
                    "",
                    {0.05, 1.95},
                    "Exponent of anomalous motion: below 1 it is hindered, above 1 persistent."});
        visit(&P::share, Field{"share",
                               "",
                               {0, 1},
                               "Weight of this state among newborn spots, and among those that "
                               "leave another state."});
        visit(&P::dwell_s, Field{"dwell_s",
                                 "s",
                                 {0, 1e9},
                                 "Mean time until a spot switches to another state; 0 for never."});
    }
};

struct DriftParams {
    Vec3 velocity_um_per_s{};
    double diffusion_um2_per_s = 0;

    bool moves() const { return velocity_um_per_s != Vec3{} || diffusion_um2_per_s > 0; }

    static void fields(auto&& visit) {
        using P = DriftParams;
        visit(
            &P::velocity_um_per_s,
            Field{
                "velocity_um_per_s", "µm/s", {-1000, 1000}, "Steady drift of the whole specimen."});
        visit(&P::diffusion_um2_per_s, Field{"diffusion_um2_per_s",
                                             "µm²/s",
                                             {0, 1000},
                                             "Diffusion coefficient of its random drift."});
    }
};

enum class SpotNoise { gaussian, poisson, camera, none };
inline Names names_of(SpotNoise) { return {"gaussian", "poisson", "camera", "none"}; }

struct SpotNoiseParams {
    SpotNoise model = SpotNoise::poisson;
    double snr = 7;
    double amplitude = 20;
    double level = 10;

    static void fields(auto&& visit) {
        using P = SpotNoiseParams;
        visit(&P::model, Field{"model",
                               "",
                               {},
                               "gaussian: snr is amplitude / σ of the noise (Mabaso). poisson: snr "
                               "is amplitude / √(amplitude + level) (ISBI 2012). camera: the "
                               "channels' photons and the camera decide.",
                               Rank::primary});
        visit(&P::snr,
              Field{"snr",
                    "",
                    {0.1, 1000},
                    "Signal-to-noise ratio of a typical spot, with gaussian or poisson noise.",
                    Rank::primary});
        visit(&P::amplitude,
              Field{"amplitude",
                    "counts",
                    {0, 1e5},
                    "Height of a typical spot above its background, with gaussian noise or none."});
        visit(
            &P::level,
            Field{
                "level",
                "counts",
                {0, 1e5},
                "Even background under poisson noise. A real background's mean takes its place."});
    }
};

struct SpotBackgroundParams {
    Asset file{};
    Index channel = -1;
    bool planes_are_frames = false;
    Asset mask{};

    static void fields(auto&& visit) {
        using P = SpotBackgroundParams;
        visit(&P::file, Field{"file",
                              "",
                              {},
                              "A real image, stack or movie to put the spots on, in place of any "
                              "cells. The output keeps its size, type, calibration and values."});
        visit(&P::channel, Field{"channel",
                                 "",
                                 {-1, limits::side},
                                 "Its channel, counted from 0; -1 if it has only one."});
        visit(&P::planes_are_frames, Field{"planes_are_frames",
                                           "",
                                           {},
                                           "Whether it is a 2D movie that was saved as a stack."});
        visit(&P::mask, Field{"mask",
                              "",
                              {},
                              "An image of the same size. Each spot stays on the value above 0 "
                              "that it was born on, which is its cell."});
    }
};

enum class Compartments { anywhere, cell, cytoplasm, nucleus };
inline Names names_of(Compartments) { return {"anywhere", "cell", "cytoplasm", "nucleus"}; }

struct HostCellParams {
    bool drawn = false;
    Compartments spots_in = Compartments::cytoplasm;
    double expression_spread = 0.35;
    double glow = 0.3;
    double thickness_um = 5;
    bool labelled = false;
    CellNucleiParams nuclei{.diameter_um = 13, .elongation = 1.35, .mitotic = 0, .apoptotic = 0};
    CytoplasmParams cytoplasm{.drawn = true, .diameter_um = 36, .protrusions = 3, .vesicles = 0};
    CellPlacementParams placement{.confluence = 0.7, .contact = Contact::touching};

    static void fields(auto&& visit) {
        using P = HostCellParams;
        visit(
            &P::drawn,
            Field{"drawn", "", {}, "Whether simulated cells lie under the spots.", Rank::primary});
        visit(&P::spots_in,
              Field{"spots_in", "", {}, "The part of a cell to which its spots keep."});
        visit(&P::expression_spread,
              Field{"expression_spread",
                    "",
                    {0, 1},
                    "Standard deviation of the logarithm of a cell's density of spots."});
        visit(&P::glow, Field{"glow",
                              "",
                              {0, 100},
                              "Light of the cytoplasm in the spots' channel, as a share of a "
                              "typical spot's peak."});
        visit(&P::thickness_um,
              Field{"thickness_um", "µm", {0.1, 100}, "In 3D, a cell's height at its nucleus."});
        visit(&P::labelled,
              Field{"labelled",
                    "",
                    {},
                    "Whether cells and nuclei get label images, and cells rows in the table."});
        visit(&P::nuclei, Field{"nuclei", "", {}, "Their nuclei, as in the model cells."});
        visit(&P::cytoplasm, Field{"cytoplasm", "", {}, "Their bodies."});
        visit(&P::placement, Field{"placement", "", {}, "How they lie."});
    }
};

}  // namespace fauxscope
