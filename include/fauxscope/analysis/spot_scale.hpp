#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <fauxscope/analysis/estimate.hpp>
#include <fauxscope/imgproc/median.hpp>

FAUXSCOPE_EXACT_BEGIN
// What the spot detectors share: the spots' size, and the noise that they must stand out from.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline constexpr Field spot_sigma_field{
    "sigma_px", "px", {0, 50}, "Gaussian sigma of a spot. 0 estimates it.", Rank::primary};
inline constexpr Field spot_depth_field{
    "sigma_z_px", "planes", {0, 50}, "The same along z, in a stack. 0 estimates it."};

/// How noise varies over the image, as on a bright cell: the mean size of second differences along
/// x, in blocks of `side` pixels.
class NoiseMap {
public:
    static constexpr Index side = 16;

    explicit NoiseMap(View<const float> image) : blocks_(measure(image)) {}

    /// Rescales an image that was band-pass filtered at `sigma`, so that its noise has a standard
    /// deviation of 1 everywhere.
    FAUXSCOPE_LAZY void standardise(View<float> filtered, const Vec3& sigma) const {
        const Index3& shape = filtered.shape();
        const std::vector<float> by_z = border_weights(shape.z, sigma.z),
                                 by_y = border_weights(shape.y, sigma.y),
                                 by_x = border_weights(shape.x, sigma.x);
        std::vector<float> weights(shape.x);
        for_each_voxel({{}, {shape.z, shape.y, 1}}, [&](const Index3& p) {
            if (p.y % side == 0)
                for (Index x = 0; x < shape.x; ++x)
                    weights[x] = by_x[x] / blocks_(p.z, p.y / side, x / side);
            const float by_row = by_z[p.z] * by_y[p.y];
            map_row(
                filtered.row(p.z, p.y), [=](auto v, auto w) { return v * w * by_row; },
                &filtered[p], weights.data());
        });
        // With no noise at all, what is left is rounding.
        const double spread = std::max(robust_sd(sampled_values(filtered)), 0.01);
        const auto scale = static_cast<float>(1 / spread);
        map_voxels(filtered, [=](auto v) { return v * scale; }, filtered);
    }

private:
    /// Near a mirrored border a filter meets the same noise twice, so it averages less away.
    static std::vector<float> border_weights(Index size, double sigma) {
        std::vector<float> weights(size, 1);
        for (Index i = 0; i < size && static_cast<double>(i) < 3 * sigma; ++i) {
            const double gap = (static_cast<double>(i) + 0.5) / sigma;
            const auto weight = static_cast<float>(1 / std::sqrt(1 + math::exp(-gap * gap)));
            weights[i] *= weight;
            weights[size - 1 - i] *= weight;
        }
        return weights;
    }

    static Volume<float> measure(View<const float> image) {
        const Index3& shape = image.shape();
        Volume<float> blocks({shape.z, ceil_div(shape.y, side), ceil_div(shape.x, side)});
        std::vector<float> sums(shape.x);
        const auto add_bend = [](auto sum, auto a, auto b, auto c) {
            return sum + simd::abs((a - b) + (c - b));
        };
        for_each_voxel({{}, {shape.z, blocks.shape().y, shape.x > 2 ? 1 : 0}}, [&](Index3 block) {
            const Index top = std::max<Index>(std::min(block.y * side, shape.y - side), 0);
            std::fill(sums.begin(), sums.end(), 0);
            for (Index y = top; y < std::min(top + side, shape.y); ++y) {
                const float* const row = &image(block.z, y, 0);
                map_row(std::span(sums).first(shape.x - 2), add_bend, sums.data(), row, row + 1,
                        row + 2);
            }
            for (; block.x < blocks.shape().x; ++block.x) {
                const Index left = std::max<Index>(std::min(block.x * side, shape.x - 2 - side), 0);
                const Index count = std::min(side, shape.x - 2);
                blocks[block] = static_cast<float>(mean(std::span(sums).subspan(left, count)) /
                                                   static_cast<double>(std::min(side, shape.y)));
            }
        });
        gaussian_blur(blocks, blocks, {1, 1, 1}, Border::mirror);
        const Interval range = value_range(image);
        const double rounding = 1e-3 * std::max(range.high, -range.low) + 1e-30;
        const auto least = static_cast<float>(std::max(mean(blocks.values()) / 2, rounding));
        for (float& block : blocks.values()) block = std::max(block, least);
        return blocks;
    }

    Volume<float> blocks_;
};

/// The sigma at which the Laplacian answers the clearest spots most strongly, which for a Gaussian
/// spot is its own. 2 pixels if nothing stands out.
FAUXSCOPE_LAZY double spot_sigma(View<const float> image) {
    const Volume<float> planes = richest_planes(image, 4);
    const NoiseMap noise(planes);
    // Hot pixels and single photons must not pass for spots.
    Volume<float> calm(planes.shape());
    for (Index z = 0; z < planes.shape().z; ++z)
        median_filter(planes.view().plane(z), calm.view().plane(z));
    constexpr double finest = 0.8, ratio = 1.35, clear = 4.5;
    std::vector<Volume<float>> responses;
    std::vector<Index3> spots;
    double most = 0;
    for (int i = 0; i < 7; ++i) {
        const double sigma = finest * math::pow(ratio, i);
        responses.push_back(blob_response(planes, {0, sigma, sigma}));
        if (i == 0) continue;
        Volume<float> z = blob_response(calm, {0, sigma, sigma});
        noise.standardise(z, {0, sigma, sigma});
        const std::vector<Index3> found = local_maxima(z, {0, 2 * sigma, 2 * sigma}, clear);
        double evidence = 0;
        for (const Index3& p : found) evidence += math::log(z[p] / clear);
        if (evidence > most) spots = found;
        most = std::max(most, evidence);
    }
    if (spots.size() < 3) return 2;
    // Each spot has one vote, spread over the scales, so that noise in one cannot tip it.
    std::vector<double> scores(responses.size());
    for (const Index3& p : spots) {
        double total = 1e-30;
        for (const Volume<float>& response : responses) total += std::abs(response[p]);
        for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += responses[i][p] / total;
    }
    return finest * math::pow(ratio, peak_index(scores));
}

/// The sigma along z of the clearest spots, from how much of each is left one plane away.
FAUXSCOPE_LAZY double spot_sigma_z(View<const float> image, double sigma) {
    Volume<float> z = blob_response(image, {0, sigma, sigma});
    NoiseMap(image).standardise(z, {0, sigma, sigma});
    double centres = 0, sides = 0;
    const Volume<float> smooth = blurred(z, {1, 0, 0});
    const auto clear = static_cast<float>(5 * robust_sd(sampled_values(smooth)));
    for (const Index3& p : local_maxima(smooth, {2, 2 * sigma, 2 * sigma}, clear)) {
        if (p.z == 0 || p.z + 1 == z.shape().z) continue;
        centres += z[p];
        sides += (z(p.z - 1, p.y, p.x) + z(p.z + 1, p.y, p.x)) / 2;
    }
    if (!(centres > 0)) return 1;
    return std::sqrt(-0.5 / math::log(std::clamp(sides / centres, 0.05, 0.97)));
}

/// Fills in what is 0, and gives the sigma along each axis.
FAUXSCOPE_LAZY Vec3 settle_spot(double& sigma, double& sigma_z, View<const float> image) {
    if (sigma == 0) sigma = spot_sigma(image);
    if (image.shape().z == 1) return {0, sigma, sigma};
    if (sigma_z == 0) sigma_z = spot_sigma_z(image, sigma);
    return {sigma_z, sigma, sigma};
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
