#pragma once

#include <fauxscope/pipeline/optics_setup.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The PSFs with which a recipe images one channel, to look at or to deconvolve with.
class RecipePsfs {
public:
    /// `light` is one of the recipe's channels. The specimen is `flat`, or fills the stack.
    FAUXSCOPE_LAZY RecipePsfs(Recipe recipe, ChannelParams light, bool flat)
        : recipe_(std::move(recipe)), light_(std::move(light)), flat_(flat) {
        Settings(recipe_).validate();
        detail::check_aberrations_show(recipe_);
    }

    /// They run from the objective's end of the stack.
    FAUXSCOPE_LAZY Index count() const { return detail::psf_count(recipe_, light_, flat_); }
    const PsfParams& params(Index k) const { return detail::psf_params(recipe_, k); }
    FAUXSCOPE_LAZY Optics optics(Index k) const {
        return detail::optics_at(recipe_, light_, k, count(), flat_);
    }

    /// Voxels of a measured PSF, or about half a model's σ.
    FAUXSCOPE_LAZY Vec3 natural_voxel_um(Index k) const {
        if (params(k).file) return detail::psf_file_voxel_um(recipe_, k);
        Vec3 voxel_um = detail::gaussian_psf_sigma_um(recipe_, params(k), light_) * 0.5;
        for (int axis = 0; axis < 3; ++axis)
            voxel_um[axis] = voxel_um[axis] > 0 ? std::ceil(200 * voxel_um[axis]) / 200
                                                : recipe_.image.voxel_um[axis];
        return voxel_um;
    }

    /// PSF `k`, centred on voxel `shape / 2` and summing to 1.
    FAUXSCOPE_LAZY Volume<float> image(Index k, const Vec3& voxel_um, const Index3& shape) const {
        if (k < 0 || k >= count())
            throw InputError(concat("There is no PSF ", k, " among this recipe's ", count(),
                                    ", counted from 0."));
        const PsfParams& psf = params(k);
        const Index3 half = shape / Index3::all(2);
        Volume<float> out(shape), whole({1, 1, 1}, 1);
        Vec3 sigma = psf.file ? Vec3{} : psf.sigma_um / voxel_um;
        if (psf.file) {
            whole = measured_kernel(psf.file.image().view(), natural_voxel_um(k), voxel_um,
                                    detail::psf_file_name(recipe_, k));
        } else if (psf.diffracts()) {
            whole = diffraction_psf(optics(k), voxel_um, half);
        } else {
            sigma = detail::gaussian_psf_sigma_um(recipe_, psf, light_) / voxel_um;
        }
        const Index3 corner = half - whole.shape() / Index3::all(2);
        const Box both = Box{corner, corner + whole.shape()} & out.box();
        out.view().crop(both).assign(whole.view().crop(both.from(corner)));
        gaussian_blur(out, out, sigma, Border::zero);
        detail::scale_to_unit_sum(out);
        return out;
    }

    /// Full widths at half maximum; 0 along an axis with no blur.
    FAUXSCOPE_LAZY Vec3 widths_um(Index k) const {
        if (!params(k).file && !params(k).diffracts())
            return detail::gaussian_psf_sigma_um(recipe_, params(k), light_) *
                   std::sqrt(8 * std::numbers::ln2);
        const Vec3 voxel_um = natural_voxel_um(k) * (params(k).file ? 1 : 0.5);
        return fwhm_um(image(k, voxel_um, {401, 81, 81}), voxel_um);
    }

private:
    Recipe recipe_;
    ChannelParams light_;
    bool flat_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
