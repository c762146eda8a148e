#include <cmath>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/pipeline/models.hpp>

#include "support/ball_scene.hpp"

// The paper's steps, one after another on its full fine grid, as a check on every shortcut.
namespace fauxscope::twin_test {

struct FineGrid {
    Lattice lattice;
    Volume<float> values;
};

/// 0.9 x 0.122 x 0.122 µm, with a margin from which light blurs in.
FineGrid stained(const Prepared& prepared) {
    const ImageParams& image = prepared.recipe().image;
    const Vec3 step{0.9, image.voxel_um.y / 4, image.voxel_um.x / 4};
    const Vec3 margin = step * Vec3{8, 12, 12};
    const Bounds bounds = image.bounds_um().grown(margin);
    FineGrid grid{{step, bounds.low + step * 0.5},
                  Volume<float>(((bounds.high - bounds.low) / step).as<Index>())};
    for (const Object& object : prepared.scene().frame(0)->objects) {
        const Box box =
            grid.lattice.points_in(object.body->bounds_um().grown(step)) & grid.values.box();
        for (Index z = box.begin.z; !box.empty() && z < box.end.z; ++z) {
            const View<float> plane = grid.values.view().crop(box.plane(z));
            object.body->deposit({grid.lattice, box.plane(z)}, {&plane, 1});
        }
    }
    return grid;
}

/// Walks down each column and adds up the tissue on the way.
void dim(FineGrid& grid, const Tissue& tissue) {
    const Lattice& coarse = tissue.inside_um.lattice;
    for_each_voxel(grid.values.box().plane(0), [&](const Index3& column) {
        double thickness_um = 0, above = -1;
        for (Index z = 0; z < grid.values.shape().z; ++z) {
            const Index3 p{z, column.y, column.x};
            const double here =
                interpolate(tissue.inside_um.values,
                            (grid.lattice.position_um(p) - coarse.origin_um) / coarse.step_um);
            if (here > 0 || above > 0)
                thickness_um +=
                    grid.lattice.step_um.z *
                    (here > 0 && above > 0 ? 1 : std::max(here, above) / std::abs(here - above));
            above = here;
            if (grid.values[p] > 0)
                grid.values[p] *= std::pow(1 + thickness_um / tissue.attenuation_um, -6);
        }
    });
}

/// Each pixel is the mean of the fine cells, weighted by how much of each it covers.
Volume<float> integrated(const FineGrid& grid, const ImageParams& image) {
    Volume<float> pixels(image.shape);
    const Vec3& step = grid.lattice.step_um;
    for_each_voxel(pixels.box(), [&](const Index3& p) {
        const Vec3 centre = image.lattice().position_um(p), reach = (image.voxel_um + step) * 0.5;
        double sum = 0;
        for_each_voxel(grid.lattice.points_in(Bounds{centre, centre}.grown(reach * 0.9999)),
                       [&](const Index3& cell) {
                           const Vec3 apart = grid.lattice.position_um(cell) - centre;
                           double share = 1;
                           for (int axis = 0; axis < 3; ++axis)
                               share *= std::min(step[axis], reach[axis] - std::abs(apart[axis])) /
                                        image.voxel_um[axis];
                           sum += share * grid.values[cell];
                       });
        pixels[p] = static_cast<float>(sum);
    });
    return pixels;
}

/// The largest difference from the twin, as a share of its peak.
double error_of(SpheroidRecipe recipe, Seed seed) {
    recipe.image.shape = {24, 64, 64};
    recipe.channels[0].photons_per_s = 1;
    recipe.channels[0].background_per_s = 0;
    const Prepared prepared = prepare(recipe, seed);
    const Sample fast = simulate(prepared, {.clean = true});
    REQUIRE(fast.objects.size() >= 3);

    FineGrid grid = stained(prepared);
    dim(grid, prepared.scene().tissue);
    const Psf psf =
        detail::make_psf(recipe, 0, recipe.channels[0], {recipe.image.lattice(), 4, 0.9});
    if (psf.kernel.size() > 0)
        convolve(Volume<float>(grid.values), psf.kernel, grid.values);
    else
        gaussian_blur(grid.values, grid.values, psf.sigma_um / grid.lattice.step_um, Border::zero);
    const Volume<float> slow = integrated(grid, recipe.image);

    double peak = 0, worst = 0;
    for_each_voxel(slow.box(), [&](const Index3& p) {
        peak = std::max<double>(peak, slow[p]);
        worst = std::max<double>(worst, std::abs(slow[p] - fast.clean.view()[p]));
    });
    MESSAGE("largest difference: ", 100 * worst / peak, "% of the peak");
    return worst / peak;
}

TEST_CASE("the paper preset is within 1% of the peak of a plain twin on the fine grid") {
    for (const Seed seed : {Seed{1}, Seed{2}, Seed{3}})
        CHECK(error_of(SpheroidRecipe::paper(), seed) < 0.01);
}

TEST_CASE("so it is with a measured, lopsided PSF") {
    SpheroidRecipe recipe = SpheroidRecipe::paper();
    recipe.psfs[0].file = Asset::of(testing::lopsided_psf({0.9, 0.122, 0.122}));
    CHECK(error_of(recipe, Seed{4}) < 0.01);
}

}  // namespace fauxscope::twin_test
