#include <fauxscope/ext/assets.hpp>
#include <fauxscope/ext/learned_file.hpp>
#include <fauxscope/io/tiff_writer.hpp>

#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"
#include "support/toy_recipe.hpp"

namespace fauxscope::learned_file_test {

using toy::ToyRecipe;

Image<float> dot(float value) {
    Image<float> image(ImageInfo{.shape = {2, 3, 4}, .spacing_um = {2, 0.5, 0.5}});
    image.view()(1, 1, 2) = value;
    return image;
}

ToyRecipe taught() {
    ToyRecipe recipe;
    recipe.blocks = 7;
    recipe.learned = Asset::of(dot(0.1F));
    return recipe;
}

TEST_CASE("a learned file gives back its recipe, which names it by path and hash") {
    const ScratchFolder folder;
    const auto path = folder / "a.safetensors";
    write_learned(path, taught());
    AnyRecipe recipe = read_learned(path, model_of<ToyRecipe>());
    CHECK(join(differences(recipe, taught())) == "learned=" + canonical(path).string());
    CHECK(recipe.common().learned.image() == dot(0.1F));
    CHECK(recipe.common().learned.sha256 == sha256_hex(read_file(path)));
    CHECK(encode_learned(recipe) == read_file(path));
}

TEST_CASE("what is not a learned file of this model and format is refused by name") {
    const auto read = [](const std::string& bytes) {
        learned_recipe(decode_learned(bytes, "x.st"), model_of<ToyRecipe>());
    };
    const auto with = [](const char* format, const char* recipe) {
        return encode_safetensors({{{"format_version", format}, {"recipe", recipe}}, {}});
    };
    const std::string good = encode_learned(taught());
    check_refusal<FileError>([&] { read(good.substr(0, good.size() - 1)); }, {"x.st", "cut off"});
    check_refusal<FileError>([&] { read(encode_safetensors({})); }, {"x.st", "no recipe"});
    check_refusal<FileError>([&] { read(with("2", "{}")); }, {"x.st", "newer"});
    check_refusal<InputError>([&] { read(with("1", R"({"model": "spots"})")); }, {"x.st", "spots"});
}

TEST_CASE("only a learned file is replaced by one") {
    const ScratchFolder folder;
    write_file(folder / "notes", "mine");
    check_refusal<FileError>([&] { write_learned(folder / "notes", taught()); }, {"notes", "left"});
    CHECK(read_file(folder / "notes") == "mine");
    CHECK_THROWS_AS(check_learned_path(folder / "no/such"), FileError);
    CHECK_THROWS_AS(check_learned_path(folder.path()), FileError);
    write_learned(folder / "a", ToyRecipe{});
    write_learned(folder / "a", taught());
    CHECK(read_file(folder / "a") == encode_learned(taught()));
    CHECK(folder.entries() == 2);
}

TEST_CASE("assets load from their folder, and a changed or missing file is named") {
    const ScratchFolder folder;
    write_learned(folder / "a.st", taught());
    write_tiff(folder / "psf.tif", dot(1));
    ToyRecipe recipe;
    recipe.learned.path = "a.st";
    recipe.psfs[0].file.path = "psf.tif";
    load_assets(Settings(recipe), folder.path());
    CHECK(recipe.learned.image() == dot(0.1F));
    CHECK(recipe.psfs[0].file.image() == dot(1));
    CHECK(recipe.psfs[0].file.sha256 == sha256_hex(read_file(folder / "psf.tif")));

    const auto reload = [config = parse_config(recipe_json(recipe), "r", "elsewhere")] {
        AnyRecipe again = ToyRecipe{};
        apply_config(config, again);
        load_assets(again.settings());
        return again;
    };
    CHECK(reload().common().psfs[0].file.image() == dot(1));
    write_tiff(folder / "psf.tif", dot(2));
    check_refusal<FileError>(reload, {"psfs.0.file", "psf.tif has changed"});
    remove(folder / "a.st");
    check_refusal<FileError>(reload, {"a.st does not exist"});
}

}  // namespace fauxscope::learned_file_test
