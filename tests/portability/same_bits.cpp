// Prints a hash of every preset's output. Builds with any compiler and flags must print the same.
#include <cstdio>

#include <fauxscope/fauxscope.hpp>

namespace {

using namespace fauxscope;

template <class T>
std::string hash_of(const Image<T>& image) {
    const auto values = image.values();
    return sha256_hex({reinterpret_cast<const char*>(values.data()), values.size_bytes()})
        .substr(0, 16);
}

void print(const std::string& name, const AnyRecipe& recipe) {
    ThreadPool pool(2);
    const Sample sample =
        simulate(recipe.prepare(Seed{7}, 3, pool.executor()), {.clean = true}, pool.executor());
    std::puts(concat(name, " image ", hash_of(sample.image), " clean ", hash_of(sample.clean),
                     " labels ", hash_of(sample.labels), " table ",
                     sha256_hex(to_csv(sample.objects)).substr(0, 16))
                  .c_str());
}

/// Small enough for the sanitizers, and of a shape that fills no vector.
AnyRecipe shrunk(AnyRecipe recipe) {
    Recipe& common = recipe.common();
    common.image.shape = common.image.shape.z > 1 ? Index3{21, 83, 91} : Index3{1, 171, 203};
    common.time.frames = std::min<Index>(common.time.frames, 3);
    return recipe;
}

}  // namespace

int main() {
    for (const Model& model : Models::all())
        for (const Model::Entry& entry : model.presets)
            print(concat(model.name, " ", entry.name), shrunk(entry.recipe));

    // A PSF from an image takes the path through the FFT.
    Volume<float> psf({5, 9, 9});
    for_each_voxel(psf.box(), [&](const Index3& p) {
        const Index3 d = p - Index3{2, 4, 3};
        psf[p] = 1.0f / static_cast<float>(1 + d.z * d.z + d.y * d.y + d.x * d.x);
    });
    AnyRecipe measured = shrunk(SpheroidRecipe::paper());
    measured.common().psfs[0].file = Asset::of(Image<float>(psf, {0.8, 0.3, 0.3}));
    print("spheroid with a measured PSF", measured);
}
