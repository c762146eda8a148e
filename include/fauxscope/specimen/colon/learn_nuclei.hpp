#pragma once

#include <vector>

#include <fauxscope/imgproc/distance.hpp>
#include <fauxscope/imgproc/haralick.hpp>
#include <fauxscope/math/affinity_propagation.hpp>
#include <fauxscope/specimen/colon/learn_textures.hpp>
#include <fauxscope/specimen/colon/phenotypes.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

/// One labelled nucleus that is clear of the border.
struct SeenNucleus {
    const Tile* tile = nullptr;
    Box box{};
    Volume<float> depth_um{};  ///< Over `box`; above 0 inside.
    Lineage lineage = Lineage::unknown;
    double length_um = 0, ratio = 0, level = 0;
    HaralickFeatures features{};
    Index phenotype = 0;

    float stain(int i, const Index3& local) const {
        return tile->stains(i, box.begin.y + local.y, box.begin.x + local.x);
    }
};

/// The type that most of a region's pixels have.
FAUXSCOPE_LAZY Lineage lineage_in(const Tile& tile, const RegionStats& region) {
    const LabelledImage& input = *tile.input;
    if (input.types.empty()) return Lineage::unknown;
    std::array<Index, 5> votes{};
    for_each_voxel(region.box, [&](const Index3& p) {
        if (tile.objects.ids[p] != region.id) return;
        const Label type = input.types.view()[p];
        if (type >= votes.size())
            throw InputError(concat(
                "The types of ", input.name, " hold the value ", type,
                ". Use 0 for none, 1 other, 2 inflammatory, 3 epithelial and 4 spindle-shaped."));
        ++votes[type];
    });
    return static_cast<Lineage>(std::max_element(votes.begin(), votes.end()) - votes.begin());
}

FAUXSCOPE_LAZY SeenNucleus measure_nucleus(const Tile& tile, const RegionStats& region) {
    SeenNucleus seen{
        .tile = &tile, .box = region.box.grown({0, 1, 1}), .lineage = lineage_in(tile, region)};
    Volume<std::uint8_t> grey(seen.box.shape());
    Spread level;
    for_each_voxel(grey.box(), [&](const Index3& p) {
        if (tile.objects.ids[p + seen.box.begin] != region.id) return;
        level.add(seen.stain(0, p));
        grey[p] = static_cast<std::uint8_t>(
            std::clamp(1 + 12 * (seen.stain(0, p) + 0.4f * seen.stain(1, p)), 1.0f, 32.0f));
    });
    seen.depth_um = signed_distance(grey, Vec3::all(tile.pixel_um));
    seen.features = haralick_features(grey);
    const auto [major, minor] = ellipse_axes(region);
    seen.length_um = major * tile.pixel_um;
    seen.ratio = minor / major;
    seen.level = std::max(level.mean(), 0.05);
    return seen;
}

/// At most 20,000 whole nuclei, evenly chosen.
FAUXSCOPE_LAZY std::vector<SeenNucleus> measure_nuclei(const std::vector<Tile>& tiles) {
    std::vector<SeenNucleus> nuclei;
    for (const Tile& tile : tiles) {
        for (const Index i :
             evenly_chosen(std::ssize(tile.objects.whole), 20'000 / std::ssize(tiles) + 1)) {
            const RegionStats& region = tile.objects.whole[i];
            if (region.box.shape().y > 1 && region.box.shape().x > 1 &&
                ellipse_axes(region)[0] * tile.pixel_um < 40)
                nuclei.push_back(measure_nucleus(tile, region));
        }
    }
    return nuclei;
}

/// Numbers the nuclei's phenotypes from 0, by affinity propagation on the standardised features of
/// up to 1200 of them, and returns how many there are.
FAUXSCOPE_LAZY Index find_phenotypes(std::vector<SeenNucleus>& nuclei, const Executor& executor) {
    HaralickFeatures weights{};
    for (std::size_t f = 0; f < weights.size(); ++f) {
        Spread feature;
        for (const SeenNucleus& nucleus : nuclei) feature.add(nucleus.features[f]);
        weights[f] = 1 / (feature.sd() + 1e-6);
    }
    const auto similarity = [&](Index i, Index k) {
        double sum = 0;
        for (std::size_t f = 0; f < weights.size(); ++f) {
            const double difference = (nuclei[i].features[f] - nuclei[k].features[f]) * weights[f];
            sum -= difference * difference;
        }
        return static_cast<float>(sum);
    };
    const std::vector<Index> chosen = evenly_chosen(std::ssize(nuclei), 1200);
    const Index count = std::ssize(chosen);
    Volume<float> matrix({1, count, count});
    for_each_voxel(matrix.box(),
                   [&](const Index3& p) { matrix[p] = similarity(chosen[p.y], chosen[p.x]); });
    // This preference gives about as many phenotypes as the paper's 17. It also breaks ties.
    const double preference = (median(matrix.values()) - 1e-3) * std::max(1.0, count / 200.0);
    for (Index i = 0; i < count; ++i)
        matrix(0, i, i) = static_cast<float>(preference * (1 + 1e-5 * i));
    const std::vector<Index> clusters = affinity_propagation(matrix, executor);
    std::vector<Index> exemplars;
    for (Index i = 0; i < count; ++i)
        if (clusters[i] == i) exemplars.push_back(chosen[i]);
    for (Index i = 0; i < std::ssize(nuclei); ++i)
        for (Index k = 0; k < std::ssize(exemplars); ++k)
            if (similarity(i, exemplars[k]) > similarity(i, exemplars[nuclei[i].phenotype]))
                nuclei[i].phenotype = k;
    return std::ssize(exemplars);
}

using Profile = decltype(Phenotype::profile);

inline int profile_knot(float depth_um) {
    return std::min(static_cast<int>(depth_um / Phenotype::profile_step_um),
                    Phenotype::profile_knots - 1);
}

/// The mean stain at each depth below the outline.
FAUXSCOPE_LAZY Profile depth_profile(const std::vector<const SeenNucleus*>& members) {
    Profile profile{};
    for (int stain = 0; stain < 2; ++stain) {
        std::array<Spread, Phenotype::profile_knots> knots{};
        for (const SeenNucleus* nucleus : members)
            for_each_voxel(nucleus->depth_um.box(), [&](const Index3& p) {
                if (nucleus->depth_um[p] > 0)
                    knots[profile_knot(nucleus->depth_um[p])].add(nucleus->stain(stain, p));
            });
        // A depth that no pixel has takes the value of the last that one has, or else the first.
        const auto first = std::find_if(knots.begin(), knots.end(),
                                        [](const Spread& knot) { return knot.weight > 0; });
        double last = first->mean();
        for (int k = 0; k < Phenotype::profile_knots; ++k) {
            if (knots[k].weight > 0) last = knots[k].mean();
            profile[stain][k] = static_cast<float>(last);
        }
    }
    return profile;
}

/// Softens the edges that painting makes, which are sharper than any scanner's.
inline constexpr double learned_blur_px = 0.53;

/// What is left of the members' stains when their own level and the profile are taken out.
FAUXSCOPE_LAZY Image<float> chromatin_texture(const std::vector<const SeenNucleus*>& members,
                                              const std::string& name) {
    const Profile profile = depth_profile(members);
    Spread level;
    for (const SeenNucleus* nucleus : members) level.add(nucleus->level);
    const double pixel_um = members[0]->tile->pixel_um;
    Scraps scraps;
    for (const Index i : evenly_chosen(std::ssize(members), 150)) {
        const SeenNucleus& nucleus = *members[i];
        if (std::abs(nucleus.tile->pixel_um / pixel_um - 1) > 0.1) continue;
        const auto deepest =
            *std::max_element(nucleus.depth_um.values().begin(), nucleus.depth_um.values().end());
        const auto scale = static_cast<float>(level.mean() / nucleus.level);
        const Index left = std::max<Index>(0, (nucleus.box.shape().x - Scraps::width) / 2);
        scraps.add(nucleus.box.shape().y, [&](Index y, Index x, std::array<float, 2>& stains) {
            const Index3 p{0, y, left + x};
            if (p.x >= nucleus.box.shape().x || nucleus.depth_um[p] < std::min(deepest, 0.45f))
                return false;
            const int knot = profile_knot(nucleus.depth_um[p]);
            stains = {nucleus.stain(0, p) * scale - profile[0][knot],
                      nucleus.stain(1, p) - profile[1][knot]};
            return true;
        });
    }
    if (scraps.usable() == 0)
        scraps.add(1, [](Index, Index, std::array<float, 2>&) { return true; });
    Image<float> texture = scraps.grown(128, pixel_um, name);
    for (int stain = 0; stain < 2; ++stain) {  // Sharpened against that blur.
        const View<float> plane = texture.view(0, stain);
        Volume<float> soft(plane.shape());
        gaussian_blur(plane, soft, Vec3{0, 1, 1} * learned_blur_px, Border::nearest);
        map_voxels(
            plane, [](auto sharp, auto blurred) { return sharp + (sharp - blurred); }, plane,
            soft.view());
    }
    return texture;
}

/// Appends a row of the table `phenotypes` for nuclei of one phenotype, lineage and tile.
FAUXSCOPE_LAZY void add_phenotype_row(std::vector<float>& table, Index number, Index source,
                                      const std::vector<const SeenNucleus*>& members) {
    Spread length, ratio, level;
    for (const SeenNucleus* nucleus : members) {
        length.add(nucleus->length_um);
        ratio.add(nucleus->ratio);
        level.add(math::log(nucleus->level));
    }
    for (const double value : std::initializer_list<double>{
             static_cast<double>(number), static_cast<double>(members[0]->lineage),
             static_cast<double>(members[0]->tile->grade), static_cast<double>(source),
             length.weight, length.mean(), length.sd(), ratio.mean(), ratio.sd(), level.sd()})
        table.push_back(static_cast<float>(value));
    for (const auto& stain : depth_profile(members))
        table.insert(table.end(), stain.begin(), stain.end());
}

/// The distance in µm from each pixel to the nearest where `is_target(pixel)`.
template <class Test>
Volume<float> distance_to(const Tile& tile, const Test& is_target) {
    Volume<std::uint8_t> between(tile.objects.ids.shape());
    for_each_voxel(between.box(), [&](const Index3& p) { between[p] = is_target(p) ? 0 : 1; });
    return distance_to_background(between, Vec3::all(tile.pixel_um));
}

/// Learns what lies round the nuclei: how blue it is and, where types tell them apart, the textures
/// of epithelial cytoplasm and of stroma.
FAUXSCOPE_LAZY void learn_surroundings(ColonRecipe& recipe, Arrays& arrays,
                                       std::vector<Tile>& tiles) {
    std::vector<double> basophilia;
    Scraps cytoplasm, stroma;
    for (Tile& tile : tiles) {
        const Volume<float> to_any =
            distance_to(tile, [&](const Index3& p) { return tile.objects.ids[p] != 0; });
        std::vector<float> ring;
        for_each_voxel(to_any.box(), [&](const Index3& p) {
            if (to_any[p] > 0.5f && to_any[p] < 1.5f + tile.pixel_um)
                ring.push_back(tile.stains[p]);
        });
        if (!ring.empty())
            tile.basophilia = static_cast<float>(std::clamp(median(ring) / 0.33, 0.2, 3.0));
        basophilia.push_back(tile.basophilia);
        const Image<Label>& types = tile.input->types;
        if (types.empty() || std::abs(tile.pixel_um / tiles[0].pixel_um - 1) > 0.1) continue;
        const Volume<float> to_epithelial = distance_to(tile, [&](const Index3& p) {
            return types.view()[p] == static_cast<Label>(Lineage::epithelial);
        });
        Volume<std::uint8_t> mask(to_any.shape());
        const Index most = 400 / std::ssize(tiles) + 1;
        for_each_voxel(mask.box(), [&](const Index3& p) {
            mask[p] = to_any[p] > 0.3f && to_epithelial[p] < 3;
        });
        add_aligned_scraps(cytoplasm, tile, mask, most);
        for_each_voxel(mask.box(), [&](const Index3& p) {
            // What is as dark as a nucleus there is one that was not labelled.
            mask[p] = to_any[p] > 0.3f && to_any[p] < 6 && to_epithelial[p] > to_any[p] + 4 &&
                      tile.stains[p] < 1;
        });
        add_aligned_scraps(stroma, tile, mask, most);
    }
    const Settings settings(recipe);
    learn_range(settings, "section.basophilia", basophilia);
    if (stroma.usable() >= 2000)
        arrays["stroma/any"] = stroma.grown(256, tiles[0].pixel_um, "stroma");
    if (cytoplasm.usable() < 2000) return;
    arrays["cytoplasm"] = cytoplasm.grown(256, tiles[0].pixel_um, "cytoplasm");
    settings.set("section.texture", 0.15);
}

/// Adds the tiles' phenotypes to those in `arrays`.
FAUXSCOPE_LAZY void learn_nuclei(ColonRecipe& recipe, Arrays& arrays, std::vector<Tile>& tiles,
                                 LearnReport& report, const Executor& executor) {
    std::vector<SeenNucleus> nuclei = measure_nuclei(tiles);
    if (nuclei.empty())
        throw InputError(
            "No labelled nucleus is clear of the border and under 40 µm long. Check --spacing-um; "
            "if the labels are glands, use --layer glands.");
    const Index count = find_phenotypes(nuclei, executor);
    std::vector<float> table = earlier_rows(arrays, "phenotypes", phenotype_columns);
    Index sources = 0;
    for (std::size_t i = source_column; i < table.size(); i += phenotype_columns)
        sources = std::max(sources, static_cast<Index>(table[i]) + 1);
    Index first = 0;
    while (arrays.contains(concat("chromatin/", first))) ++first;
    for (Index k = 0; k < count; ++k) {
        executor.throw_if_cancelled();
        executor.report("growing textures", static_cast<double>(k) / count);
        std::vector<const SeenNucleus*> members;
        std::vector<std::vector<const SeenNucleus*>> parts(5 *
                                                           tiles.size());  // By tile and lineage.
        for (const SeenNucleus& nucleus : nuclei) {
            if (nucleus.phenotype != k) continue;
            members.push_back(&nucleus);
            parts[5 * (nucleus.tile - tiles.data()) + static_cast<int>(nucleus.lineage)].push_back(
                &nucleus);
        }
        if (members.empty()) continue;
        const std::string name = concat("chromatin/", first);
        arrays[name] = chromatin_texture(members, name);
        for (const auto& part : parts)
            if (!part.empty())
                add_phenotype_row(table, first, sources + (part[0]->tile - tiles.data()), part);
        ++first;
    }
    arrays["phenotypes"] = table_of(table, phenotype_columns);
    const Settings settings(recipe);
    learn_surroundings(recipe, arrays, tiles);
    // The textures have been through the optics and the camera once.
    settings.set("camera.sharpen", 0.0);
    recipe.camera.exposure_s *= 4;
    recipe.camera.gain /= 4;
    recipe.psfs = {{.model = PsfModel::gaussian}};
    for (const char* axis : {"y", "x"})
        settings.set(concat("psfs.0.sigma_um.", axis), learned_blur_px * tiles[0].pixel_um);

    const auto of = [&](Lineage lineage) {
        return std::count_if(nuclei.begin(), nuclei.end(),
                             [&](const SeenNucleus& n) { return n.lineage == lineage; });
    };
    report.lines.push_back(concat(
        "Found ", count, " phenotypes among ", nuclei.size(),
        " whole nuclei: ", of(Lineage::epithelial), " epithelial, ", of(Lineage::inflammatory),
        " inflammatory, ", of(Lineage::spindle), " spindle-shaped and ",
        of(Lineage::other) + of(Lineage::unknown), " of other or no type."));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
