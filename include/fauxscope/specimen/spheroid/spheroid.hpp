#pragma once

#include <memory>
#include <vector>

#include <fauxscope/specimen/spheroid/learned_nuclei.hpp>
#include <fauxscope/specimen/spheroid/outline.hpp>
#include <fauxscope/specimen/spheroid/placement.hpp>
#include <fauxscope/specimen/spheroid/procedural.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The part of a tissue in which nuclei are placed.
struct TissueRoom {
    Bounds bounds;
    double volume_um3 = 0;
};

/// The box round the tissue within `window`, and the tissue's volume in it.
inline TissueRoom tissue_room(const SmoothField& inside_um, const Bounds& window) {
    const Lattice& lattice = inside_um.lattice;
    const Box all = inside_um.values.box();
    Box held;
    double volume_um3 = 0;
    for_each_voxel(all, [&](const Index3& p) {
        if (inside_um.values[p] <= 0) return;
        const Bounds cell = lattice.bounds_um({p, p + Index3::all(1)}).grown(lattice.step_um * 0.5);
        Vec3 size;
        for (int axis = 0; axis < 3; ++axis) {  // The outermost cells go on without end.
            const double low =
                p[axis] == 0 ? window.low[axis] : std::max(cell.low[axis], window.low[axis]);
            const double high = p[axis] == all.end[axis] - 1
                                    ? window.high[axis]
                                    : std::min(cell.high[axis], window.high[axis]);
            size[axis] = std::max(0.0, high - low);
        }
        volume_um3 += size.product();
        if (size.product() > 0) held = held | Box{p, p + Index3::all(1)};
    });
    if (held.empty()) return {window, 0};
    Bounds bounds = lattice.bounds_um(held).grown(lattice.step_um);
    for (int axis = 0; axis < 3; ++axis) {
        if (held.begin[axis] == 0 || bounds.low[axis] < window.low[axis])
            bounds.low[axis] = window.low[axis];
        if (held.end[axis] == all.end[axis] || bounds.high[axis] > window.high[axis])
            bounds.high[axis] = window.high[axis];
    }
    return {bounds, volume_um3};
}

/// How many nuclei are asked for, or the limit if that is as many as fit.
inline Index nuclei_wanted(const SpheroidRecipe& recipe, const TissueRoom& room) {
    const double density = recipe.placement.density_per_pl, diameter = recipe.nuclei.diameter_um;
    const double spacing = diameter + recipe.placement.gap_um;
    const double fitting =
        (0.6 + 2 * recipe.placement.overlap) * room.volume_um3 / (spacing * spacing * spacing);
    const double asked = std::round(density * room.volume_um3 / 1000);
    if ((density > 0 ? std::min(asked, fitting) : fitting) > limits::objects)
        throw LimitError(concat(
            "A spheroid of ", rounded(room.volume_um3), " µm³ holds about ", rounded(fitting),
            " nuclei of ", diameter, " µm, past the limit of ", limits::objects,
            ". Lower image.shape or image.voxel_um, or raise nuclei.diameter_um."));
    if (room.volume_um3 == 0) return 0;
    return density > 0 ? static_cast<Index>(std::min<double>(asked, limits::objects))
                       : limits::objects;
}

inline NucleusPlacer::Database spheroid_database(const SpheroidRecipe& recipe, const Stream& stream,
                                                 const Executor& executor) {
    std::vector<NucleusPrototype> prototypes(recipe.nuclei.prototypes);
    if (recipe.learned)
        prototypes = learned_nuclei(recipe.learned);
    else
        executor.for_each(std::ssize(prototypes), [&](Index i) {
            prototypes[i] = procedural_nucleus(recipe.nuclei, stream.named("prototype").at(i));
        });
    return nucleus_database(prototypes, recipe.nuclei, recipe.augment, stream.named("augment"),
                            executor);
}

/// Nuclei outside the image are numbered last, so that the ids in it have few gaps.
inline std::vector<Object> spheroid_objects(const SpheroidRecipe& recipe,
                                            const NucleusPlacer::Database& database,
                                            const std::vector<PlacedNucleus>& placed,
                                            const Stream& stream) {
    const Bounds image = recipe.image.bounds_um();
    const double spread = recipe.nuclei.brightness_spread;
    std::vector<Object> objects;
    for (Index i = 0; i < std::ssize(placed); ++i) {
        const double brightness =
            math::exp(spread * (std::clamp(Rng(stream.at(i)).normal(), -3.0, 3.0) - spread / 2));
        const auto body = std::make_shared<SpheroidNucleus>(
            database[placed[i].variant], placed[i].pose, brightness, recipe.nuclei.edge_um);
        const Index prototype = placed[i].variant / recipe.augment.variants;
        objects.push_back({.body = body,
                           .priority = static_cast<double>(i),
                           .values = {brightness, static_cast<double>(prototype)}});
    }
    Label id = 0;
    for (const bool in_view : {true, false})
        for (Object& object : objects)
            if (object.body->bounds_um().meets(image) == in_view) object.id = ++id;
    return objects;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

inline Scene make_scene(const SpheroidRecipe& recipe, const Stream& stream,
                        const Executor& executor = {}) {
    executor.report("placing nuclei", 0);
    Scene scene{.dyes = {"dna"},
                .classes = {"nucleus"},
                .layers = {"nuclei"},
                .columns = {"brightness", "prototype"}};
    const Bounds window = recipe.image.bounds_um().grown(Vec3::all(2 * recipe.nuclei.diameter_um));
    scene.tissue = {recipe.spheroid.mask
                        ? detail::outline_from_file(recipe)
                        : detail::procedural_outline(recipe, window, stream.named("outline")),
                    recipe.spheroid.attenuation_um};
    const detail::TissueRoom room = detail::tissue_room(scene.tissue.inside_um, window);
    const Index wanted = detail::nuclei_wanted(recipe, room);
    const auto database = detail::spheroid_database(recipe, stream, executor);
    const auto placed = detail::NucleusPlacer(database, scene.tissue.inside_um, room.bounds,
                                              recipe.placement, stream.named("placement"))
                            .place(wanted, executor);
    if (placed.empty())
        scene.notes.push_back(
            concat("The spheroid holds no nucleus of ", recipe.nuclei.diameter_um,
                   " µm in view. Enlarge image.shape or set spheroid.diameter_um."));
    else if (recipe.placement.density_per_pl > 0 && std::ssize(placed) < wanted)
        scene.notes.push_back(concat("Only ", placed.size(), " of the ", wanted,
                                     " nuclei that placement.density_per_pl asks for fit. Lower it "
                                     "or placement.gap_um, or raise placement.overlap."));

    std::vector<Object> objects =
        detail::spheroid_objects(recipe, database, placed, stream.named("brightness"));
    if (recipe.spheroid.glow > 0 && room.volume_um3 > 0)
        objects.insert(
            objects.begin(),
            {.body = std::make_shared<detail::TissueGlow>(
                 scene.tissue.inside_um, room.bounds.grown(Vec3::all(2)), recipe.spheroid.glow)});
    scene.hold(std::move(objects));
    return scene;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
