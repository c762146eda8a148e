#pragma once

#include <vector>

#include <fauxscope/optics/blur.hpp>
#include <fauxscope/optics/mixing.hpp>
#include <fauxscope/scene/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
// Turns a recipe's description of a microscope into the operators that image with it.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline Vec3 gaussian_psf_sigma_um(const Recipe& recipe, const PsfParams& psf,
                                  const ChannelParams& light) {
    if (psf.model == PsfModel::gaussian) return psf.sigma_um;
    const Vec3 lens = diffraction_sigma_um(recipe.microscope, recipe.objective, light);
    const Vec3 square = lens * lens + psf.sigma_um * psf.sigma_um;
    return {std::sqrt(square.z), std::sqrt(square.y), std::sqrt(square.x)};
}

/// Samples lie at most two of the sharpest PSF's σ apart (1.3 along z), and at most four to a
/// voxel. A measured PSF is taken to be as sharp as the objective allows.
inline Sampling choose_sampling(const Recipe& recipe, const std::vector<ChannelMix>& mixes,
                                bool flat) {
    const Vec3& voxel = recipe.image.voxel_um;
    Vec3 needed = Vec3::all(1);
    for (const ChannelMix& mix : mixes) {
        for (const PsfParams& psf : recipe.psfs) {
            const Vec3 sigma =
                gaussian_psf_sigma_um(recipe, psf.file ? PsfParams{} : psf, mix.light);
            const Vec3 widest = sigma * Vec3{1.3, 2, 2};
            for (int axis = 0; axis < 3; ++axis) {
                const double step =
                    std::max({widest[axis], voxel[axis] / 4, recipe.sampling.detail_um[axis]});
                needed[axis] = std::max(needed[axis], std::ceil(voxel[axis] / step));
            }
        }
    }
    Sampling sampling{recipe.image.lattice(), recipe.sampling.oversampling,
                      recipe.sampling.z_step_um};
    if (sampling.oversampling == 0)
        sampling.oversampling = static_cast<Index>(std::max(needed.y, needed.x));
    if (sampling.z_step_um == 0) sampling.z_step_um = voxel.z / needed.z;
    if (flat) sampling.z_step_um = 0;
    if (!flat && sampling.z_step_um < voxel.z / 32)
        throw ParameterError(concat("sampling.z_step_um is ", sampling.z_step_um,
                                    ", but it must be at least ", rounded(voxel.z / 32),
                                    " µm, a 32nd of image.voxel_um.z, or 0."));
    return sampling;
}

inline Psf make_psf(const Recipe& recipe, Index k, const ChannelParams& light,
                    const Sampling& sampling) {
    const PsfParams& params = recipe.psfs[k];
    Vec3 step_um = sampling.fine().step_um;
    if (!params.file) {
        const Vec3 sigma_um = gaussian_psf_sigma_um(recipe, params, light),
                   cells = sigma_um / step_um;
        const double widest = std::max({sampling.flat() ? 0 : cells.z, cells.y, cells.x});
        if (widest > 200)
            throw LimitError(concat("psfs.", k, " has a σ of ", rounded(widest),
                                    " samples, past the limit of 200. ",
                                    "Use larger voxels, less oversampling or a sharper PSF."));
        return {sigma_um};
    }
    const Image<float>& image = params.file.image();
    const std::string name =
        params.file.path.empty() ? concat("psfs.", k, ".file") : params.file.path;
    const Vec3 voxel_um =
        known_voxel_um(image, params.file_voxel_um, name, concat("psfs.", k, ".file_voxel_um"));
    if (sampling.flat()) step_um.z = 0;
    return {.kernel = measured_kernel(image.view(), voxel_um, step_um, name)};
}

inline std::vector<std::vector<Psf>> make_psfs(const Recipe& recipe,
                                               const std::vector<ChannelMix>& mixes,
                                               const Sampling& sampling) {
    std::vector<std::vector<Psf>> psfs(mixes.size());
    for (std::size_t channel = 0; channel < mixes.size(); ++channel)
        for (Index k = 0; k < std::ssize(recipe.psfs); ++k)
            psfs[channel].push_back(make_psf(recipe, k, mixes[channel].light, sampling));
    return psfs;
}

inline DepthSpan depth_span(const Recipe& recipe) {
    const Bounds stack = recipe.image.bounds_um();
    DepthSpan span{stack.low.z, stack.high.z};
    if (recipe.microscope.objective_at == StackEnd::last_plane)
        std::swap(span.near_um, span.far_um);
    return span;
}

inline Blur make_blur(const Recipe& recipe, const std::vector<ChannelMix>& mixes,
                      const Sampling& sampling) {
    return {make_psfs(recipe, mixes, sampling), sampling, depth_span(recipe), recipe.image.shape};
}

/// One Gaussian for each of `channels`; with a σ of 0 it only averages over pixels.
inline Blur plain_blur(const Vec3& sigma_um, Index channels, const Sampling& sampling) {
    return {std::vector<std::vector<Psf>>(channels, {Psf{sigma_um}}), sampling, {}, {1, 1, 1}};
}

inline Vec3 haze_sigma_um(const HazeParams& haze) {
    return {haze.axial_um, haze.lateral_um, haze.lateral_um};
}

/// Haze is smooth, so it is imaged once on coarse pixels, from coarse samples, and interpolated.
inline Blur make_haze_blur(const Recipe& recipe, Index channels, bool flat) {
    const Vec3 sigma_um = haze_sigma_um(recipe.haze);
    const Vec3& voxel = recipe.image.voxel_um;
    Vec3 step, cells;
    for (int axis = 0; axis < 3; ++axis) {
        step[axis] = std::max(voxel[axis], sigma_um[axis] / 3);
        cells[axis] = std::min(16.0, std::ceil(step[axis] / (voxel[axis] * (axis == 0 ? 1.5 : 3))));
    }
    return plain_blur(sigma_um, channels,
                      {{step}, static_cast<Index>(cells.x), flat ? 0 : step.z / cells.z});
}

/// The part of a plane that is computed at once: its fine samples fit the second-level cache,
/// unless the PSF is so wide that its margins would be most of the work.
inline Index3 render_tile_shape(const Blur& blur) {
    const Index n = blur.sampling().oversampling;
    const Index3 reach = (blur.reach_um() / blur.sampling().pixels.step_um).as<Index>();
    const Index3 grain = blur.grain();
    if (grain.y > 1) return {limits::side, round_up(32, grain.y), round_up(128, grain.x)};
    return {limits::side, round_up(std::max(128 / n, 6 * reach.y), 16),
            round_up(std::max(512 / n, 6 * reach.x), 64)};
}

/// The σ of a defocused point for each µm of defocus: that of the geometric blur disc.
inline double blur_per_defocus(const ObjectiveParams& lens) {
    return 0.5 * std::min(1.0, lens.na / lens.immersion_index);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
