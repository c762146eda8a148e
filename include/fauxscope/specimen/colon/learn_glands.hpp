#pragma once

#include <vector>

#include <fauxscope/imgproc/morphology.hpp>
#include <fauxscope/specimen/colon/learn_textures.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

/// The columns of the array `glands` in a learned file, which has a row for each labelled gland.
/// Only a whole gland has a `weight` above 0.
enum GlandColumn {
    gland_grade,
    gland_width,
    gland_ratio,
    gland_weight,
    gland_area,
    gland_count,
    gland_field,
    gland_columns
};

/// A gland's part in an unbiased count of those in the field: 1 if whole, less a half for each side
/// that cuts it, plus a quarter for each corner that it covers (by the Euler number).
FAUXSCOPE_LAZY double share_of_count(const Tile& tile, const RegionStats& region) {
    const Index3 last = tile.objects.ids.shape() - Index3::all(1);
    double share = 1;
    for (int axis = 1; axis < 3; ++axis)
        share -=
            (region.box.begin[axis] == 0 ? 0.5 : 0) + (region.box.end[axis] > last[axis] ? 0.5 : 0);
    for (const Index y : {Index{0}, last.y})
        for (const Index x : {Index{0}, last.x})
            share += tile.objects.ids(0, y, x) == region.id ? 0.25 : 0;
    return share;
}

FAUXSCOPE_LAZY void add_gland_rows(std::vector<float>& table, const Tile& tile, Index grade) {
    const Vec3 field = tile.objects.ids.shape().as<double>();
    const double pixel_um2 = tile.pixel_um * tile.pixel_um;
    const double glands = std::ssize(tile.objects.whole) + std::ssize(tile.objects.cut);
    for (const auto* regions : {&tile.objects.whole, &tile.objects.cut}) {
        for (const RegionStats& region : *regions) {
            const auto [major, minor] = ellipse_axes(region);
            // A large gland is seldom whole, so it stands for more (Miles and Lantuéjoul).
            const Vec3 room = field - region.box.shape().as<double>();
            const double weight =
                region.touches_border ? 0 : std::min(8.0, field.y * field.x / (room.y * room.x));
            for (const double value :
                 {static_cast<double>(grade), minor * tile.pixel_um, minor / major, weight,
                  region.voxels * pixel_um2, share_of_count(tile, region),
                  field.y * field.x * pixel_um2 / glands})
                table.push_back(static_cast<float>(value));
        }
    }
}

/// Fits the gamma distributions by their moments. Whole glands give the ratio and the relative
/// spread of the width. The mean width is the one that gives the mean area of all glands, which is
/// their total area over their unbiased count, so glands too large ever to be whole have their say.
FAUXSCOPE_LAZY void fit_gland_sizes(ColonRecipe& recipe, const std::vector<float>& table,
                                    Index grade, LearnReport& report) {
    Spread width, ratio;
    double area = 0, count = 0, field = 0;
    Index all = 0, whole = 0;
    for (std::size_t i = 0; i < table.size(); i += gland_columns) {
        const float* row = &table[i];
        if (row[gland_grade] != static_cast<float>(grade)) continue;
        width.add(row[gland_width], row[gland_weight]);
        ratio.add(row[gland_ratio], row[gland_weight]);
        area += row[gland_area];
        count += row[gland_count];
        field += row[gland_field];
        whole += row[gland_weight] > 0 ? 1 : 0;
        ++all;
    }
    if (all == 0) return;
    const GlandParams& params = recipe.of_grade(grade).glands;
    const Settings settings(recipe);
    const auto set = [&](std::string_view key, double value) {
        learn_range(settings, concat(ColonRecipe::grade_names[grade], ".glands.", key), {value});
    };
    const bool enough = whole >= 4;
    const double spread = enough ? width.sd() / width.mean() : params.width_sd_um / params.width_um;
    if (enough) {
        set("ratio", ratio.mean());
        set("ratio_sd", ratio.sd());
    }
    const double slant = params.ratio_sd / params.ratio;
    // A fused gland is two ellipses that share a little of their area.
    const double ellipse_um2 = area / std::max(count, 1.0) / (1 + 0.6 * params.fusion);
    set("width_um",
        std::sqrt(ellipse_um2 * params.ratio /
                  (std::numbers::pi / 4 * (1 + spread * spread) * (1 + slant * slant))));
    set("width_sd_um", spread * params.width_um);
    set("cover", area / field);
    const auto gamma = [](double mean, double sd) {
        return concat(rounded(mean), " ± ", rounded(sd, 2),
                      sd > 0 ? concat(" (gamma shape ", rounded(mean * mean / (sd * sd)),
                                      ", scale ", rounded(sd * sd / mean), ")")
                             : "");
    };
    report.lines.push_back(
        concat("Grade ", grade, " (", ColonRecipe::grade_names[grade], "): ", all, " glands, ",
               whole, " of them whole, cover ", rounded(100 * params.cover, 2), "%. Width ",
               gamma(params.width_um, params.width_sd_um), " µm, ratio ",
               gamma(params.ratio, params.ratio_sd),
               enough ? "." : "; too few are whole to learn the ratio and spreads."));
}

/// 1 where `test(pixel, haematoxylin, eosin)` holds for the stains blurred by `blur_um`.
template <class Test>
Volume<std::uint8_t> mask_where(const Tile& tile, double blur_um, const Test& test) {
    Volume<float> smooth(tile.stains);
    gaussian_blur(smooth, smooth, Vec3{0, 1, 1} * (blur_um / tile.pixel_um), Border::nearest);
    Volume<std::uint8_t> mask(tile.objects.ids.shape());
    for_each_voxel(mask.box(), [&](const Index3& p) {
        mask[p] = test(p, smooth[p], smooth(1, p.y, p.x)) ? 1 : 0;
    });
    return mask;
}

/// Stroma without its nuclei, which would have no labels, and without bare glass.
FAUXSCOPE_LAZY void add_stroma_scraps(Scraps& scraps, const Tile& tile, Index most) {
    const auto loose = mask_where(tile, 0.7, [&](const Index3& p, float h, float) {
        return tile.objects.ids[p] == 0 && h < 0.5f;
    });
    const auto filled =
        mask_where(tile, 4, [](const Index3&, float h, float e) { return h + e > 0.25f; });
    Volume<std::uint8_t> mask = erode(loose, Vec3{0, 1, 1} * (1.3 / tile.pixel_um));
    for_each_voxel(mask.box(), [&](const Index3& p) { mask[p] &= filled[p]; });
    add_aligned_scraps(scraps, tile, mask, most);
}

/// The largest lumen of a tile: a wide part of a gland with next to no haematoxylin.
FAUXSCOPE_LAZY Scraps lumen_scraps(const Tile& tile) {
    const auto pale = mask_where(tile, 2, [&](const Index3& p, float h, float) {
        return tile.objects.ids[p] != 0 && h < 0.13f;
    });
    const auto mask = largest_component(erode(pale, Vec3{0, 1, 1} * (3 / tile.pixel_um)));
    std::vector<Index3> inside;
    for_each_voxel(mask.box(), [&](const Index3& p) {
        if (mask[p] != 0) inside.push_back(p);
    });
    Scraps scraps;
    for (const Index i :
         evenly_chosen(std::ssize(inside), std::min<Index>(std::ssize(inside) / 500, 24)))
        add_scrap(scraps, tile, mask, inside[i], {0, 1});
    return scraps;
}

/// Adds up to seven lumen textures for the grade, and replaces its stroma's.
FAUXSCOPE_LAZY void learn_tissue_textures(Arrays& arrays, const std::vector<const Tile*>& tiles,
                                          Index grade, LearnReport& report) {
    const double pixel_um = tiles[0]->pixel_um;
    Scraps stroma;
    Index lumina = 0, added = 0;
    while (arrays.contains(concat("lumen/", grade, "/", lumina))) ++lumina;
    for (const Index i : evenly_chosen(std::ssize(tiles), 12)) {
        const Tile& tile = *tiles[i];
        if (std::abs(tile.pixel_um / pixel_um - 1) < 0.1) add_stroma_scraps(stroma, tile, 40);
        const Scraps lumen = lumen_scraps(tile);
        if (lumen.usable() < 400 || added == 7) continue;
        const std::string name = concat("lumen/", grade, "/", lumina + added++);
        arrays[name] = lumen.grown(160, tile.pixel_um, name);
    }
    const bool enough = stroma.usable() >= 2000;
    if (enough) arrays[concat("stroma/", grade)] = stroma.grown(256, pixel_um, "stroma");
    report.lines.push_back(concat("Grade ", grade, ": grew ", added, " lumen texture(s) and ",
                                  enough ? "one" : "none", " of stroma."));
}

/// Adds the tiles' glands to those in `arrays`. A tile of no known grade counts as the recipe's.
FAUXSCOPE_LAZY void learn_glands(ColonRecipe& recipe, Arrays& arrays,
                                 const std::vector<Tile>& tiles, LearnReport& report,
                                 const Executor& executor) {
    std::vector<float> table = earlier_rows(arrays, "glands", gland_columns);
    for (Index grade = 0; grade < 4; ++grade) {
        executor.throw_if_cancelled();
        executor.report("growing textures", grade / 4.0);
        std::vector<const Tile*> graded;
        for (const Tile& tile : tiles)
            if ((tile.grade < 0 ? recipe.tissue.grade : tile.grade) == grade)
                graded.push_back(&tile);
        if (graded.empty()) continue;
        Spread width;
        const std::size_t first = table.size();
        for (const Tile* tile : graded) add_gland_rows(table, *tile, grade);
        for (std::size_t i = first; i < table.size(); i += gland_columns)
            width.add(table[i + gland_width]);
        if (width.mean() < 12)
            throw InputError(concat(
                "The labelled glands are only ", rounded(width.mean()),
                " µm wide. Check --spacing-um; if the labels are nuclei, use --layer nuclei."));
        fit_gland_sizes(recipe, table, grade, report);
        learn_tissue_textures(arrays, graded, grade, report);
    }
    arrays["glands"] = table_of(table, gland_columns);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
