#include <fauxscope/ext/parameter_list.hpp>

#include "support/refusal.hpp"
#include "support/toy_recipe.hpp"

namespace fauxscope::parameter_list_test {

TEST_CASE("the list of parameters gives each declaration, and keys that can be set") {
    AnyRecipe recipe = toy::ToyRecipe{};
    recipe.settings().apply("blocks=2..5");
    const auto list = nlohmann::json::parse(parameters_json(recipe))["parameters"];
    CHECK(list[0] == nlohmann::json::parse(R"({"key": "blocks", "kind": "integer", "value": "2..5",
        "unit": "", "range": [0, 9], "help": "How many.", "primary": true})"));
    for (const auto& item : list) {
        const std::string key = item["key"];
        CHECK(item.contains("choices") == (item["kind"] == "choice"));
        CHECK(recipe.settings().find(key).field.help == item["help"].get<std::string>());
    }
    check_mentions(parameters_text(recipe),
                   {"* blocks=2..5  (a whole number from 0 to 9)\n      How many.\n",
                    "  image.voxel_um=1,0.5,0.5  (z,y,x, each a number from 0.001 to 100 µm)\n"});
}

}  // namespace fauxscope::parameter_list_test
