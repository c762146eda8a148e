#pragma once

#include <algorithm>
#include <array>
#include <numbers>

#include <fauxscope/analysis/estimate.hpp>
#include <fauxscope/imgproc/stain_separation.hpp>

FAUXSCOPE_EXACT_BEGIN
// What the methods for H&E share.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The amount of haematoxylin at each pixel, by Ruifrok and Johnston's colours (2001). White is the
/// brightest that the image gets.
FAUXSCOPE_LAZY Volume<float> haematoxylin_of(const MethodInput& input) {
    const Index3& shape = input.image.shape();
    const View<const float> rgb(input.channel().data(), {3, shape.y, shape.x});
    const double white = std::max(quantile(sampled_values(rgb), 0.999), 1e-30);
    constexpr std::array<Vec3, 2> stains{{{0.65, 0.70, 0.29}, {0.07, 0.99, 0.11}}};
    const Volume<float> amounts = unmix_stains(optical_densities(rgb, Vec3::all(white)), stains);
    return voxelwise([](auto v) { return simd::max(v, simd::Floats{}); }, amounts.view().plane(0));
}

/// The width of a small nucleus, 5.5 µm, in pixels; 0 if the pixel size is unknown or implausible.
inline double known_nucleus_width(const MethodInput& input) {
    const double pixel_um = input.image.info().spacing_um.x;
    return Interval{0.05, 2}.contains(pixel_um) ? 5.5 / pixel_um : 0;
}

/// Fills in the width of a small nucleus or, with no pixel size, that of the darkest blobs from 6
/// to 28 pixels. Coarse ones count for more, or clumps of chromatin would win.
FAUXSCOPE_LAZY void settle_nucleus(double& width, const MethodInput& input,
                                   View<const float> stain) {
    fill_if_zero(width, known_nucleus_width(input));
    if (width == 0) {
        constexpr double finest = 2.1;
        const double best = peak_index(blob_scores(stain, finest, 10.5, 0.7));
        width = 2 * std::numbers::sqrt2 * finest * math::pow(blob_scale_ratio, best);
    }
    width = std::max(width, 2.0);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
