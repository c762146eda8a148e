#pragma once

#include <deque>
#include <vector>

#include <fauxscope/specimen/colon/layout.hpp>
#include <fauxscope/specimen/colon/phenotypes.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

/// The mucin of a goblet cell: an oval, flattened where it meets others.
struct Vacuole {
    Oval oval;
    Territory territory{};
    Outline outline{};
    float clearness = 1;
    Bounds bounds{};
};

/// A gland, a sheet of tumour, a patch of necrosis or a vessel.
struct Structure {
    Form form = Form::gland;
    Oval oval{};
    Bounds bounds{};  ///< Holds all that is inside it.
    Bounds reach{};   ///< Holds what it does to the stroma, too.
    /// The depth inside its outline, then inside its lumen, in µm.
    PairGrid depths{};
    std::uint32_t key = 0;
    float height_um = 0;  ///< Of its wall.
    float cleft_um = 0;
    float blebs_um = 0;     ///< How far the tips of its cells bulge into the lumen.
    bool necrotic = false;  ///< Its lumen holds dead cells.
    std::vector<Vacuole> vacuoles{};
    std::vector<Oval> red_cells{};

    bool epithelial() const { return form == Form::gland || form == Form::sheet; }

    /// The depths with the roughness that the grid is too coarse for. `at` is along one row.
    FAUXSCOPE_INLINE Pair rough_depths(const Places& at) const {
        const Pair smooth = depths.along_row(at);
        const Floats near = simd::min(simd::abs(smooth.first), simd::abs(smooth.second));
        if (!simd::any(near < 3.2f)) return smooth;
        const Floats rough = simd::clamp(grain(key, at, 6.5f), -2.5f, 2.5f);
        const Floats blebs = simd::max(rough - 0.5f, Floats{}),
                     fade = simd::max(1.0f - near * (1 / 3.19f), Floats{});
        return {smooth.first + rough * fade * 0.35f,
                smooth.second - (rough * 0.3f + blebs * blebs * blebs_um) * fade};
    }
    /// The width of the gap between it and the stroma; there is none where this is below 0.
    FAUXSCOPE_LAZY Floats cleft_at(const Places& at) const {
        return simd::min(grain(key + 1, at, 2.2f * oval.b) + 0.5f, simd::splat(2.2f)) * cleft_um;
    }
};

struct Cell {
    Kind kind = Kind::epithelial;
    Oval nucleus{}, body{};
    Outline outline{};
    std::uint32_t key = 0;
    std::int32_t phenotype = 0;  ///< Into `Section::phenotypes`.
    /// Into `Section::structures`, `Section::territories` and the structure's vacuoles, or -1.
    std::int32_t structure = -1, territory = -1, vacuole = -1;
    float marker = 0;
    float wrinkles_um = 0;  ///< At most 0.25.
    bool grazed = false;    ///< Only a faint cap of its nucleus is in the section.

    FAUXSCOPE_LAZY Bounds nucleus_bounds() const {
        return widened(nucleus.bounds(outline.greatest_radius()), 2 * wrinkles_um);
    }
    /// Holds its nucleus or its free body, and a margin.
    Stencil stencil(const Oval& part, float margin_um) const {
        return {part, outline.greatest_radius(), margin_um};
    }
    /// The depth inside its nucleus, given the nucleus's `lumps` at the same places.
    FAUXSCOPE_INLINE Floats nucleus_depth(const Floats& smooth_um, const Floats& lumps) const {
        return smooth_um + simd::clamp(lumps, -2, 2) * wrinkles_um;
    }
    FAUXSCOPE_INLINE Floats lumps(const Places& local) const { return grain(key + 2, local, 3.8f); }
};

/// How far `wobbled` moves a place at most.
inline constexpr float wobble_um = 1.0f;

/// Places shifted by the section's mottle, which bends the straight borders between cells.
FAUXSCOPE_INLINE Places wobbled(const Places& at, const Pair& mottle) {
    const auto [fine, coarse] = mottle;
    constexpr float most = 0.7f * wobble_um;
    return {at.y + simd::clamp(coarse * 0.3f + fine * 0.16f, -most, most),
            at.x + simd::clamp(coarse * 0.3f - fine * 0.16f, -most, most)};
}

/// All that is in one section of tissue.
struct Section {
    ColonRecipe recipe;
    Bounds window{};  ///< The image with a margin, in which there are cells.
    std::uint32_t key = 0;
    std::vector<Structure> structures{};
    BoundsIndex structure_index{};  ///< By their reach.
    /// The direction of fibres, as the cosine and sine of twice its angle.
    PairGrid flow{};
    std::vector<Phenotype> phenotypes{};
    // Deques, which grow without a copy of millions.
    std::deque<Cell> cells{};
    std::deque<Territory> territories{};
    BoundsIndex cell_index{};
    std::vector<Swatch> lumen_swatches{};
    Swatch stroma_swatch{}, cytoplasm_swatch{};

    const GradeParams& grade() const { return recipe.of_grade(recipe.tissue.grade); }

    /// The noise that all tissue shares, on lattices of 3.4 and 8 µm.
    [[gnu::noinline]] Pair mottle(const Places& at) const {
        return {streaks(key + 1, at.y, at.x, 3.4f, 3.4f), streaks(key + 2, at.y, at.x, 8, 8)};
    }
    /// From 0 in loose, inflamed stroma to 1 in dense collagen.
    Floats fibrosis(const Places& at) const {
        const auto mean = static_cast<float>(grade().desmoplasia);
        const auto spread = static_cast<float>(recipe.stroma.patchiness) * (0.15f + 0.35f * mean);
        return simd::clamp(mean + streaks(key, at.y, at.x, 150, 150) * spread, 0, 1);
    }
    Point flow_at(const Point& at) const {
        const auto [cos, sin] = flow(at);
        const Point twice = Point{sin, cos}.unit();
        return twice.x > -0.999f ? (twice + Point{0, 1}).unit() : Point{1, 0};
    }
    /// Whether `at` is in stroma, `margin_um` or more from any structure and from its cleft.
    FAUXSCOPE_LAZY bool in_stroma(const Point& at, float margin_um) const {
        return !structure_index.any_meeting(at.around(0, 0), [&](Index i) {
            const Structure& structure = structures[i];
            const float outside = -structure.depths(at)[0] - margin_um;
            return outside < 0 || (outside < 2.2f * structure.cleft_um &&
                                   outside < structure.cleft_at(Places::all(at))[0]);
        });
    }

    FAUXSCOPE_LAZY Bounds bounds_of(const Cell& cell) const {
        const Bounds body = cell.territory >= 0 ? territories[cell.territory].bounds()
                                                : cell.body.bounds(cell.outline.greatest_radius());
        const Bounds both = joined(widened(body, wobble_um), cell.nucleus_bounds());
        if (cell.vacuole < 0) return both;
        return joined(both, structures[cell.structure].vacuoles[cell.vacuole].bounds);
    }
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
