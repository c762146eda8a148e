#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/pipeline/model.hpp>
#include <fauxscope/specimen/spots/settle.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// `key` counts only while `choice` is `needed`, in `model` or, if that is empty, in all.
struct SettingNeed {
    std::string_view model, key, choice, needed;
};

inline constexpr SettingNeed setting_needs[] = {
    {"", "microscope.pinhole_au", "microscope.modality", "confocal"},
    {"", "microscope.sheet_um", "microscope.modality", "light_sheet"},
    {"", "microscope.evanescent_um", "microscope.modality", "tirf"},
    {"spheroid", "placement.overlap", "placement.method", "random"},
    {"spheroid", "placement.attempts", "placement.method", "random"},
    {"spheroid", "placement.fill", "placement.method", "packed"},
    {"spheroid", "placement.flattening", "placement.method", "packed"}};

inline bool only_diffraction_shows(std::string_view key, Modality modality) {
    if (key == "microscope.specimen_index" || key == "microscope.depth_um")
        return modality != Modality::tirf;
    return key.starts_with("microscope.coverslip_") || key == "objective.design_index" ||
           key == "objective.working_distance_um";
}

/// The end of the sentence "`key` has no effect", or nothing if it may have one.
inline std::string why_idle(const std::string& key, AnyRecipe& recipe) {
    const auto value = [&](std::string_view of) { return to_text(recipe.settings().get(of)); };
    for (const SettingNeed& need : setting_needs)
        if (key == need.key && (need.model.empty() || need.model == recipe.model()) &&
            value(need.choice) != need.needed)
            return concat("while ", need.choice, " is ", value(need.choice));
    const Recipe& common = recipe.common();
    if (recipe.model() == SpotsRecipe::model &&
        overruled_by_noise_model(key, value("noise.model"), common.channels))
        return concat("while noise.model is ", value("noise.model"));
    if (only_diffraction_shows(key, common.microscope.modality) && !any_diffracts(common.psfs))
        return "without a diffraction PSF. Set psfs.0.model to gibson_lanni or richards_wolf";
    return {};
}

/// Presets blend and widen their PSFs, which someone who brings a PSF seldom expects.
inline void note_preset_blur(const std::vector<std::string>& keys, const Recipe& recipe,
                             std::vector<std::string>& notes) {
    const auto given = [&](std::string_view start) {
        return std::any_of(keys.begin(), keys.end(),
                           [&](const std::string& key) { return key.starts_with(start); });
    };
    if (!given("psfs.0.file") && !(given("psfs.0.model") && recipe.psfs[0].diffracts())) return;
    if (recipe.psfs.size() > 1 && !given("psfs.count") && !given("psfs.1."))
        notes.push_back(concat("psfs.0 is the first of ", recipe.psfs.size(),
                               " PSFs that are blended over depth. Set psfs.count=1 to use it ",
                               "throughout."));
    if (!given("psfs.0.file") && recipe.psfs[0].sigma_um != Vec3{} && !given("psfs.0.sigma_um"))
        notes.emplace_back(
            "psfs.0 is widened by a Gaussian. Set psfs.0.sigma_um=0 to use it as it is.");
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Notes each of `assignments`, the `KEY=VALUE`s that `recipe` has taken, whose effect other
/// settings remove or change.
inline void note_idle_settings(const std::vector<std::string>& assignments, AnyRecipe& recipe,
                               std::vector<std::string>& notes) {
    std::vector<std::string> keys;
    for (const std::string& assignment : assignments) {
        const std::string& key = keys.emplace_back(lower_case(trimmed(split(assignment, "=")[0])));
        if (const std::string why = detail::why_idle(key, recipe); !why.empty())
            notes.push_back(concat(key, " has no effect ", why, "."));
    }
    detail::note_preset_blur(keys, recipe.common(), notes);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
