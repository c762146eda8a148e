#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/statistics.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// 3x3 pixels of a plane. Samples are sorted and chosen by the ring of 16 round them, whose noise
/// is not theirs, so that choosing leaves their noise as it is.
struct NoiseSample {
    std::array<float, 9> pixels{};
    float ring_mean = 0, ring_variance = 0;
    std::size_t order = 0;  ///< Settles ties when samples are sorted.

    double level() const { return std::accumulate(pixels.begin(), pixels.end(), 0.0) / 9; }
    /// The second difference along both axes, to which smooth structure and straight edges give
    /// nothing (Immerkær 1996).
    FAUXSCOPE_LAZY double curvature() const {
        const auto row = [&](int i) {
            return double{pixels[i]} - 2.0 * pixels[i + 1] + pixels[i + 2];
        };
        return row(0) - 2 * row(3) + row(6);
    }
    /// The first difference along both axes.
    double twist() const { return double{pixels[0]} - pixels[1] - pixels[3] + pixels[4]; }
};

FAUXSCOPE_LAZY NoiseSample noise_sample_at(View<const float> image, const Index3& centre) {
    NoiseSample sample;
    std::array<float, 16> ring{};
    std::size_t inner = 0, outer = 0;
    for (Index y = -2; y <= 2; ++y)
        for (Index x = -2; x <= 2; ++x)
            (y * y < 4 && x * x < 4 ? sample.pixels[inner++] : ring[outer++]) =
                image[centre + Index3{0, y, x}];
    sample.ring_mean = static_cast<float>(std::accumulate(ring.begin(), ring.end(), 0.0) / 16);
    for (const float pixel : ring)
        sample.ring_variance += (pixel - sample.ring_mean) * (pixel - sample.ring_mean) / 16;
    return sample;
}

/// Up to about 300,000 samples from all over the images, dimmest first. Even areas, such as
/// padding, and those with a pixel at `ceiling` show no noise and are left out.
FAUXSCOPE_LAZY std::vector<NoiseSample> gather_noise_samples(
    std::span<const View<const float>> images, float ceiling) {
    Index total = 0;
    for (const View<const float>& image : images) total += image.size();
    const Index stride = total / 300'000 | 1;
    std::vector<NoiseSample> samples;
    for (const View<const float>& image : images) {
        const Index3 shape = image.box().grown({0, -2, -2}).shape();
        for (Index i = 0; i < shape.product(); i += stride) {
            NoiseSample sample = noise_sample_at(
                image, {i / (shape.y * shape.x), i / shape.x % shape.y + 2, i % shape.x + 2});
            sample.order = samples.size();
            const auto [low, high] =
                std::minmax_element(sample.pixels.begin(), sample.pixels.end());
            if (*high < ceiling && (sample.ring_variance > 0 || *low < *high))
                samples.push_back(sample);
        }
    }
    std::sort(samples.begin(), samples.end(), [](const auto& a, const auto& b) {
        return a.ring_mean != b.ring_mean ? a.ring_mean < b.ring_mean : a.order < b.order;
    });
    return samples;
}

/// The half of the samples that lie furthest from edges and texture.
FAUXSCOPE_LAZY std::vector<NoiseSample> flatter_half(std::span<const NoiseSample> samples) {
    std::vector<float> roughness;
    for (const NoiseSample& sample : samples) roughness.push_back(sample.ring_variance);
    const double most = median(roughness);
    std::vector<NoiseSample> kept;
    for (const NoiseSample& sample : samples)
        if (sample.ring_variance <= most) kept.push_back(sample);
    return kept;
}

/// Means over a set of samples.
struct NoiseMoments {
    double count = 0, level = 0;
    double curvature = 0, twist = 0;  ///< Of their squares.
    double clipped = 0;               ///< The share of pixels at the floor.
};

FAUXSCOPE_LAZY NoiseMoments noise_moments(std::span<const NoiseSample> samples, float floor) {
    NoiseMoments moments{static_cast<double>(samples.size())};
    for (const NoiseSample& sample : samples) {
        moments.level += sample.level() / moments.count;
        moments.curvature += sample.curvature() * sample.curvature() / moments.count;
        moments.twist += sample.twist() * sample.twist() / moments.count;
        moments.clipped += (sample.pixels[4] <= floor ? 1 : 0) / moments.count;
    }
    return moments;
}

/// The share of pixels at each distance from their sample's mean, in steps of `step`.
FAUXSCOPE_LAZY std::vector<double> noise_histogram(std::span<const NoiseSample> samples,
                                                   double step) {
    constexpr Index below = 20, bins = 70;
    std::vector<double> shares(bins + 1);
    const double weight = 1.0 / (9 * std::ssize(samples));
    for (const NoiseSample& sample : samples) {
        const double level = sample.level();
        for (const float pixel : sample.pixels) {
            const double at = std::clamp((pixel - level) / step + below, 0.0, bins - 1.0);
            const auto bin = static_cast<Index>(at);
            shares[bin] += weight * (bin + 1 - at);
            shares[bin + 1] += weight * (at - bin);
        }
    }
    return shares;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
