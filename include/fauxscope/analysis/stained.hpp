#pragma once

#include <algorithm>
#include <array>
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

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY Volume<Label> analyse(StainedNucleiParams& params, const MethodInput& input) {
    return detail::hybrid_watershed(params, detail::haematoxylin_of(input), {}, 1);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
