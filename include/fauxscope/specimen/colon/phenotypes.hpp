#pragma once

#include <array>
#include <vector>

#include <fauxscope/specimen/colon/fields.hpp>
#include <fauxscope/specimen/colon/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon {

enum class Kind {
    epithelial,
    goblet,
    tumour,
    fibroblast,
    endothelial,
    lymphocyte,
    plasma,
    eosinophil
};
inline Names names_of(Kind) {
    return {"epithelial",  "goblet",     "tumour", "fibroblast",
            "endothelial", "lymphocyte", "plasma", "eosinophil"};
}
inline bool is_epithelial(Kind kind) { return kind <= Kind::tumour; }

/// The types of nuclei that labels tell apart, numbered as in CoNSeP.
enum class Lineage { unknown, other, inflammatory, epithelial, spindle };

inline Lineage lineage_of(Kind kind) {
    if (is_epithelial(kind)) return Lineage::epithelial;
    return kind <= Kind::endothelial ? Lineage::spindle : Lineage::inflammatory;
}

/// How a procedural nucleus holds its haematoxylin.
struct Chromatin {
    float level = 1;     ///< Between the clumps.
    float rim = 0.5;     ///< Added under the envelope.
    float clumps = 0.5;  ///< Added in a clump.
    float clump_um = 1.4;
    float nucleoli = 0;  ///< Mean number.
    float eosin = 0.5;
    float openness = 0.1f;  ///< The higher, the rarer the clumps.
};

/// A family of nuclei that look alike.
struct Phenotype {
    Index number = 0;  ///< What the object table calls it.
    Lineage lineage = Lineage::unknown;
    double frequency = 1;  ///< Relative to the others that a cell may have.
    double length_um = 7, length_sd_um = 1, ratio = 0.7, ratio_sd = 0.1;
    float level_sd = 0.2f;  ///< Of the log of a nucleus's darkness.
    Chromatin chromatin{};
    bool plasma = false;  ///< A procedural one that plasma cells have, and they alone.
    /// A learned one's stains are `swatch` plus `profile`, which goes by depth below the outline.
    Swatch swatch{};
    static constexpr int profile_knots = 6;
    static constexpr float profile_step_um = 0.35f;
    std::array<std::array<float, profile_knots>, 2> profile{};
};

/// The columns of the array `phenotypes` in a learned file. It has a row for each phenotype and
/// lineage in each source image. The grade is -1 if it is not known.
enum PhenotypeColumn {
    number_column,
    lineage_column,
    grade_column,
    source_column,
    count_column,
    length_column,
    length_sd_column,
    ratio_column,
    ratio_sd_column,
    level_sd_column,
    profile_column,
    phenotype_columns = profile_column + 2 * Phenotype::profile_knots
};

FAUXSCOPE_LAZY std::vector<Phenotype> procedural_phenotypes(const ColonRecipe& recipe) {
    const EpitheliumParams& cells = recipe.of_grade(recipe.tissue.grade).epithelium;
    const double open = recipe.cells.vesicular;
    const float nucleoli = recipe.tissue.grade == 0 ? 0.8f : 1.4f;
    std::vector<Phenotype> all;
    const auto add = [&](Lineage lineage, double frequency, double length_um, double spread,
                         double ratio, const Chromatin& chromatin) {
        all.push_back({std::ssize(all), lineage, frequency, length_um, length_um * spread,
                       std::min(ratio, 0.9), lineage == Lineage::inflammatory ? 0.09 : 0.18 * ratio,
                       0.13f, chromatin});
    };
    using enum Lineage;
    const double length = cells.nucleus_length_um, ratio = cells.nucleus_width_um / length;
    const double spread = cells.nucleus_spread;
    add(epithelial, 0.7 * open, length * 1.05, spread, ratio * 1.12,
        {0.3f, 0.8f, 0.75f, 1.4f, nucleoli, 0.5f, 0.75f});
    add(epithelial, 0.1 + 1.4 * open * (1 - open), length, spread, ratio,
        {0.62f, 0.5f, 0.6f, 1.2f, nucleoli, 0.7f, 0.35f});
    add(epithelial, 0.7 * (1 - open) * (1 - open), length * 0.97, spread, ratio * 0.88,
        {0.85f, 0.25f, 0.5f, 1.3f, 0.4f, 0.9f});
    add(epithelial, 0.02, 5, 0.2, 0.75, {1.6f, 0.1f, 0.4f, 1.8f, 0, 0.8f});
    add(spindle, 0.6, 7.2, 0.4, 0.33, {0.7f, 0.3f, 0.45f, 1.5f, 0, 0.7f});
    add(spindle, 0.4, 7, 0.3, 0.5, {0.32f, 0.55f, 0.4f, 1.3f, 0.8f, 0.4f});
    add(inflammatory, 0.6, 4.6, 0.16, 0.8, {1.0f, 0.25f, 0.6f, 1.6f, 0, 0.75f});
    add(inflammatory, 0.4, 5, 0.2, 0.72, {0.5f, 0.5f, 0.75f, 1.5f, 0.3f, 0.6f});
    add(inflammatory, 1, 5.1, 0.12, 0.85, {0.45f, 0.5f, 1.0f, 1.7f, 0.6f, 0.5f});
    all.back().plasma = true;
    return all;
}

/// Those seen at `grade`, or all if it was not seen. The nuclei of one section are alike, so the
/// frequencies are mostly those of one source image; `pick`, from 0 to 1, says which.
FAUXSCOPE_LAZY std::vector<Phenotype> learned_phenotypes(const Asset& learned, Index grade,
                                                         double pick) {
    const Image<float>& image = learned.image("phenotypes");
    const View<const float> table = image.view();
    const auto wild = [](float value) { return !(std::abs(value) < 1e7f); };
    if (table.shape().x != phenotype_columns || table.size() == 0 ||
        std::any_of(image.values().begin(), image.values().end(), wild))
        throw FileError(concat("The phenotypes in the learned file ", learned.path,
                               " are damaged. Run learn again."));
    bool seen = false;
    for (Index i = 0; i < table.shape().y; ++i) seen |= table(0, i, grade_column) == grade;
    std::vector<Index> rows;
    for (Index i = 0; i < table.shape().y; ++i)
        if (!seen || table(0, i, grade_column) == grade) rows.push_back(i);
    const float source = table(0, rows[static_cast<Index>(pick * std::ssize(rows))], source_column);
    std::vector<Phenotype> all;
    for (const Index i : rows) {
        const std::span<const float> row = table.row(0, i);
        Phenotype& next = all.emplace_back(
            Phenotype{static_cast<Index>(row[number_column]),
                      static_cast<Lineage>(std::clamp(static_cast<int>(row[lineage_column]), 0, 4)),
                      row[count_column] * (row[source_column] == source ? 1 : 0.02),
                      row[length_column], row[length_sd_column], row[ratio_column],
                      row[ratio_sd_column], std::clamp(row[level_sd_column], 0.0f, 1.0f)});
        // Rows of one phenotype follow each other, and checking a swatch takes time.
        const bool again = all.size() > 1 && all[all.size() - 2].number == next.number;
        next.swatch =
            again ? all[all.size() - 2].swatch : Swatch(learned, concat("chromatin/", next.number));
        for (int stain = 0; stain < 2; ++stain)
            std::copy_n(&row[profile_column + stain * Phenotype::profile_knots],
                        Phenotype::profile_knots, next.profile[stain].begin());
    }
    return all;
}

/// Draws a phenotype for each kind of cell, by the frequencies of its lineage. If there are none
/// of that lineage, any will do.
template <class = void>
class PhenotypePicker {
public:
    explicit PhenotypePicker(const std::vector<Phenotype>& phenotypes) {
        for (std::size_t k = 0; k < sums_.size(); ++k) {
            const auto kind = static_cast<Kind>(k);
            for (const bool any : {false, true}) {
                double sum = 0;
                sums_[k].clear();
                for (const Phenotype& type : phenotypes) {
                    const bool fits = type.lineage == lineage_of(kind) &&
                                      (type.swatch || type.plasma == (kind == Kind::plasma));
                    sum += fits || any ? std::max(0.0, type.frequency) : 0;
                    sums_[k].push_back(sum);
                }
                if (sum > 0) break;
            }
        }
    }

    std::int32_t operator()(Kind kind, Rng& rng) const {
        const std::vector<double>& sums = sums_[static_cast<int>(kind)];
        const auto found =
            std::upper_bound(sums.begin(), sums.end() - 1, rng.uniform(0, sums.back()));
        return static_cast<std::int32_t>(found - sums.begin());
    }

private:
    std::array<std::vector<double>, 8> sums_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA::colon
FAUXSCOPE_EXACT_END
