// A specimen of your own: fluorescent beads. It gets the microscope, labels, table, ranges and
// --set style keys of the built-in models.
#include <fauxscope/fauxscope.hpp>

using namespace fauxscope;

struct Bead : Body {
    Vec3 centre_um;
    double radius_um;

    Bead(const Vec3& centre, double radius) : centre_um(centre), radius_um(radius) {}
    float depth_um(const Patch& patch, const Index3& p) const {
        return radius_um - length(patch.lattice.position_um(patch.box.begin + p) - centre_um);
    }
    Bounds bounds_um() const override {
        return Bounds{centre_um, centre_um}.grown(Vec3::all(radius_um));
    }
    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        for_each_voxel(dyes[0].box(), [&](Index3 p) { dyes[0][p] += depth_um(patch, p) > 0; });
    }
    void inside(const Patch& patch, Index, View<float> depth) const override {
        for_each_voxel(depth.box(), [&](Index3 p) { depth[p] = depth_um(patch, p); });
    }
};

struct BeadRecipe : Recipe {
    static constexpr std::string_view model = "beads";
    double radius_um = 2;

    static void fields(auto&& visit) {
        visit(&BeadRecipe::radius_um, Field{"radius_um", "µm", {0.1, 20}, "Radius of a bead."});
        Recipe::fields(visit);
    }
};

Scene make_scene(const BeadRecipe& recipe, const Stream& stream, const Executor&) {
    Rng rng(stream);
    std::vector<Object> beads;
    for (Label id = 1; id <= 20; ++id) {
        const Vec3 share{rng.uniform(), rng.uniform(), rng.uniform()};
        const Vec3 centre_um = share * recipe.image.bounds_um().high;
        beads.push_back({.id = id, .body = std::make_shared<Bead>(centre_um, recipe.radius_um)});
    }
    Scene scene{.dyes = {"dna"}, .classes = {"bead"}, .layers = {"beads"}};
    scene.hold(beads);
    return scene;
}

int main() {
    BeadRecipe recipe;
    recipe.image.shape = {24, 128, 128};
    Settings(recipe).apply("radius_um=1.5..3");
    const Sample sample = simulate(recipe, Seed{1});
    write_tiff("beads.tif", sample.image);
    write_tiff("bead-labels.tif", sample.labels);
    return sample.objects.size() == 20 ? 0 : 1;
}
