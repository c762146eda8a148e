#pragma once

#include <array>
#include <vector>

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/specimen/learning/fit_camera.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Takes the detail finer than `sigma` pixels out of each plane of `rest`, and returns it. Two
/// passes make the cut sharper, so that little coarse texture is lost with the fine noise.
FAUXSCOPE_LAZY Volume<float> peel_detail(Volume<float>& rest, double sigma) {
    Volume<float> detail = rest, coarse(rest.shape());
    for (int pass = 0; pass < 2; ++pass) {
        gaussian_blur(detail, coarse, {0, sigma, sigma});
        add_scaled(detail, coarse, -1);
    }
    add_scaled(rest, detail, -1);
    return detail;
}

/// How one pixel's noise spreads, with room for the blurs of `without_noise`.
FAUXSCOPE_LAZY Volume<float> noise_impulse(double leak) {
    Volume<float> impulse({1, 25, 25});
    const std::array taps{leak, 1 - 2 * leak, leak};
    for_each_voxel({{}, {1, 3, 3}}, [&](const Index3& p) {
        impulse(0, 11 + p.y, 11 + p.x) = static_cast<float>(taps[p.y] * taps[p.x]);
    });
    return impulse;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// `counts` without the noise of `camera`. In each of three bands of detail, the local power is
/// lowered by that of the noise. This is the root of Wiener's gain: it keeps the contrast of real
/// texture and edges, so that with fresh noise the result is as rough as the original.
FAUXSCOPE_LAZY Volume<float> without_noise(View<const float> counts, const CameraParams& camera) {
    Volume<float> rest(counts), noise(counts), kept(counts.shape());
    Volume<float> impulse = detail::noise_impulse(camera.crosstalk), power(counts.shape());
    for (float& value : noise.values()) value = static_cast<float>(noise_variance(camera, value));
    for (const double sigma : {0.8, 1.6, 3.2}) {
        const Volume<float> detail = detail::peel_detail(rest, sigma);
        const Volume<float> response = detail::peel_detail(impulse, sigma);
        float share = 0;
        for (const float tap : response.values()) share += tap * tap;
        // Chance alone often lifts the local power a little above that of the noise.
        share *= 1.15f;
        map_voxels(
            power.view(), [share](auto d, auto n) { return d * d - n * share; }, detail.view(),
            noise.view());
        const Vec3 window{0.8, 1.5 + 1.2 * sigma, 1.5 + 1.2 * sigma};
        Volume<float> floor(counts.shape());
        gaussian_blur(power, power, window, Border::nearest);
        gaussian_blur(noise, floor, window, Border::nearest);
        map_voxels(
            kept.view(),
            [share](auto sum, auto d, auto p, auto n) {
                const simd::Floats signal = simd::max(p, simd::splat(1e-30f));
                return sum + d * simd::sqrt(signal / (signal + n * share));
            },
            kept.view(), detail.view(), power.view(), floor.view());
    }
    add_scaled(kept, rest, 1);
    return kept;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
