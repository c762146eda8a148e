#include "state/snippets.hpp"

#include <algorithm>

#include "engine/wire.hpp"

namespace fauxscope::explorer {
namespace {

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.,/=+";
    if (text.find_first_not_of(plain) == std::string_view::npos) return std::string(text);
    return concat("'", join(split(text, "'"), R"('\'')"), "'");
}

/// JSON's escapes are also those of C++ and JavaScript.
std::string literal(std::string_view text) {
    return engine::Json(text).dump(-1, ' ', false, engine::Json::error_handler_t::replace);
}

}  // namespace

std::vector<std::string> files_named(const engine::Description& description) {
    std::vector<std::string> files;
    const auto add = [&](const std::string& path) {
        if (!path.empty() && std::count(files.begin(), files.end(), path) == 0)
            files.push_back(path);
    };
    add(description.spec.learned);
    for (const engine::ParameterInfo& parameter : description.parameters)
        if (parameter.kind == Parameter::Kind::asset) add(to_text(parameter.value));
    return files;
}

std::string command_line(const engine::Description& description) {
    const engine::Spec& spec = description.spec;
    std::string line = concat("fauxscope simulate ", spec.model,
                              spec.learned.empty() ? " --preset " + spec.preset
                                                   : " --learned " + shell_word(spec.learned));
    for (const std::string& setting : spec.settings) line += " --set " + shell_word(setting);
    return concat(line, " --seed ", spec.seed, " --out out");
}

std::string cpp_code(const engine::Description& description) {
    const engine::Spec& spec = description.spec;
    const bool reads = !files_named(description).empty();
    const std::string& type = description.cpp_type;
    std::string code = reads ? "#include <fauxscope/ext/assets.hpp>\n" : "";
    code += "#include <fauxscope/fauxscope.hpp>\n\nint main() {\n    auto recipe = fauxscope::";
    code += spec.learned.empty() ? concat("preset<", type, ">(", literal(spec.preset), ");\n")
                                 : concat("read_learned(", literal(spec.learned),
                                          ", fauxscope::model_of<", type, ">());\n");
    if (reads || !spec.settings.empty())
        code += concat("    const fauxscope::Settings settings",
                       spec.learned.empty() ? "(recipe);\n" : " = recipe.settings();\n");
    for (const std::string& setting : spec.settings)
        code += concat("    settings.apply(", literal(setting), ");\n");
    if (reads) code += "    fauxscope::load_assets(settings);\n";
    const std::string seed =
        concat("fauxscope::Seed{", spec.seed, spec.seed.size() > 18 ? "u}" : "}");
    return concat(code, "    const auto sample = fauxscope::simulate(",
                  spec.learned.empty() ? "recipe, " + seed : concat("recipe.prepare(", seed, ")"),
                  ");\n    fauxscope::write_tiff(\"image.tif\", sample.image);\n}\n");
}

std::string javascript_code(const engine::Description& description) {
    const engine::Spec& spec = description.spec;
    const std::vector<std::string> files = files_named(description);
    std::string code = files.empty() ? "" : "import { readFileSync } from \"node:fs\";\n";
    code += concat("import { load } from \"fauxscope\";\n\nconst scope = await load();\n",
                   "const sample = scope.simulate({\n  model: ", literal(spec.model), ",\n  ",
                   spec.learned.empty() ? "preset: " + literal(spec.preset)
                                        : "learned: " + literal(spec.learned),
                   ",\n  seed: ", spec.seed, spec.seed.size() > 15 ? "n" : "", ",\n");
    if (!spec.settings.empty()) code += "  set: {\n";
    for (const std::string& setting : spec.settings) {
        const std::string key = setting.substr(0, setting.find('='));
        const std::string value = setting.substr(key.size() + 1);
        const auto number = parse_number(value);
        const bool bare = (number && std::isfinite(*number) && concat(*number) == value) ||
                          value == "true" || value == "false";
        code += concat("    ", literal(key), ": ", bare ? value : literal(value), ",\n");
    }
    if (!spec.settings.empty()) code += "  },\n";
    if (!files.empty()) code += "  files: {\n";
    for (const std::string& file : files)
        code += concat("    ", literal(file), ": readFileSync(", literal(file), "),\n");
    return concat(code, files.empty() ? "" : "  },\n", "});\n");
}

}  // namespace fauxscope::explorer
