#include <fauxscope/ext/recipe_json.hpp>

#include "support/refusal.hpp"
#include "support/toy_recipe.hpp"

namespace fauxscope::recipe_json_test {

using toy::ToyRecipe;
using Strings = std::vector<std::string>;

Dataset configured(const std::string& text) {
    Dataset dataset{ToyRecipe{}};
    apply_config(parse_config(text, "my.json", "base"), dataset);
    return dataset;
}

Strings changes(const std::string& text) {
    return differences(configured(text).recipe, ToyRecipe{});
}

/// A recipe with every kind of parameter set at random.
AnyRecipe random_recipe(Index trial) {
    Rng rng(Stream(Seed{5}, "recipe", trial));
    AnyRecipe recipe = ToyRecipe{};
    const Settings settings = recipe.settings();
    for (std::size_t i = 0; i < settings.parameters().size(); ++i) {
        using enum Parameter::Kind;
        const Parameter parameter = settings.parameters()[i];
        if (parameter.kind == group || rng.below(3) == 0) continue;
        const auto [low, high] = parameter.field.range;
        const double number = rng.uniform(low, high);
        Value value = parameter.kind == real ? number : std::floor(number);
        if (parameter.kind == count) value = 1.0 + rng.below(3);
        if (parameter.kind == flag) value = rng.below(2) == 0;
        if (parameter.kind == choice)
            value = std::string(parameter.choices[rng.below(std::ssize(parameter.choices))]);
        if (parameter.kind == text || parameter.kind == asset) value = "/a \"b\"=1..2, µ\\";
        settings.set(parameter.key, value);
        if (parameter.is_number() && rng.below(4) == 0)
            settings.set_range(parameter.key, {std::get<double>(value), high});
    }
    return recipe;
}

void check_same(AnyRecipe a, AnyRecipe b) {
    CHECK(a.common().ranges == b.common().ranges);
    REQUIRE(a.settings().parameters().size() == b.settings().parameters().size());
    Strings unequal;
    for (const Parameter& parameter : a.settings().parameters())
        if (parameter.kind != Parameter::Kind::group &&
            !a.common().ranges.contains(parameter.key) &&
            value_of(parameter) != b.settings().get(parameter.key))
            unequal.push_back(parameter.key);
    CHECK(join(unequal).empty());
}

TEST_CASE("any recipe survives JSON, and its list of differences, exactly") {
    for (Index trial = 0; trial < 6; ++trial) {
        const AnyRecipe recipe = random_recipe(trial);
        AnyRecipe read = random_recipe(trial + 100), replayed = read;
        for (const std::string& assignment : differences(recipe, read))
            replayed.settings().apply(assignment);
        apply_config(parse_config(recipe_json(recipe), "r"), read);
        check_same(recipe, read);
        check_same(recipe, replayed);
        CHECK(differences(recipe, recipe).empty());
    }
}

TEST_CASE("a recipe is nested JSON whose seed survives a reader that has only doubles") {
    for (const std::uint64_t seed : {0ULL, (1ULL << 53) - 1, (1ULL << 53) + 1, ~0ULL}) {
        const std::string text = recipe_json(Dataset{ToyRecipe{}, Seed{seed}, 7, {.dyes = true}});
        auto json = nlohmann::json::parse(text);
        CHECK(json["format_version"] == 1);
        CHECK(json["model"] == "toy");
        CHECK(json["settings"]["channels"][0]["dye"] == "dna");
        CHECK(json["settings"]["image"]["shape"]["x"] == 40);
        if (json["seed"].is_number()) json["seed"] = json["seed"].get<double>();
        const Dataset read = configured(json.dump());
        CHECK(read.seed == Seed{seed});
        CHECK(read.count == 7);
        CHECK(output_names(read.outputs) == Strings{"dyes"});
    }
}

TEST_CASE("a partial config means the same in each of its spellings") {
    const Strings expected{"blocks=2..5",     "image.shape.z=4",  "image.shape.y=8",
                           "image.shape.x=9", "channels.count=2", "channels.1.dye=Actin"};
    for (const char* text : {
             R"({"settings": {"blocks": "2..5", "image": {"shape": {"z": 4, "y": 8, "x": 9}},
                 "channels": [{}, {"dye": "Actin"}]}})",
             R"({"channels.1.dye": "Actin", "channels.count": 2, "Blocks": "2 .. 5",
                 "IMAGE.shape": [4, 8, 9], "Model": "Toy"})",
             R"({"channels": {"1": {"dye": "Actin"}, "count": "2"}, "blocks": "2..5",
                 "settings": {"image.shape": "4x8x9"}})"})
        CHECK(join(changes(text)) == join(expected));
    CHECK(changes("{}").empty());
}

TEST_CASE("a config's paths start at its folder") {
    for (const char* text : {R"({"learned": "a.st"})", R"({"learned": {"path": "a.st"}})",
                             R"({"learned.path": "a.st", "learned.sha256": "AB"})"})
        CHECK(changes(text) == Strings{"learned=base/a.st"});
    CHECK(changes(R"({"learned": "/a.st"})") == Strings{"learned=/a.st"});
    CHECK(configured(R"({"learned": {"path": "a", "sha256": "AB"}})")
              .recipe.common()
              .learned.sha256 == "ab");
}

TEST_CASE("a bad config is refused with its name, the cause and the fix") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"({"format_version": 2})", "newer fauxscope"},
        {R"({"model": "colon"})", "'colon', not toy"},
        {R"({"camera": {"gian": 2}})", "Did you mean 'camera.gain'?"},
        {R"({"sead": 2})", "Did you mean 'seed'?"},
        {R"({"image.voxel_um.x": 0})", "from 0.001 to 100 µm"},
        {R"({"blocks": 1.5})", "a whole number from 0 to 9"},
        {R"({"blocks": [2, 5]})", "\"2..5\""},
        {R"({"blocks": null})", "a whole number"},
        {R"({"blocks": 1, "settings": {"blocks": 1}})", "twice"},
        {R"({"image.shape": 5, "image.shape.x": 6})", "twice"},
        {R"({"channels": [{}], "channels.count": 2})", "twice"},
        {R"({"channels": []})", "from 1 to 16"},
        {R"({"channels.1.dye": "a"})", "channels.count is 1"},
        {R"({"camera": 3})", "is a group"},
        {R"({"camera": [3]})", "is a group"},
        {R"({"image.shape": [1, 2, 3, 4]})", "Z,Y,X"},
        {R"({"learned": {"file": "a"}})", "\"path\""},
        {R"({"seed": -1})", "18446744073709551615"},
        {R"({"seed": 18446744073709551616})", "18446744073709551615"},
        {R"({"count": 0})", "from 1 to"},
        {R"({"write": ["noise"]})", "clean and dyes"}};
    for (const auto& item : cases)
        check_refusal<ParameterError>([&] { configured(item.first); }, {"my.json", item.second});
}

TEST_CASE("a refused config changes nothing, and data with no path is not dropped in silence") {
    AnyRecipe recipe = ToyRecipe{};
    CHECK_THROWS_AS(apply_config(parse_config(R"({"blocks": 3, "layers": 9})", "c"), recipe),
                    ParameterError);
    CHECK(differences(recipe, ToyRecipe{}).empty());
    recipe.common().learned = Asset::of({});
    check_refusal<ParameterError>([&] { recipe_json(recipe); }, {"learned", "only in memory"});
}

}  // namespace fauxscope::recipe_json_test
