#pragma once

#include <memory>
#include <vector>

#include <fauxscope/pipeline/simulate.hpp>

namespace fauxscope::testing {

/// An evenly stained ball with a hard edge, whose truth is known in closed form.
class Ball final : public Body {
public:
    Ball(const Vec3& centre_um, double radius_um, Index dye = 0)
        : centre_um_(centre_um), radius_um_(radius_um), dye_(dye) {}

    Bounds bounds_um() const override {
        return Bounds{centre_um_, centre_um_}.grown(Vec3::all(radius_um_));
    }
    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        for_each_voxel(patch.box, [&](const Index3& p) {
            dyes[dye_][p - patch.box.begin] += depth(patch, p, 0) > 0 ? 1 : 0;
        });
    }
    /// In layer 1 it is half as wide.
    void inside(const Patch& patch, Index layer, View<float> depth_um) const override {
        for_each_voxel(patch.box, [&](const Index3& p) {
            depth_um[p - patch.box.begin] = depth(patch, p, layer);
        });
    }

private:
    float depth(const Patch& patch, const Index3& p, Index layer) const {
        return static_cast<float>(radius_um_ / (1 + layer) -
                                  length(patch.lattice.position_um(p) - centre_um_));
    }

    Vec3 centre_um_;
    double radius_um_;
    Index dye_;
};

inline Object ball(Label id, const Vec3& centre_um, double radius_um, Index dye = 0) {
    return {.id = id, .body = std::make_shared<Ball>(centre_um, radius_um, dye)};
}

inline Scene ball_scene(std::vector<Object> objects, bool flat = false) {
    Scene scene{
        .dyes = {"dna", "actin"}, .classes = {"ball"}, .layers = {"balls", "cores"}, .flat = flat};
    scene.hold(std::move(objects));
    return scene;
}

/// Voxels of 1 µm, no blur, and a camera that reads the dye's density times 1000.
inline Recipe ideal_recipe(const Index3& shape) {
    Recipe recipe;
    recipe.image = {shape, {1, 1, 1}};
    recipe.psfs[0].model = PsfModel::gaussian;
    recipe.sampling = {1, 1};
    recipe.camera = {.exposure_s = 1,
                     .efficiency = 1,
                     .shot_noise = false,
                     .read_noise_e = 0,
                     .offset = 0,
                     .bit_depth = 32};
    return recipe;
}

template <class Values>
double total(const Values& values) {
    double sum = 0;
    for (const auto value : values) sum += value;
    return sum;
}

/// A PSF with a tail towards higher z, y and x.
inline Image<float> lopsided_psf(const Vec3& voxel_um) {
    Volume<float> psf({9, 15, 15});
    for_each_voxel(psf.box(), [&](const Index3& p) {
        const Vec3 core = (p - Index3{4, 7, 7}).as<double>() / Vec3{1.1, 1.4, 1.4},
                   tail = (p - Index3{5, 9, 10}).as<double>() * 0.7;
        psf[p] = static_cast<float>(std::exp(-dot(core, core) / 2) +
                                    0.2 * std::exp(-dot(tail, tail) / 2));
    });
    return Image<float>(psf, voxel_um);
}

}  // namespace fauxscope::testing
