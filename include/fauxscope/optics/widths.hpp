#pragma once

#include <cstdlib>

#include <fauxscope/core/volume.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The full width at half maximum along each axis, through the brightest voxel, or 0 where the
/// values do not fall that far. Interpolation is linear, so it needs several voxels to a width.
FAUXSCOPE_LAZY Vec3 fwhm_um(const Volume<float>& psf, const Vec3& voxel_um) {
    Index3 peak;
    for_each_voxel(psf.box(), [&](const Index3& p) { peak = psf[p] > psf[peak] ? p : peak; });
    const double half = 0.5 * psf[peak];
    Vec3 widths;
    for (int axis = 0; axis < 3; ++axis) {
        for (const Index way : {-1, 1}) {
            Index3 step, at = peak;
            step[axis] = way;
            while (psf.box().contains(at + step) && psf[at + step] > half) at = at + step;
            if (!psf.box().contains(at + step) || !(half > 0)) {
                widths[axis] = 0;
                break;
            }
            widths[axis] += voxel_um[axis] * (std::abs(at[axis] - peak[axis]) +
                                              (psf[at] - half) / (psf[at] - psf[at + step]));
        }
    }
    return widths;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
