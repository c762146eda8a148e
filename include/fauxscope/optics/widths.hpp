#pragma once

#include <algorithm>
#include <cstdlib>

#include <fauxscope/core/volume.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The first of them, if several are as bright.
FAUXSCOPE_LAZY Index3 brightest_voxel(const Volume<float>& psf) {
    const Index at =
        std::max_element(psf.values().begin(), psf.values().end()) - psf.values().begin();
    return {at / psf.shape().x / psf.shape().y, at / psf.shape().x % psf.shape().y,
            at % psf.shape().x};
}

/// The full width at half maximum along each axis, through the brightest voxel, or 0 where the
/// values do not fall that far. Interpolation is linear, so it needs several voxels to a width.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Vec3 fwhm_um(const Volume<float>& psf, const Vec3& voxel_um) {
    const Index3 peak = brightest_voxel(psf);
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
