#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <fauxscope/pipeline/model.hpp>

/// A model that is quick to compile and to run: square blocks in a row.
namespace fauxscope::toy {

struct Block final : Body {
    Bounds box_um;

    explicit Block(const Bounds& box) : box_um(box) {}
    Bounds bounds_um() const override { return box_um; }
    float depth(const Patch& patch, const Index3& p) const {
        const Vec3 at = patch.lattice.position_um(patch.box.begin + p);
        return box_um.meets({at, at}) ? 1 : 0;
    }
    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        for_each_voxel(dyes[0].box(), [&](const Index3& p) { dyes[0][p] += depth(patch, p); });
    }
    void inside(const Patch& patch, Index, View<float> depth_um) const override {
        for_each_voxel(depth_um.box(), [&](const Index3& p) { depth_um[p] = depth(patch, p); });
    }
};

struct ToyRecipe : Recipe {
    static constexpr std::string_view model = "toy", summary = "Blocks in a row.";

    Index blocks = 2, layers = 1;

    ToyRecipe() { image.shape = {3, 16, 40}; }
    static std::vector<Preset<ToyRecipe>> presets() {
        return {{"default", "Two blocks.", [] { return ToyRecipe{}; }}};
    }
    static void fields(auto&& visit) {
        visit(&ToyRecipe::blocks, Field{"blocks", "", {0, 9}, "How many.", Rank::primary});
        visit(&ToyRecipe::layers, Field{"layers", "", {0, 2}, "Label layers."});
        visit(&ToyRecipe::learned, learned_field);
        Recipe::fields(visit);
    }
};

inline Scene make_scene(const ToyRecipe& recipe, const Stream&, const Executor&) {
    Scene scene{.dyes = {"dna"}, .classes = {"block"}, .layers = {"blocks", "rims"}};
    scene.layers.resize(recipe.layers);
    std::vector<Object> objects;
    for (Label id = 1; id <= recipe.blocks; ++id) {
        const Bounds box{{-1, 1, 4.0 * id - 3}, {1.2, 4, 4.0 * id - 1}};
        objects.push_back(
            {.id = id, .body = std::make_shared<Block>(box), .layers = (1U << recipe.layers) - 1});
    }
    if (recipe.blocks > 5) scene.notes.push_back(concat("Not all ", recipe.blocks, " fit."));
    scene.hold(std::move(objects));
    return scene;
}

}  // namespace fauxscope::toy
