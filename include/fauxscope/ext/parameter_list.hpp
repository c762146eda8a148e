#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/ext/recipe_json.hpp>

namespace fauxscope::detail {

inline Json parameter_json(const Settings& settings, const Parameter& parameter) {
    constexpr std::array kinds{"real", "integer", "flag",  "choice",
                               "text", "asset",   "group", "count"};
    const Field& field = parameter.field;
    Json json{{"key", parameter.key},
              {"kind", kinds.at(static_cast<std::size_t>(parameter.kind))},
              {"value", json_of(setting_of(settings, parameter))},
              {"unit", field.unit}};
    if (parameter.is_number() || parameter.kind == Parameter::Kind::count)
        json["range"] = {json_of(field.range.low), json_of(field.range.high)};
    if (parameter.kind == Parameter::Kind::choice) json["choices"] = parameter.choices;
    json["help"] = field.help;
    json["primary"] = field.rank == Rank::primary;
    return json;
}

inline std::string parameter_list_json(const char* kind, std::string_view name,
                                       const Settings& settings) {
    Json list = Json::array();
    for (const Parameter& parameter : settings.parameters())
        if (parameter.kind != Parameter::Kind::group)
            list.push_back(parameter_json(settings, parameter));
    return json_text({{kind, name}, {"parameters", list}});
}

/// `text` in indented lines that fit a terminal.
inline std::string indented_lines(std::string_view text) {
    std::string lines, line = "     ";
    for (const std::string_view word : split(text, " ")) {
        if (line.size() + word.size() >= 80) lines += std::exchange(line, "     ") + "\n";
        line += concat(" ", word);
    }
    return lines + line + "\n";
}

}  // namespace fauxscope::detail

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// What `fauxscope params --json` prints: the model, and every key that can be set.
inline std::string parameters_json(AnyRecipe recipe) {
    return detail::parameter_list_json("model", recipe.model(), recipe.settings());
}

/// What `fauxscope params` prints. The z, y and x of a quantity share one entry.
inline std::string parameters_text(const Settings& settings) {
    const std::vector<Parameter> all = settings.parameters();
    const auto value = [&](std::size_t i) { return to_text(setting_of(settings, all[i])); };
    std::string text = "Change any of these with --set KEY=VALUE. A * marks those to try first.\n";
    for (std::size_t i = 0; i < all.size(); ++i) {
        const Parameter& parameter = all[i];
        const Field& field = parameter.field;
        std::string entry;
        if (parameter.kind != Parameter::Kind::group) {
            entry = concat(value(i), "  (", accepted_values(parameter), ")");
        } else if (i + 3 < all.size() && all[i + 3].key == parameter.key + ".x" &&
                   all[i + 1].key == parameter.key + ".z") {
            entry = concat(value(i + 1), ",", value(i + 2), ",", value(i + 3), "  (z,y,x, each ",
                           accepted_values(all[i + 1]), ")");
            i += 3;
        } else {
            if (!field.help.empty()) text += concat("\n", parameter.key, ": ", field.help, "\n");
            continue;
        }
        text += concat(field.rank == Rank::primary ? "* " : "  ", parameter.key, "=", entry, "\n",
                       detail::indented_lines(field.help));
    }
    return text;
}

inline std::string parameters_text(AnyRecipe recipe) { return parameters_text(recipe.settings()); }

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
