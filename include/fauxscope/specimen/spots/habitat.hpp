#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include <fauxscope/math/random_scalar.hpp>
#include <fauxscope/optics/psf.hpp>
#include <fauxscope/specimen/spots/settle.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Where spots may be, and whose they are there.
struct Habitat {
    Lattice pixels;
    Box box;  ///< The image, and a margin from which light reaches it.
    bool flat = false;
    /// The cell of each voxel of `box`, or of each column. Past them the nearest counts.
    Volume<Label> cells{};
    /// For a voxel of `cells` and a depth, the density of spots, from 0 to 1. If there is no such
    /// function, spots are free and evenly spread.
    std::function<float(const Index3& voxel, double z_um)> density{};
    /// Whether a point in a cell's column lies above or below the cell; may be empty.
    std::function<bool(const Index3& voxel, double z_um)> clear_of_cell{};
    bool drifts = false;         ///< Whether the cells move with the stage.
    std::vector<Index> homes{};  ///< The voxels of `cells` that are not 0, if spots keep to them.
    std::map<Label, Vec3> centres_um{};  ///< Of each cell, if runs lead outward.

    FAUXSCOPE_LAZY Bounds bounds_um() const {
        return pixels.bounds_um(box).grown(pixels.step_um * 0.5);
    }
    Index3 voxel_at(const Vec3& at_um) const {
        Vec3 at = at_um / pixels.step_um - box.begin.as<double>() + Vec3::all(0.5);
        for (int axis = 0; axis < 3; ++axis)
            at[axis] = std::clamp(at[axis], 0.0, cells.shape()[axis] - 0.5);
        return at.as<Index>();
    }
    Label cell_at(const Vec3& at_um) const {
        if (cells.size() == 0) return 0;
        const Index3 voxel = voxel_at(at_um);
        return clear_of_cell && clear_of_cell(voxel, at_um.z) ? 0 : cells[voxel];
    }
    /// Whether a spot of `cell` may be there. Only for spots that are not free.
    FAUXSCOPE_LAZY bool allows(const Vec3& at_um, Label cell) const {
        return bounds_um().meets({at_um, at_um}) && cell_at(at_um) == cell &&
               density(voxel_at(at_um), at_um.z) > 0;
    }
};

/// A typical spot's σ along its heading, with the PSF's if it has that.
FAUXSCOPE_LAZY Vec3 typical_spot_sigma_um(const SpotsRecipe& recipe) {
    const SpotParams& spots = recipe.spots;
    const double own = spots.sigma_um * spots.elongation;
    Vec3 square{spots.axial_sigma_um > 0 ? spots.axial_sigma_um : spots.sigma_um, own, own};
    square = square * square;
    if (spots.shape == SpotShape::psf) {
        const PsfParams& psf = recipe.psfs.back();
        const Vec3 lens =
            psf.model == PsfModel::gaussian && !psf.file
                ? Vec3{}
                : widefield_sigma_um(recipe.objective, recipe.channels[0].emission_um);
        square = square + lens * lens + psf.sigma_um * psf.sigma_um;
    }
    return {std::sqrt(square.z), std::sqrt(square.y), std::sqrt(square.x)};
}

/// Room for free spots. An open border gets a margin of up to the image's own size.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Habitat open_habitat(const SpotsRecipe& recipe) {
    const ImageParams& image = recipe.image;
    Habitat habitat{image.lattice(), {{}, image.shape}, image.shape.z == 1};
    if (recipe.spots.border == SpotBorder::closed) return habitat;
    const double tail = 3 * recipe.spots.tail_um;
    const Vec3 reach_um =
        typical_spot_sigma_um(recipe) * (4 * math::exp(recipe.spots.size_spread)) +
        Vec3{0, tail, tail};
    Vec3 margin;
    for (int axis = habitat.flat ? 1 : 0; axis < 3; ++axis)
        margin[axis] =
            std::min<double>(reach_um[axis] / image.voxel_um[axis] + 2, image.shape[axis]);
    habitat.box = habitat.box.grown(margin.as<Index>());
    return habitat;
}

/// Lists the voxels where spots are born and, if `centred`, finds each cell's centroid.
FAUXSCOPE_LAZY void survey(Habitat& habitat, bool centred) {
    const Volume<Label>& cells = habitat.cells;
    for (Index i = 0; habitat.density && i < cells.size(); ++i)
        if (cells.values()[i] != 0) habitat.homes.push_back(i);
    if (!centred) return;
    std::map<Label, Vec3> masses;
    for_each_voxel(cells.box(), [&](const Index3& p) {
        if (cells[p] == 0) return;
        Vec3& moment = habitat.centres_um[cells[p]];
        moment = moment + habitat.pixels.position_um(p + habitat.box.begin);
        masses[cells[p]].x += 1;
    });
    for (auto& [cell, centre] : habitat.centres_um) centre = centre * (1 / masses[cell].x);
}

/// Spots keep to the user's mask, which ends at the image's border.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Habitat masked_habitat(const SpotsRecipe& recipe) {
    const Image<float>& mask = recipe.background.mask.image();
    const std::string name = asset_name(recipe.background.mask, "background.mask");
    const Index3& shape = recipe.image.shape;
    if (mask.info().frames > 1 ||
        (mask.shape() != shape && mask.shape() != Index3{1, shape.y, shape.x}))
        throw InputError(concat("The mask ", name, " has ", mask.info().frames, " frame(s) of ",
                                mask.shape(), ", but it needs one of the image's shape, ", shape,
                                ", or one plane of that."));
    Habitat habitat{recipe.image.lattice(), {{}, shape}, shape.z == 1, Volume<Label>(mask.shape())};
    for (Index c = 0; c < mask.info().channels; ++c)
        for_each_voxel(habitat.cells.box(), [&](const Index3& p) {
            const float value = mask.view(0, c)[p];
            if (value > 0)
                habitat.cells[p] = std::max(habitat.cells[p],
                                            static_cast<Label>(std::ceil(std::min(value, 4e9f))));
        });
    const auto cells = habitat.cells.values();
    if (*std::max_element(cells.begin(), cells.end()) == 0)
        throw FileError(
            concat("The mask ", name, " has no value above 0, so no spot can lie on it."));
    habitat.density = [](const Index3&, double) { return 1.0f; };
    return habitat;
}

/// One try at a place for a new spot.
FAUXSCOPE_LAZY std::optional<Vec3> birthplace(const Habitat& habitat, Rng& rng) {
    const Vec3 share{habitat.flat ? 0.5 : rng.uniform(), rng.uniform(), rng.uniform()};
    Box room = habitat.box;
    const Index3& shape = habitat.cells.shape();
    if (habitat.density) {
        if (habitat.homes.empty()) return {};
        const Index i = habitat.homes[rng.below(std::ssize(habitat.homes))];
        const Index3 home =
            room.begin + Index3{i / shape.x / shape.y, i / shape.x % shape.y, i % shape.x};
        room = {home, {shape.z == 1 ? room.end.z : home.z + 1, home.y + 1, home.x + 1}};
    }
    const Vec3 at_um =
        (room.begin.as<double>() - Vec3::all(0.5) + share * room.shape().as<double>()) *
        habitat.pixels.step_um;
    if (!habitat.density) return at_um;
    if (habitat.cell_at(at_um) == 0 ||
        !rng.chance(habitat.density(habitat.voxel_at(at_um), at_um.z)))
        return {};
    return at_um;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
