#pragma once

#include <fauxscope/scene/recipe.hpp>

namespace fauxscope {

enum class Contact { isolated, touching, overlapping, overlaying, mixed, confluent };
inline Names names_of(Contact) {
    return {"isolated", "touching", "overlapping", "overlaying", "mixed", "confluent"};
}

struct CellNucleiParams {
    double diameter_um = 17;
    double size_spread = 0.14;
    double elongation = 1.55;
    double irregularity = 0.035;
    double lobed = 0.15;
    double brightness_spread = 0.2;
    double chromatin = 0.1;
    double chromatin_um = 1.6;
    double nucleoli = 2.5;
    double chromocentres = 2;
    double rim = 0.1;
    double mitotic = 0.02;
    double apoptotic = 0.015;

    static void fields(auto&& visit) {
        using P = CellNucleiParams;
        visit(&P::diameter_um, Field{"diameter_um",
                                     "µm",
                                     {0.5, 200},
                                     "Diameter of the disc with a typical nucleus's area.",
                                     Rank::primary});
        visit(&P::size_spread, Field{"size_spread",
                                     "",
                                     {0, 0.6},
                                     "Standard deviation of the logarithm of the diameter."});
        visit(&P::elongation, Field{"elongation", "", {1, 5}, "Typical ratio of length to width."});
        visit(&P::irregularity,
              Field{"irregularity",
                    "",
                    {0, 0.3},
                    "How far the outline strays from an ellipse, as a share of the radius."});
        visit(&P::lobed, Field{"lobed", "", {0, 1}, "Share of nuclei that are dented or lobed."});
        visit(&P::brightness_spread,
              Field{"brightness_spread",
                    "",
                    {0, 1},
                    "Standard deviation of the logarithm of a nucleus's brightness."});
        visit(&P::chromatin,
              Field{"chromatin", "", {0, 1}, "Contrast of the chromatin's texture."});
        visit(
            &P::chromatin_um,
            Field{"chromatin_um", "µm", {0.05, 50}, "Width of the coarsest patches of chromatin."});
        visit(&P::nucleoli, Field{"nucleoli", "", {0, 20}, "Mean number of dark nucleoli."});
        visit(
            &P::chromocentres,
            Field{
                "chromocentres", "", {0, 50}, "Mean number of bright clumps of heterochromatin."});
        visit(&P::rim,
              Field{"rim", "", {0, 5}, "Extra brightness of the chromatin under the envelope."});
        visit(&P::mitotic, Field{"mitotic", "", {0, 1}, "Share of cells in mitosis."});
        visit(&P::apoptotic,
              Field{"apoptotic",
                    "",
                    {0, 1},
                    "Share of the other cells that are dying, with shrunken, broken nuclei."});
    }
};

struct CytoplasmParams {
    bool drawn = false;
    double diameter_um = 32;
    double elongation = 1.3;
    double irregularity = 0.1;
    double protrusions = 0;
    double ruffles = 0.3;
    double roundedness = 0.2;
    double brightness_spread = 0.25;
    double texture = 0.15;
    double cortex = 0.8;
    double stress_fibres = 0;
    double vesicles = 10;
    double chloroplasts = 0;

    static void fields(auto&& visit) {
        using P = CytoplasmParams;
        visit(&P::drawn, Field{"drawn",
                               "",
                               {},
                               "Whether cells have a body round their nucleus. The main labels are "
                               "then whole cells."});
        visit(
            &P::diameter_um,
            Field{
                "diameter_um",
                "µm",
                {1, 500},
                "Diameter of the disc with a typical cell's area. It varies with the nucleus's."});
        visit(&P::elongation, Field{"elongation", "", {1, 8}, "Typical ratio of length to width."});
        visit(&P::irregularity,
              Field{"irregularity",
                    "",
                    {0, 0.4},
                    "How far the outline strays from an ellipse, as a share of the radius."});
        visit(&P::protrusions,
              Field{"protrusions",
                    "",
                    {0, 12},
                    "Mean number of pointed processes, between which the edge sags or spreads."});
        visit(&P::ruffles,
              Field{"ruffles",
                    "",
                    {0, 1},
                    "How frilly and spiky the free edge is, and how unevenly it is stained."});
        visit(&P::roundedness,
              Field{"roundedness",
                    "",
                    {0, 1},
                    "0 for a flat cell that is thick only round its nucleus, 1 for a ball."});
        visit(&P::brightness_spread,
              Field{"brightness_spread",
                    "",
                    {0, 1},
                    "Standard deviation of the logarithm of a cell's brightness."});
        visit(&P::texture, Field{"texture", "", {0, 1}, "Contrast of the cytoplasm's mottling."});
        visit(&P::cortex, Field{"cortex",
                                "",
                                {0, 10},
                                "Extra brightness of the edge in the dyes actin and membrane."});
        visit(
            &P::stress_fibres,
            Field{
                "stress_fibres", "", {0, 200}, "Mean number of stress fibres, in the dye actin."});
        visit(&P::vesicles, Field{"vesicles",
                                  "",
                                  {0, 500},
                                  "Mean number of bright vesicles, in the dyes cytoplasm and "
                                  "membrane, and of patches in actin."});
        visit(&P::chloroplasts, Field{"chloroplasts",
                                      "",
                                      {0, 300},
                                      "Mean number of chloroplasts, bright in the dye chlorophyll "
                                      "and dark in cytoplasm."});
    }
};

struct CellPlacementParams {
    Index count = -1;
    double confluence = 0.13;
    double cluster_size = 2.5;
    Contact contact = Contact::mixed;
    double jaccard = 0;
    double gap = 0.6;
    double touching = 0.1;
    double depth_um = 2.5;
    double focus_spread_um = 0;

    static void fields(auto&& visit) {
        using P = CellPlacementParams;
        visit(&P::count, Field{"count",
                               "",
                               {-1, limits::objects},
                               "Cells that show in the image, whole or cut; -1 for as many as give "
                               "the confluence.",
                               Rank::primary});
        visit(&P::confluence,
              Field{"confluence",
                    "",
                    {0, 3},
                    "Summed area of the cells as a share of the image's, where count is -1.",
                    Rank::primary});
        visit(&P::cluster_size,
              Field{"cluster_size",
                    "cells",
                    {1, limits::objects},
                    "Mean number of cells in a cluster; 1 scatters them evenly."});
        visit(&P::contact,
              Field{"contact",
                    "",
                    {},
                    "How the cells of a cluster meet. mixed: some touch and the rest are isolated. "
                    "confluent: they share their borders as in a monolayer.",
                    Rank::primary});
        visit(&P::jaccard, Field{"jaccard",
                                 "",
                                 {0, 0.9},
                                 "Greatest Jaccard index of a cell with those that it meets, "
                                 "summed; 0 takes 0.12 for "
                                 "overlapping, 0.35 for overlaying and 0.06 for mixed. Touching "
                                 "and mixed cells are then pressed apart."});
        visit(
            &P::gap,
            Field{
                "gap",
                "diameters",
                {0, 10},
                "Mean distance that an isolated cell keeps from the others, where there is room."});
        visit(&P::touching,
              Field{"touching",
                    "",
                    {0, 1},
                    "Share of cells that settle against another, where contact is mixed."});
        visit(&P::depth_um,
              Field{"depth_um",
                    "µm",
                    {0, 50},
                    "How much further from the focus a cell lies than one that it overlaps."});
        visit(&P::focus_spread_um,
              Field{"focus_spread_um",
                    "µm",
                    {0, 50},
                    "Standard deviation of each cell's own distance from the focus."});
    }
};

struct CellBackgroundParams {
    double level = 0.035;
    double mottle = 0.05;
    double mottle_um = 60;
    double slope = 0.1;
    double falloff = 0;

    double debris_per_mm2 = 60;
    double debris_um = 1.2;
    double debris_level = 0.35;

    static void fields(auto&& visit) {
        using P = CellBackgroundParams;
        visit(
            &P::level,
            Field{
                "level", "", {0, 1000}, "Glow of the medium, where 1 is a typical cell's stain."});
        visit(&P::mottle,
              Field{"mottle", "", {0, 1}, "Contrast of the Perlin noise in that glow."});
        visit(&P::mottle_um,
              Field{"mottle_um", "µm", {0.1, 1e5}, "Width of its coarsest patches."});
        visit(&P::slope, Field{"slope",
                               "",
                               {0, 2},
                               "Change of the glow across the image, in a random direction, as a "
                               "share of its level."});
        visit(&P::falloff,
              Field{"falloff",
                    "",
                    {-2, 2},
                    "Drop of the glow from the middle to the corners, as a share of its level."});

        visit(&P::debris_per_mm2, Field{"debris_per_mm2",
                                        "1/mm²",
                                        {0, 1e5},
                                        "Specks of dirt and dead cells, which have no label."});
        visit(&P::debris_um, Field{"debris_um", "µm", {0.01, 100}, "Typical radius of a speck."});
        visit(&P::debris_level,
              Field{"debris_level", "", {0, 1000}, "Typical brightness of a speck."});
    }
};

struct CellVariationParams {
    double novelty = 0.7;
    double least_size = 0.8;
    double scale = 1;
    double brightness = 1;
    double brightness_spread = 0.07;
    double patchiness = 0.04;
    double sharpness_spread = 0.25;
    double edge_px = 0.15;
    double fixation = 150;
    double border = 1;
    double bulk = 1;

    static void fields(auto&& visit) {
        using P = CellVariationParams;
        visit(&P::novelty, Field{"novelty",
                                 "",
                                 {0, 1},
                                 "0 repeats the learned outlines; 1 draws from each group's normal "
                                 "distribution, as the paper does."});
        visit(&P::least_size, Field{"least_size",
                                    "",
                                    {0, 1},
                                    "A new outline is refused if its diameter is below this share "
                                    "of the smallest in its group."});
        visit(&P::scale,
              Field{"scale", "", {0.1, 10}, "Factor on the size of every learned cell."});
        visit(
            &P::brightness,
            Field{"brightness", "", {0, 1000}, "Factor on the brightness of every learned cell."});
        visit(&P::brightness_spread,
              Field{"brightness_spread",
                    "",
                    {0, 1},
                    "Standard deviation of the logarithm of the factor on a donor's brightness."});
        visit(&P::patchiness,
              Field{"patchiness",
                    "",
                    {0, 0.5},
                    "Contrast of the broad patches in which a donor is brightened or dimmed."});
        visit(&P::sharpness_spread,
              Field{"sharpness_spread",
                    "",
                    {0, 0.6},
                    "How much a donor's finest detail is sharpened or softened."});
        visit(
            &P::edge_px,
            Field{"edge_px",
                  "pixels",
                  {0, 2},
                  "Standard deviation of the shift of a donor's visible edge against its label."});
        visit(&P::fixation,
              Field{"fixation",
                    "",
                    {0.01, 1e4},
                    "Weight of the springs that tie a donor's edge to the new outline."});
        visit(&P::border, Field{"border", "", {0, 1000}, "Weight of the springs along that edge."});
        visit(&P::bulk,
              Field{"bulk",
                    "",
                    {0.01, 1000},
                    "Weight of the springs within, which are stiffer where the donor is bright."});
    }
};

}  // namespace fauxscope
