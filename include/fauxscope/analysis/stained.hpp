#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <string_view>
#include <vector>

#include <fauxscope/analysis/hybrid_watershed.hpp>
#include <fauxscope/imgproc/stain_separation.hpp>

namespace fauxscope {

/// The watershed pipeline, on the haematoxylin of a brightfield image.
struct StainedNucleiParams : WatershedParams {
    static constexpr std::string_view name = "he-nuclei";
    static constexpr std::string_view summary =
        "Nuclei in H&E: stain separation, then the watershed on haematoxylin.";
    static constexpr MethodReads reads = MethodReads::rgb;

    StainedNucleiParams() { clusters = 2; }
};

}  // namespace fauxscope

FAUXSCOPE_EXACT_BEGIN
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

/// Fills in the width of a small nucleus: 5.5 µm or, with no pixel size, that of the darkest blobs
/// from 6 to 28 pixels. Coarse ones count for more, or clumps of chromatin would win.
FAUXSCOPE_LAZY void settle_nucleus(double& width, const MethodInput& input,
                                   View<const float> stain) {
    const double pixel_um = input.image.info().spacing_um.x;
    if (width == 0 && Interval{0.05, 2}.contains(pixel_um)) width = 5.5 / pixel_um;
    if (width == 0) {
        constexpr double finest = 2.1;
        const double best = peak_index(blob_scores(stain, finest, 10.5, 0.7));
        width = 2 * std::numbers::sqrt2 * finest * math::pow(blob_scale_ratio, best);
    }
    width = std::max(width, 2.0);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY Volume<Label> analyse(StainedNucleiParams& params, const MethodInput& input) {
    const Volume<float> stain = detail::haematoxylin_of(input);
    detail::settle_nucleus(params.diameter_px, input, stain);
    // Chromatin is coarser here than under fluorescence, and there is more between the nuclei.
    detail::fill_if_zero(params.smooth_px, std::max(params.diameter_px / 5 - 1.2, 0.7));
    detail::fill_if_zero(params.background_px, 5 * params.diameter_px);
    detail::fill_if_zero(params.smallest_px, params.diameter_px / 2);
    return detail::hybrid_watershed(params, stain, {}, 1);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
