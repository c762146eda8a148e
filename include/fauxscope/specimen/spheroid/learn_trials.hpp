#pragma once

#include <algorithm>
#include <vector>

#include <fauxscope/scene/raster.hpp>
#include <fauxscope/specimen/spheroid/learn_stack.hpp>
#include <fauxscope/specimen/spheroid/spheroid.hpp>

FAUXSCOPE_EXACT_BEGIN
// Two settings follow from how nuclei pack, which no formula gives, so they are found by trial.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A recipe for the middle of a stack's culture, small enough to be quick.
struct TrialCulture {
    SpheroidRecipe recipe;
    Vec3 origin_um;  ///< Where its first voxel is in the stack.

    FAUXSCOPE_LAZY TrialCulture(SpheroidRecipe learned, const StackSurvey& stack)
        : recipe(std::move(learned)) {
        const Vec3& voxel_um = stack.grid.voxel_um;
        const Vec3 middle = stack.tissue.spread_in(stack.grid.bounds_um()).mean() / voxel_um;
        recipe.image = stack.grid;
        for (int axis = 0; axis < 3; ++axis) {
            Index& size = recipe.image.shape[axis];
            size = std::min(size, static_cast<Index>(8 * stack.extent[axis]));
            origin_um[axis] = voxel_um[axis] * std::clamp<double>(middle[axis] - size / 2.0, 0,
                                                                  stack.grid.shape[axis] - size);
        }
        const Bounds image = recipe.image.bounds_um();
        recipe.spheroid.diameter_um = stack.tissue.radius * 2;
        recipe.spheroid.centre =
            (stack.tissue.centre - origin_um - image.low) / (image.high - image.low);
        recipe.spheroid.glow = 0;
        recipe.nuclei.diameter_um = stack.diameter_um;
        recipe.placement.density_per_pl = stack.density_per_pl;
    }

    Scene scene(Index number, const Executor& executor) const {
        const Executor quiet{executor.run, {}, executor.cancelled, executor.threads};
        return make_scene(recipe, Stream(Seed{0}, "learn", number), quiet);
    }
};

/// Narrows the gap, then allows overlap, until the trial's density is reached with a little to
/// spare. Random placement packs less tightly than cells that push each other.
FAUXSCOPE_LAZY PlacementParams placement_that_fits(TrialCulture trial, const Executor& executor) {
    PlacementParams& placement = trial.recipe.placement;
    const double diameter_um = trial.recipe.nuclei.diameter_um;
    placement.density_per_pl *= 1.05;
    for (Index number = 0, placed = 0; number < 8 && placed < 300 && placement.overlap < 0.3;) {
        const Scene scene = trial.scene(number, executor);
        if (scene.notes.empty()) {
            placed += scene.largest_id;
            ++number;
        } else if (placement.gap_um > 0) {
            placement.gap_um = std::max(0.85 * placement.gap_um - 0.04 * diameter_um, 0.0);
        } else {
            placement.overlap += 0.02 + 0.2 * placement.overlap;
        }
    }
    return placement;
}

/// The glow that makes the dim parts of the culture as bright as in the stack. It is what the
/// halos of the nuclei leave unexplained, so no light is counted twice.
FAUXSCOPE_LAZY double glow_between_nuclei(const TrialCulture& trial, const StackSurvey& stack,
                                          const DepthLoss& loss, const Executor& executor) {
    const Vec3& voxel_um = stack.grid.voxel_um;
    const Lattice& cells = stack.coarse.lattice;
    const Lattice lattice{cells.step_um * voxel_um, cells.origin_um * voxel_um - trial.origin_um};
    const Bounds view = trial.recipe.image.bounds_um();
    const Box box = lattice.points_in(view) & stack.coarse.values.box();
    Volume<float> real(stack.coarse.values.view().crop(box)), made(box.shape());
    const Raster raster(trial.scene(0, executor).frame(0), view, 0);
    for (Index z = box.begin.z; z < box.end.z; ++z)
        raster.deposit({lattice, box.plane(z)}, {made.view().plane(z - box.begin.z)});
    for (Volume<float>* light : {&real, &made}) gaussian_blur(*light, *light, Vec3::all(0.7));

    const CultureOutline core{stack.tissue.centre,
                              stack.tissue.radius - stack.extent * voxel_um * 0.25};
    std::vector<double> seen, explained;
    double mean_transmission = 0;
    for_each_voxel(box, [&](const Index3& p) {
        const Vec3 voxel = cells.position_um(p);
        if (!core.holds(voxel * voxel_um)) return;
        const double transmission = loss.transmission(stack.tissue, voxel * voxel_um);
        seen.push_back((real[p - box.begin] - field_value_at(stack.stray.field, voxel)) /
                       stack.signal);
        explained.push_back(made[p - box.begin] * transmission);
        mean_transmission += transmission;
    });
    if (seen.empty()) return 0;
    const double missing = quantile(seen, 0.35) - quantile(explained, 0.35);
    return std::max(missing, 0.0) * std::ssize(seen) / mean_transmission;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
