#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include <fauxscope/analysis/method.hpp>
#include <fauxscope/ext/parameter_list.hpp>
#include <fauxscope/ext/recipe_json.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// A file for `--config`, with every setting. `made_from`, if given, is kept as a note.
inline std::string method_json(Method method, const std::string& made_from = {}) {
    detail::Json json{{"format_version", recipe_format_version},
                      {"fauxscope_version", version},
                      {"method", method.name}};
    if (!made_from.empty()) json["made_from"] = made_from;
    json["settings"] = detail::settings_json(method.settings());
    return detail::json_text(json);
}

/// What `fauxscope params METHOD --json` prints.
inline std::string parameters_json(Method method) {
    return detail::parameter_list_json("method", method.name, method.settings());
}

/// Sets what the config gives, or throws `ParameterError` and changes nothing.
inline void apply_config(Config config, Method& method) {
    Method changed = method;
    try {
        if (!config.model.empty() || config.seed || config.count || config.outputs)
            throw ParameterError(concat("this is a recipe for simulate. Give settings of ",
                                        method.name, ", as tune writes them."));
        const auto named = detail::take_scalar(config.settings, "method");
        if (named && lower_case(trimmed(*named)) != method.name)
            throw ParameterError(concat("it is for the method '", named->substr(0, 200), "', not ",
                                        method.name, ". Name that method instead."));
        detail::take_scalar(config.settings, "made_from");
        detail::ConfigApplier(config, changed.settings()).apply();
    } catch (const ParameterError& error) {
        throw ParameterError(concat(config.name, ": ", error.what()));
    }
    method = std::move(changed);
}

/// Throws `FileError` unless `path` can be written and is new, empty or a method's settings.
inline void check_method_path(const std::filesystem::path& path) {
    if (path.filename().empty())
        throw FileError(
            concat("'", path.string(), "' is not a file's name. Give one such as tuned.json."));
    const AtomicFile trial(path);
    if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return;
    const std::string refusal = concat(path.string(), " exists and was not written by tune, so it ",
                                       "was left as it is. Choose another name.");
    Config there;
    try {
        there = read_config(path);
    } catch (const InputError&) {
        throw FileError(refusal);
    }
    if (there.fauxscope_version.empty() || !there.settings.contains("method") ||
        there.settings.contains("made_from"))
        throw FileError(refusal);
}

/// The file appears whole or not at all.
inline void write_method(const std::filesystem::path& path, const Method& method) {
    check_method_path(path);
    write_file(path, method_json(method));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
