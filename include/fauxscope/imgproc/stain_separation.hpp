#pragma once

#include <array>
#include <numbers>
#include <vector>

#include <fauxscope/math/elementary.hpp>
#include <fauxscope/math/linear.hpp>
#include <fauxscope/math/pointwise.hpp>
#include <fauxscope/math/statistics.hpp>

FAUXSCOPE_EXACT_BEGIN
// Colours are held as `Vec3`: red, green and blue are its axes 0, 1 and 2.
namespace fauxscope::inline FAUXSCOPE_ISA {

/// How far the last of up to three stains is from any mix of the others, from 0 for a singular
/// matrix to 1: the area or volume that their unit vectors span.
inline double stain_independence(std::span<const Vec3> stains) {
    double size = 1;
    std::array<Vec3, 3> basis{};
    for (std::size_t i = 0; i < stains.size(); ++i) {
        if (i == basis.size() || !(length(stains[i]) > 0)) return 0;
        Vec3 rest = stains[i] * (1 / length(stains[i]));
        for (const Vec3& known : basis) rest = rest - known * dot(rest, known);
        if (length(rest) < 1e-9) return 0;
        size *= length(rest);
        basis[i] = rest * (1 / length(rest));
    }
    return size;
}

/// -log10 of the light over `white`, for the three planes of `rgb`. Light is held to at least a
/// 256th of white, so black gives a finite density.
FAUXSCOPE_LAZY Volume<float> optical_densities(View<const float> rgb, const Vec3& white) {
    if (rgb.shape().z != 3 || !(std::min({white.z, white.y, white.x}) > 0))
        throw InputError(
            concat("Optical densities need three colours and a white above 0, but got ",
                   rgb.shape().z, " and ", white, "."));
    Volume<float> densities(rgb.shape());
    for (int c = 0; c < 3; ++c) {
        const auto scale = static_cast<float>(1 / white[c]);
        map_voxels(
            densities.view().plane(c),
            [scale](auto light) {
                return simd::log(simd::max(light * scale, simd::splat(0x1p-8f))) *
                       -std::numbers::log10e_v<float>;
            },
            rgb.plane(c));
    }
    return densities;
}

/// The unit vectors of the two stains in a sample of optical densities, the one that absorbs more
/// red first (Macenko et al. 2009). Throws `InputError` if there are not two.
FAUXSCOPE_LAZY std::array<Vec3, 2> estimate_stains(std::span<const Vec3> densities) {
    std::vector<std::vector<double>> rows;
    for (const Vec3& density : densities) {
        if (length(density) < 0.2) continue;
        // With its mirror image the sample has no mean, so the plane found passes through white.
        rows.push_back({density.z, density.y, density.x});
        rows.push_back({-density.z, -density.y, -density.x});
    }
    if (rows.size() < 40)
        throw InputError(
            "There is too little stained tissue to find the stains' colours. Give images that show "
            "more of it.");
    const std::vector<PrincipalComponent> plane = principal_components(rows, 2);
    const auto axis = [&](int i) {
        return Vec3{plane[i].direction[0], plane[i].direction[1], plane[i].direction[2]};
    };
    const Vec3 main = axis(0) * (dot(axis(0), Vec3::all(1)) < 0 ? -1 : 1),
               side = axis(1) * (axis(1).z < 0 ? -1 : 1);
    std::vector<double> angles;
    for (std::size_t i = 0; i < rows.size(); i += 2) {
        const Vec3 density{rows[i][0], rows[i][1], rows[i][2]};
        angles.push_back(math::atan2(dot(density, side), dot(density, main)));
    }
    std::array<Vec3, 2> stains;
    for (int i = 0; i < 2; ++i) {
        const auto turn = math::sincos(quantile(angles, i == 0 ? 0.99 : 0.01));
        Vec3 stain = main * turn.cos + side * turn.sin;
        for (int c = 0; c < 3; ++c) stain[c] = std::max(stain[c], 1e-6);
        stains[i] = stain * (1 / length(stain));
    }
    if (stain_independence(stains) < 0.05)
        throw InputError(
            "The tissue has only one hue, so two stains cannot be told apart. Give colour images "
            "of haematoxylin and eosin.");
    return stains;
}

/// The concentration of each of two or three stains, a plane for each, by least squares (Ruifrok
/// and Johnston 2001). Throws `InputError` if their matrix is singular.
FAUXSCOPE_LAZY Volume<float> unmix_stains(View<const float> densities,
                                          std::span<const Vec3> stains) {
    if (densities.shape().z != 3)
        throw InputError(
            concat("Unmixing needs three colours, but got ", densities.shape().z, "."));
    if (stains.empty() || stain_independence(stains) < 1e-3)
        throw InputError(
            "The stain matrix is singular: one stain's colour is a mix of the others'. Give at "
            "most three stains of different colours.");
    const Index count = std::ssize(stains);
    BandSystem normal(count, count - 1);
    for (Index i = 0; i < count; ++i)
        for (Index k = i; k < count; ++k) normal.add(i, k, dot(stains[i], stains[k]));
    normal.factor();
    std::vector<Vec3> weights(stains.begin(), stains.end());
    normal.solve(weights);
    Volume<float> amounts({count, densities.shape().y, densities.shape().x});
    for (Index i = 0; i < count; ++i)
        for (int c = 0; c < 3; ++c)
            add_scaled(amounts.view().plane(i), densities.plane(c),
                       static_cast<float>(weights[i][c]));
    return amounts;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
