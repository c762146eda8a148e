#pragma once

#include <fauxscope/specimen/colon/slide.hpp>

FAUXSCOPE_EXACT_BEGIN
// The look of stroma, glands and vessels, before their cells are painted in.
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

/// Collagen: bundles of wavy fibres that part along clefts, which thin strands bridge.
FAUXSCOPE_LAZY Matter fibrous_matrix(const Section& section, const Slide& slide, const Places& at) {
    const std::uint32_t key = section.key + 40;
    const Floats dense = section.fibrosis(at);
    const Floats crimp = 1.0f - dense * 0.45f;
    const Places wavy{at.y + grain(key, at, 9) * crimp * 0.7f,
                      at.x + grain(key + 1, at, 9) * crimp * 0.7f};
    const Steering along(wavy, section.flow.along_row(at));
    const auto matrix = static_cast<float>(section.recipe.stroma.matrix);
    if (const Swatch& swatch = section.stroma_swatch) {
        const auto stain = [&](int i) {
            const auto centred = [&](const Places& place) {
                return swatch(i, place) - swatch.mean(i);
            };
            return positive(along(centred) + swatch.mean(i)) * matrix;
        };
        return {.acid = stain(0), .protein = stain(1)};
    }
    const Floats fine = along.fibres(key + 2, 1.0f, 11) * slide.visible(1.0f);
    const Floats bundles = along.fibres(key + 3, 3.4f, 24), bands = along.fibres(key + 4, 11, 50);
    const Floats pores = grain(key + 5, wavy, 4.6f);
    const auto oedema = static_cast<float>(section.recipe.stroma.oedema);
    const Floats solid = bundles * 0.55f + bands * 0.4f + fine * 0.25f +
                         pores * (0.75f - dense * 0.45f) + dense * 1.3f + (1.1f - 1.9f * oedema);
    const Floats strands = bump(pores + bundles * 0.6f, 0.5f) * 0.45f;
    const Floats held = simd::max(smooth_edge(solid * 1.25f), strands);
    const Floats fibre = positive(1.0f + fine * 0.2f + bundles * 0.15f + bands * 0.16f);
    const Floats protein = (held * fibre * (0.55f + dense * 0.45f) + 0.03f) * matrix;
    const Floats acid =
        held * positive(0.13f - dense * 0.04f - bands * 0.03f + fine * 0.03f + pores * 0.02f);
    return {.acid = acid * matrix, .protein = protein};
}

FAUXSCOPE_LAZY void paint_stroma(const Section& section, Slide& slide) {
    if (section.recipe.stroma.matrix == 0) return;
    slide.paint(slide.bounds(), [&](const Places& at, const Dab& dab) {
        dab.lay(all(1), fibrous_matrix(section, slide, at));
    });
}

/// The gap that opens round a gland as the tissue shrinks, with a few strands across it.
FAUXSCOPE_LAZY void paint_cleft(const Structure& gland, Slide& slide) {
    if (gland.cleft_um < 0.05f) return;
    const float widest = 2.2f * gland.cleft_um + 2;
    slide.paint(gland.reach, [&](const Places& at, const Dab& dab) {
        const Floats outside = -gland.depths.along_row(at).first;
        const simd::Mask near = (outside > -2.0f) & (outside < widest);
        if (!simd::any(near)) return;
        const Floats torn = grain(gland.key + 6, at, 3.5f), width = gland.cleft_at(at);
        const Floats open =
            slide.cover(width + torn * 0.35f - outside, 0.5f) * smooth_edge(width * 1.5f - 1.0f);
        const Floats strands = bump(torn, 0.35f) * smooth_edge(1.0f - width * 0.4f);
        dab.lay(simd::select(near, open * (0.96f - strands * 0.55f), Floats{}), {});
    });
}

/// Crumbs of dead cells with the dust of their nuclei.
FAUXSCOPE_LAZY Matter necrotic_debris(const Structure& gland, const Slide& slide, const Places& at,
                                      const Floats& depth_um) {
    const std::uint32_t key = gland.key + 10;
    const Floats coarse = grain(key, at, 24), crumbs = grain(key + 1, at, 6.5f),
                 fine = grain(key + 2, at, 2.2f);
    const Floats inside = simd::min(depth_um * 0.4f - 1.6f, all(0.3f + 1.2f * dice(key, 0)));
    const Floats held =
        smooth_edge((inside + coarse * 0.45f + crumbs * 0.55f + fine * 0.35f) * 1.6f);
    const Floats dust = smooth_edge(
        (grain(key + 3, at, 3.6f) + fine * 0.4f + coarse * 0.3f - 2.3f) * 2.5f * slide.visible(1));
    return {.chromatin = held * dust * 1.3f,
            .acid = held * positive(0.12f + coarse * 0.04f + fine * 0.04f),
            .protein = held * positive(0.8f + crumbs * 0.22f + fine * 0.15f)};
}

FAUXSCOPE_LAZY Matter lumen_contents(const Section& section, const Structure& gland,
                                     const Slide& slide, const Places& at, const Floats& depth_um) {
    if (gland.form == Form::vessel) return {.protein = all(0.25f * dice(gland.key, 1))};
    if (gland.necrotic) return necrotic_debris(gland, slide, at, depth_um);
    if (!section.lumen_swatches.empty()) {
        const Swatch& swatch = section.lumen_swatches[gland.key % section.lumen_swatches.size()];
        const Places shifted{at.y + 99 * dice(gland.key, 2), at.x + 99 * dice(gland.key, 3)};
        return {.acid = positive(swatch(0, shifted)), .protein = positive(swatch(1, shifted))};
    }
    const Floats coarse = grain(gland.key + 7, at, 13), fine = grain(gland.key + 8, at, 2.8f);
    const float amount = dice(gland.key, 4);
    const Floats wisps =
        smooth_edge(coarse + fine * 0.6f + (2.2f * amount - 2.2f)) * (0.5f + bump(fine, 0.7f));
    const float mucus = 0.07f * static_cast<float>(section.grade().epithelium.mucin);
    return {.acid = wisps * 0.05f + mucus * 0.4f, .protein = wisps * 0.18f + mucus};
}

/// Epithelial cytoplasm is bluer round the nuclei and pinker towards the brush border.
FAUXSCOPE_LAZY Matter wall_matter(const Structure& gland, const Slide& slide, const Places& at,
                                  const Pair& depths) {
    if (gland.form == Form::vessel)
        return {.acid = all(0.12f), .protein = 0.85f + grain(gland.key + 9, at, 2.5f) * 0.2f};
    const Floats apical = smooth_edge(depths.second * (2.2f / gland.height_um) + 1.1f);
    const Floats mottle = grain(gland.key + 9, at, 3.2f), drift = grain(gland.key + 11, at, 35);
    const Floats border = slide.line(depths.second + 0.9f, 1.1f),
                 membrane = slide.line(depths.first - 0.3f, 0.7f);
    const float tone = 0.88f + 0.24f * dice(gland.key, 5);
    return {
        .acid = (0.36f - apical * 0.15f + border * 0.04f) * (tone + mottle * 0.1f + drift * 0.1f),
        .keratin = (0.62f + apical * 0.1f + border * 0.3f) * (tone + mottle * 0.07f),
        .protein = membrane * 0.25f};
}

FAUXSCOPE_LAZY void paint_structure(const Section& section, const Structure& gland, Slide& slide) {
    const bool walled =
        gland.form == Form::vessel || (gland.epithelial() && section.recipe.tissue.continuous);
    slide.paint(gland.bounds, [&](const Places& at, const Dab& dab) {
        const Pair depths = gland.rough_depths(at);
        const Floats inside = slide.cover(depths.first, 0.35f);
        if (!simd::any(inside > 0.0f)) return;
        const Floats open = walled ? slide.cover(depths.second, 0.4f) : all(1);
        const Floats wall = simd::select(open < 1.0f, inside, Floats{}), lumen = inside * open;
        if (simd::any(wall > 0.0f)) dab.lay(wall, wall_matter(gland, slide, at, depths));
        if (!simd::any(lumen > 0.0f)) return;
        Matter contents = lumen_contents(section, gland, slide, at, depths.second);
        // With no wall, the gland's protein is what shows between the goblet cells.
        if (!walled && !gland.vacuoles.empty()) contents.keratin = all(0.6f);
        dab.lay(lumen, contents);
    });
}

/// The depth inside a goblet cell's mucin, which stays clear of the gland's base.
FAUXSCOPE_INLINE Floats vacuole_depth(const Vacuole& vacuole, const Territory::Sides& sides,
                                      const Places& at, const Floats& basal_um) {
    const Floats free = vacuole.oval.depth(vacuole.oval.local(at), vacuole.outline);
    return soft_min(soft_min(free, sides.depth(at, 1.5f) - 0.15f, 2), basal_um - 5.5f, 3);
}

FAUXSCOPE_LAZY void paint_vacuoles(const Structure& gland, Slide& slide) {
    for (const Vacuole& vacuole : gland.vacuoles) {
        const Bounds bounds = vacuole.territory.bounds();
        if (!bounds.meets(slide.bounds())) continue;
        const Territory::Sides sides = vacuole.territory.sides();
        const float soft = 0.35f + 2.2f * (1 - vacuole.clearness);
        slide.paint(bounds, [&](const Places& at, const Dab& dab) {
            const Pair depths = gland.depths.along_row(at);
            const Floats depth = vacuole_depth(vacuole, sides, at, depths.first);
            if (!simd::any(depth > -1.5f)) return;
            const Floats foam = grain(gland.key + 12, at, 1.9f),
                         lumps = grain(gland.key + 13, at, 6);
            const Floats mesh = bump(foam, 0.8f) * 0.7f + 0.6f + lumps * 0.2f;
            const Floats edge =
                slide.cover(depth + foam * 0.1f + lumps * 0.12f - (soft - 0.35f) * 0.5f, soft);
            // The mucin thins out towards the cell's base, where the cut leaves the vacuole.
            const Floats fading = 0.72f + 0.28f * smooth_edge(depths.first * 0.16f - 1.5f);
            dab.lay(simd::select(depth > -1.5f, edge * fading * vacuole.clearness, Floats{}),
                    {.acid = mesh * 0.04f, .keratin = mesh * 0.08f});
        });
    }
}

FAUXSCOPE_LAZY void paint_red_cells(const Structure& vessel, Slide& slide) {
    for (const Oval& cell : vessel.red_cells) {
        const float tone =
            0.8f +
            0.4f * dice(vessel.key, static_cast<std::uint32_t>(&cell - vessel.red_cells.data()));
        slide.paint(cell.bounds(), [&](const Places& at, const Dab& dab) {
            const Floats depth = cell.depth(cell.local(at), {});
            const Floats thick = (1.0f - smooth_edge(depth * 1.6f - 2.4f) * 0.35f) * tone;
            dab.lay(slide.cover(depth, 0.35f) * 0.9f, {.protein = thick * 1.5f, .blood = thick});
        });
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
