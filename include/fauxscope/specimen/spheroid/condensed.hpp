#pragma once

#include <vector>

#include <fauxscope/specimen/spheroid/prototype.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The forms of condensed chromatin: three of mitosis, then two of death.
enum class Condensed { prometaphase, metaphase, anaphase, pyknotic, fragmented };
inline constexpr Index mitotic_forms = 3, condensed_forms = 5;

/// A rod with round ends, in nucleus diameters.
struct ChromatinRod {
    Vec3 start, span;
    double radius;
};

/// One chromosome or fragment of a figure whose spindle lies along `axis`.
FAUXSCOPE_COLD inline ChromatinRod draw_rod(Condensed form, const Vec3& axis, Index number,
                                            Rng& rng) {
    const Vec3 any = random_direction(rng), tilt = random_direction(rng);
    Vec3 out = any - axis * dot(any, axis);
    out = out * (1 / std::max(length(out), 1e-9));
    const double far = std::sqrt(rng.uniform()), size = rng.uniform(0.6, 1.3);
    if (form == Condensed::prometaphase)
        return {any * (0.27 * far), (any + tilt * 0.9) * (0.17 * size), 0.055};
    if (form == Condensed::metaphase)
        return {out * (0.4 * far) + axis * (0.05 * tilt.z),
                (out * 0.6 + axis * (1.1 * tilt.y) + tilt * 0.3) * (0.17 * size), 0.058};
    if (form == Condensed::anaphase) {
        const Vec3 pole = axis * (number % 2 == 0 ? 1 : -1);
        return {pole * (0.42 - 0.09 * far * far) + out * (0.26 * far),
                (out * (0.4 * far) - pole + tilt * 0.3) * (0.15 * size), 0.052};
    }
    if (form == Condensed::pyknotic) return {any * (0.07 * far), tilt * 0.08, 0.19 * size};
    return {any * (0.17 + 0.15 * far), tilt * 0.04, 0.1 * size};
}

/// A mitotic figure or a dying nucleus, as a heap of rods whose mask wraps them closely.
FAUXSCOPE_LAZY NucleusPrototype condensed_nucleus(Condensed form, double diameter_um,
                                                  const Stream& stream) {
    Rng rng(stream);
    const Vec3 axis = random_direction(rng);
    const Index count = form == Condensed::pyknotic     ? 3
                        : form == Condensed::fragmented ? 7
                        : form == Condensed::anaphase   ? 64
                                                        : 46;
    const Vec3 step{1.0 / 20, 1.0 / 28, 1.0 / 28};
    const Index3 half = (Vec3::all(0.8) / step).as<Index>();
    const Lattice lattice{step, half.as<double>() * step * -1};
    NucleusPrototype nucleus{
        step * diameter_um, Volume<float>(half * 2 + Index3::all(1), -0.2f), {}};
    nucleus.density.reset(nucleus.inside_um.shape(), 0.3f);
    for (Index i = 0; i < count; ++i) {
        const ChromatinRod rod = draw_rod(form, axis, i, rng);
        const Vec3 middle = rod.start + rod.span * 0.5;
        const Box near = lattice.points_in(Bounds{middle, middle}.grown(
                             Vec3::all(length(rod.span) / 2 + rod.radius + 0.2))) &
                         nucleus.density.box().grown(Index3::all(-1));
        const Lattice from_start{step, lattice.position_um(near.begin) - rod.start};
        const Zyx<float> span = rod.span.as<float>(),
                         per_span = (rod.span * (1 / dot(rod.span, rod.span))).as<float>();
        const auto radius = static_cast<float>(rod.radius);
        Volume<float> depth(near.shape());
        map_positions(depth, from_start, [&](const Points& p, auto) {
            const simd::Floats t = simd::clamp(dot(p, per_span), 0, 1);
            return radius - simd::sqrt(squared_length(
                                {p.z - t * span.z, p.y - t * span.y, p.x - t * span.x}));
        });
        const View<float> inside = nucleus.inside_um.view().crop(near),
                          density = nucleus.density.view().crop(near);
        map_voxels(
            inside, [](auto old, auto own) { return simd::max(old, own + 0.035f); }, inside, depth);
        map_voxels(
            density,
            [](auto old, auto own) { return old + smooth_edge(own * 22.0f) / (0.7f + old * old); },
            density, depth);
    }
    for (float& depth : nucleus.inside_um.values()) depth *= static_cast<float>(diameter_um);
    return nucleus;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
