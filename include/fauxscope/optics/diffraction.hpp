#pragma once

#include <numbers>
#include <vector>

#include <fauxscope/optics/polar_psf.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Spokes out to `radius_um`, as many as the aberrations need.
FAUXSCOPE_COLD inline Spokes choose_spokes(const Rays& rays, double wavelength_um,
                                           double radius_um) {
    double steepest = 0;
    for (int i = 0; i < 64; ++i)
        steepest = std::max(steepest, std::abs(rays.skew_um(rays.widest, 0.1 * (i + 1)) -
                                               rays.skew_um(rays.widest, 0.1 * i)));
    const double order = 20 * std::numbers::pi * steepest / wavelength_um;
    if (order > 40)
        throw LimitError(concat("objective.aberrations are ", rounded(order / 40),
                                " times as strong as can be computed. Lower them."));
    const Index harmonics = order > 0 ? static_cast<Index>(1.2 * order) + 5 : 0;
    const double step_um = 0.035 * wavelength_um / rays.widest, length = radius_um / step_um + 3;
    if (length > 4000)
        throw LimitError(concat("The PSF would be computed ", rounded(radius_um),
                                " µm from its axis, past the limit of ", rounded(4000 * step_um),
                                " µm for this objective. Make it narrower."));
    return {harmonics, std::max<Index>(1, 8 * ceil_div(3 * harmonics, 4)),
            static_cast<Index>(length), step_um};
}

/// Adds planes on spokes to planes of voxels, each of which takes `n` by `n` samples.
class SpokeSampler {
public:
    /// The samples lie `step_um` apart, up to `half` of them from the axis; `n` is odd.
    FAUXSCOPE_LAZY FAUXSCOPE_COLD SpokeSampler(const Spokes& spokes, const Vec3& step_um,
                                               const Index3& half, const Index3& n,
                                               const Index3& shape)
        : places_({3, 2 * half.y + 1, 2 * half.x + 1}), shares_(places_.shape()) {
        for_each_voxel(places_.box().plane(0), [&](const Index3& p) {
            const Vec3 at = Vec3{0, 1.0 * (p.y - half.y), 1.0 * (p.x - half.x)} * step_um;
            const double radius = length(at) / spokes.step_um;
            const double turn =
                spokes.count > 1 ? math::atan2(at.y, at.x) / spokes.angle(1) + spokes.count : 0;
            const auto r = static_cast<Index>(radius), spoke = static_cast<Index>(turn);
            const Index y = floor_div(p.y - half.y + n.y / 2, n.y) + shape.y / 2;
            const Index x = floor_div(p.x - half.x + n.x / 2, n.x) + shape.x / 2;
            for (Index k = 0; k < 3; ++k)
                places_(k, p.y, p.x) = static_cast<std::int32_t>(
                    k < 2 ? (spoke + k) % spokes.count * spokes.length + r : y * shape.x + x);
            shares_(0, p.y, p.x) = static_cast<float>(radius - r);
            shares_(1, p.y, p.x) = static_cast<float>(turn - spoke);
        });
    }

    void add(const float* spokes, float* plane) const {
        const Index count = places_.size() / 3;
        const std::int32_t* place = places_.values().data();
        const float* share = shares_.values().data();
        for (Index i = 0; i < count; ++i) {
            const float *a = spokes + place[i], *b = spokes + place[count + i];
            const float near = a[0] + share[i] * (a[1] - a[0]);
            const float far = b[0] + share[i] * (b[1] - b[0]);
            plane[place[2 * count + i]] += near + share[count + i] * (far - near);
        }
    }

private:
    Volume<std::int32_t> places_;
    Volume<float> shares_;
};

/// The PSF within `reach_um` of the focus, in voxels of `step_um`, at no particular scale.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Volume<float> sample_diffraction(const Optics& optics,
                                                               const Focus& focus,
                                                               const Vec3& step_um,
                                                               const Vec3& reach_um) {
    const MicroscopeParams& microscope = optics.microscope;
    const bool confocal = microscope.modality == Modality::confocal;
    const bool two_photon = microscope.modality == Modality::two_photon;
    const double wavelength_um =
        two_photon ? two_photon_laser_um(optics.channel) : optics.channel.emission_um;
    const Rays rays{optics};
    // A voxel too large to stand for one point of the PSF takes the mean of several.
    const Vec3 sigma_um = diffraction_sigma_um(microscope, optics.objective, optics.channel);
    Index3 n, half, shape;
    for (int axis = 0; axis < 3; ++axis) {
        n[axis] = static_cast<Index>(std::round(step_um[axis] / (2.8 * sigma_um[axis]))) * 2 + 1;
        half[axis] =
            reach_um[axis] > 0 ? static_cast<Index>(reach_um[axis] * n[axis] / step_um[axis]) : 0;
        shape[axis] = 2 * ((half[axis] + n[axis] / 2) / n[axis]) + 1;
    }
    const Vec3 fine_um = step_um / n.as<double>();
    const double pinhole_um =
        confocal ? microscope.pinhole_au * 0.61 * wavelength_um / optics.objective.na : 0;
    Spokes spokes = choose_spokes(rays, confocal ? optics.channel.excitation_um : wavelength_um,
                                  length({0, reach_um.y, reach_um.x}));
    const Index wanted = spokes.length;
    spokes.length += static_cast<Index>(pinhole_um / spokes.step_um) + 2;
    require_memory(24 * (half.as<double>() * 2 + Vec3::all(1)).product(), "The PSF");

    const FocalField field(rays, wavelength_um, focus.shift_um, reach_um.z, 2 * half.z, spokes);
    const FocalField laser(rays, optics.channel.excitation_um, focus.shift_um, reach_um.z,
                           2 * half.z, confocal ? spokes : Spokes{0, 1, 1, 0});
    const Pinhole pinhole(pinhole_um, spokes, wanted);
    const SpokeSampler sampler(spokes, fine_um, half, n, shape);
    Volume<float> psf(shape), plane, passed, sum({1, spokes.count, spokes.length});
    const Volume<float> ones(sum.shape(), 1);
    for (Index z = -half.z; z <= half.z; ++z) {
        const double deeper_um =
            fine_um.z * (microscope.objective_at == StackEnd::first_plane ? -z : z);
        field.intensity(deeper_um, plane);
        if (confocal) {
            pinhole.pass(plane, passed);
            laser.intensity(deeper_um, plane);
        }
        const double off_sheet =
            microscope.modality == Modality::light_sheet ? deeper_um / microscope.sheet_um : 0;
        add_products(sum.values(), plane.values().data(),
                     (confocal     ? passed
                      : two_photon ? plane
                                   : ones)
                         .values()
                         .data(),
                     static_cast<float>(math::exp(-4 * std::numbers::ln2 * off_sheet * off_sheet)));
        const Index voxel = floor_div(z + n.z / 2, n.z);
        if (z < half.z && floor_div(z + 1 + n.z / 2, n.z) == voxel) continue;
        sampler.add(sum.values().data(), &psf(voxel + shape.z / 2, 0, 0));
        sum.reset(sum.shape());
    }
    return psf;
}

/// How far from the focus the PSF is worth computing.
FAUXSCOPE_COLD inline Vec3 diffraction_reach_um(const Optics& optics, const Focus& focus,
                                                bool flat) {
    const Rays rays{optics};
    const Modality modality = optics.microscope.modality;
    const Vec3 sigma = rays.sigma_um(shaping_wavelength_um(optics));
    const bool scanned = modality == Modality::confocal || modality == Modality::two_photon;
    const double open = modality == Modality::confocal ? optics.microscope.pinhole_au : 0;
    double depth = (scanned ? 6 + 2 * open : 48) * sigma.z + focus.spread_um;
    if (modality == Modality::light_sheet)
        depth = std::min(depth, 1.3 * optics.microscope.sheet_um);
    const double skew_um = choose_spokes(rays, optics.channel.emission_um, 0).harmonics * sigma.x;
    const double slope = rays.widest / std::max(Rays::axial(rays.specimen, rays.widest), 0.8);
    const double cone = scanned ? 2 * open * sigma.x + 0.15 * focus.spread_um * slope
                        : flat  ? 16 * sigma.x + 0.5 * focus.spread_um * slope
                                : depth * slope;
    const double width = 8 * sigma.x + skew_um + cone;
    return {flat ? 0 : depth, width, width};
}

/// `psf` without the outer layers that together hold under 0.3% of its light on each axis.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Volume<float> trimmed_psf(const Volume<float>& psf) {
    const Index3 half = psf.shape() / Index3::all(2);
    std::vector<double> layers(3 * (half.z + half.y + half.x + 1));
    double total = 0;
    for (Index z = -half.z; z <= half.z; ++z) {
        for (Index y = -half.y; y <= half.y; ++y) {
            const float* row = &psf(z + half.z, y + half.y, half.x);
            double sum = 0;
            for (Index x = -half.x; x <= half.x; ++x) {
                layers[3 * std::abs(x) + 2] += row[x];
                sum += row[x];
            }
            layers[3 * std::abs(z)] += sum;
            layers[3 * std::abs(y) + 1] += sum;
            total += sum;
        }
    }
    Index3 cut;
    for (int axis = 0; axis < 3; ++axis)
        for (double lost = 0;
             (lost += layers[3 * (half[axis] - cut[axis]) + axis]) < 0.003 * total;)
            ++cut[axis];
    return Volume<float>(psf.view().crop(psf.box().grown(Index3{} - cut)));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The image of a point in voxels of `voxel_um`, `2 half + 1` of them along each axis, summing to
/// 1. Its focus is the middle voxel, and z counts true µm within the specimen.
FAUXSCOPE_LAZY Volume<float> diffraction_psf(const Optics& optics, const Vec3& voxel_um,
                                             const Index3& half) {
    if (!(std::min({voxel_um.z, voxel_um.y, voxel_um.x}) >= 1e-4) ||
        std::min({half.z, half.y, half.x}) < 0)
        throw InputError(concat("A PSF cannot reach ", half, " voxels of ", voxel_um,
                                " µm from its centre. Give voxels of 0.0001 µm or more."));
    Vec3 reach_um = (half.as<double>() + Vec3::all(0.499)) * voxel_um;
    if (half.z == 0) reach_um.z = 0;
    Volume<float> psf = detail::sample_diffraction(optics, find_focus(optics), voxel_um, reach_um);
    detail::scale_to_unit_sum(psf);
    return psf;
}

/// The same, as far as it matters, to convolve with. A `step_um.z` of 0 gives only the plane in
/// focus. Axes on which `given_reach_um` is 0 choose their own.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Volume<float> diffraction_kernel(const Optics& optics,
                                                               const Vec3& step_um,
                                                               const Vec3& given_reach_um = {}) {
    const Focus focus = find_focus(optics);
    const bool flat = step_um.z == 0;
    Vec3 reach_um = detail::diffraction_reach_um(optics, focus, flat);
    // Left to itself, it stops at 96 samples from the axis and 64 from the focal plane. The work
    // also grows with the cube of its width in wavelengths, and a lopsided PSF takes far more.
    const detail::Rays rays{optics};
    const double wavelength_um = detail::shaping_wavelength_um(optics);
    const bool round = detail::choose_spokes(rays, wavelength_um, 0).count == 1;
    const double widest_um = std::min(96 * std::min(step_um.y, step_um.x),
                                      (round ? 64 : 24) * wavelength_um / rays.widest);
    reach_um = reach_um * std::min(1.0, widest_um / reach_um.x);
    reach_um.z = std::min(reach_um.z, 64 * step_um.z);
    for (int axis = flat ? 1 : 0; axis < 3; ++axis)
        if (given_reach_um[axis] > 0) reach_um[axis] = given_reach_um[axis];
    Volume<float> psf = detail::sample_diffraction(optics, focus, step_um, reach_um);
    // Light that ended abruptly along z would leave a ghost of each object at that distance.
    const Index half = psf.shape().z / 2;
    for (Index z = -half; z <= half; ++z) {
        const View<float> plane = psf.view().plane(z + half);
        const double kept =
            z == 0 ? 1 : std::max(0.0, 4 - 4 * std::abs(z) * step_um.z / reach_um.z);
        if (kept < 1) add_scaled(plane, plane, static_cast<float>(kept - 1));
    }
    psf = detail::trimmed_psf(psf);
    detail::scale_to_unit_sum(psf);
    return psf;
}

/// How many depths of a stack `thickness_um` deep need PSFs of their own, up to 6: one for each
/// quarter wave of aberration that an index mismatch adds.
FAUXSCOPE_COLD inline Index depths_needed(const Optics& optics, double thickness_um) {
    const detail::Rays rays{optics};
    const auto sag = [&](double n) {
        return (n - detail::Rays::axial(n, 0.7 * rays.widest)) /
               (n - detail::Rays::axial(n, rays.widest));
    };
    const double waves = std::abs(sag(rays.specimen) - sag(rays.immersion)) *
                         (rays.specimen - detail::Rays::axial(rays.specimen, rays.widest)) *
                         thickness_um / detail::shaping_wavelength_um(optics);
    return static_cast<Index>(std::min(6.0, 1.8 + 4 * waves));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
