#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/ext/learned_file.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A data set as a person asks for it: the text of the options of `fauxscope simulate`. They apply
/// in this order, and the empty ones not at all.
struct DatasetRequest {
    std::string preset{}, learned{};  ///< At most one of them.
    std::string config{};
    std::vector<std::string> settings{};  ///< Each `KEY=VALUE`.
    std::string shape{}, seed{}, count{};
    std::vector<std::string> write{};
    /// The files of the model `scene` and their voxel size. They apply just before `settings`.
    std::string labels{}, density{}, spacing_um{};
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Takes `ZxYxX`, or `YxX` for one plane.
inline void set_shape(const Settings& settings, std::string_view shape) {
    const std::size_t axes = split(shape, "xX,").size();
    if (axes != 2 && axes != 3)
        throw ParameterError(concat("The shape is '", shape, "', but it must be ZxYxX or YxX, ",
                                    "such as 64x256x256."));
    settings.set_text("image.shape", concat(axes == 2 ? "1x" : "", shape));
}

/// Reads the learned file and the config, and adds to `notes` what the user should know. Call
/// `load_assets` on the result.
inline Dataset resolve(const DatasetRequest& request, const Model& model,
                       std::vector<std::string>& notes) {
    if (!request.preset.empty() && !request.learned.empty())
        throw ParameterError("A learned file takes the place of a preset. Give one, not both.");
    Dataset dataset{request.learned.empty() ? model.preset(request.preset)
                                            : read_learned(request.learned, model)};
    if (!request.config.empty()) {
        const Config config = read_config(request.config);
        const bool was_learned = !dataset.recipe.common().learned.path.empty();
        apply_config(config, dataset);
        if (was_learned && dataset.recipe.common().learned.path.empty())
            notes.push_back(concat(config.name, " sets learned to null, so the shapes in ",
                                   request.learned, " are not used."));
        if (!config.fauxscope_version.empty() && config.fauxscope_version != version)
            notes.push_back(concat(config.name, " was written by fauxscope ",
                                   config.fauxscope_version, ". This is ", version,
                                   ", whose images may differ."));
    }
    const Settings settings = dataset.recipe.settings();
    if (!(request.labels + request.density + request.spacing_um).empty() && model.name != "scene")
        throw ParameterError(
            "--labels, --density and --spacing-um go with the model scene. To make new images like "
            "your own, use learn.");
    if (!request.labels.empty()) settings.set("specimen.labels", request.labels);
    if (!request.density.empty()) settings.set("specimen.density", request.density);
    if (!request.spacing_um.empty()) settings.set_text("specimen.voxel_um", request.spacing_um);
    for (const std::string& assignment : request.settings) settings.apply(assignment);
    if (!request.shape.empty()) set_shape(settings, request.shape);
    if (!request.seed.empty()) dataset.seed = {parse_whole(request.seed, "--seed")};
    if (!request.count.empty())
        dataset.count = parse_whole(request.count, "--count", 1, limits::samples);
    if (!request.write.empty()) dataset.outputs = parse_outputs(join(request.write), "--write");
    return dataset;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
