#pragma once

#include <vector>

#include <fauxscope/core/parameters.hpp>
#include <fauxscope/math/pointwise.hpp>
#include <fauxscope/math/random.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// The linear camera of EMVA 1288, with a noisy multiplying stage for EMCCDs and photomultipliers.
struct CameraParams {
    double exposure_s = 0.1;
    double efficiency = 0.8;
    bool shot_noise = true;
    double excess_noise = 1;
    double read_noise_e = 1.5;
    double crosstalk = 0;
    double gain = 1;
    double offset = 100;
    Index bit_depth = 16;

    static void fields(auto&& visit) {
        using P = CameraParams;
        visit(&P::exposure_s, Field{"exposure_s",
                                    "s",
                                    {0, 3600},
                                    "Time to collect one plane: the longer, the less noisy.",
                                    Rank::primary});
        visit(&P::efficiency, Field{"efficiency", "", {0, 1}, "Share of photons detected."});
        visit(&P::shot_noise,
              Field{"shot_noise", "", {}, "Whether photons arrive at random (Poisson)."});
        visit(&P::excess_noise, Field{"excess_noise",
                                      "",
                                      {1, 4},
                                      "Factor by which multiplication raises the variance: 1 for "
                                      "sCMOS and CCD, 2 for EMCCD."});
        visit(&P::read_noise_e, Field{"read_noise_e",
                                      "electrons",
                                      {0, 1e6},
                                      "Standard deviation of the Gaussian noise of each reading."});
        visit(&P::crosstalk, Field{"crosstalk",
                                   "",
                                   {0, 0.33},
                                   "Share of a pixel's noise that leaks to each neighbour in y and "
                                   "x, which coarsens the grain."});
        visit(&P::gain, Field{"gain",
                              "counts per electron",
                              {1e-6, 1e6},
                              "Conversion from detected photons to stored counts."});
        visit(&P::offset,
              Field{"offset", "counts", {-1e6, 1e6}, "What the camera reads in the dark."});
        visit(&P::bit_depth, Field{"bit_depth",
                                   "bits",
                                   {1, 32},
                                   "Counts are rounded and saturate at this depth, up to 16; 32 "
                                   "stores them as unrounded floats."});
    }
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The type in which the camera's counts are stored. Throws for a depth from 17 to 31.
inline PixelType stored_type(const CameraParams& camera) {
    if (camera.bit_depth <= 16) return camera.bit_depth <= 8 ? PixelType::uint8 : PixelType::uint16;
    if (camera.bit_depth == 32) return PixelType::float32;
    throw ParameterError(concat("camera.bit_depth is ", camera.bit_depth,
                                ", but it must be from 1 to 16, or 32 for floats."));
}

/// How many pixels of light `expose` needs round those it reads out.
inline Index3 camera_margin(const CameraParams& camera) {
    return camera.crosstalk > 0 ? Index3{0, 1, 1} : Index3{};
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Draws what a row of pixels reads, in electrons, where `expected` are due.
class SensorNoise {
public:
    SensorNoise(const CameraParams& camera, const Stream& stream, Index width)
        : camera_(camera),
          shot_(stream.named("shot")),
          excess_(stream.named("excess")),
          read_(stream.named("read")),
          normal_(camera.read_noise_e > 0 ? width : 0) {}

    void draw(const Index3& first, std::span<const float> expected, std::span<float> electrons) {
        if (camera_.shot_noise)
            fill_poisson(shot_.at(first.z, first.y), first.x, expected, electrons);
        else
            std::copy(expected.begin(), expected.end(), electrons.begin());
        if (camera_.shot_noise && camera_.excess_noise > 1.001) {
            const auto scale = static_cast<float>(camera_.excess_noise - 1);
            map_row(electrons, [&](auto e) { return e / scale; }, electrons.data());
            fill_gamma(excess_.at(first.z, first.y), first.x, electrons, electrons);
            map_row(electrons, [&](auto e) { return e * scale; }, electrons.data());
        }
        if (normal_.empty()) return;
        const auto sd = static_cast<float>(camera_.read_noise_e);
        fill_normal(read_.at(first.z, first.y), first.x, normal_);
        map_row(
            electrons, [&](auto e, auto n) { return e + n * sd; }, electrons.data(),
            normal_.data());
    }

private:
    const CameraParams& camera_;
    Stream shot_, excess_, read_;
    std::vector<float> normal_;
};

/// Replaces the inner pixels of the plane `electrons` by `expected` plus the smoothed noise.
inline void leak_noise(View<const float> expected, float leak, View<float> electrons) {
    const auto [planes, height, width] = expected.shape();
    const float own = 1 - 2 * leak;
    const auto mix = [&](auto a, auto b, auto c) { return (a + c) * leak + b * own; };
    Volume<float> across({planes, height, width - 2});
    for (Index y = 0; y < height; ++y) {
        float* noise = electrons.row(0, y).data();
        map_row(
            electrons.row(0, y), [](auto e, auto due) { return e - due; }, noise,
            &expected(0, y, 0));
        map_row(across.row(0, y), mix, noise, noise + 1, noise + 2);
    }
    for (Index y = 1; y < height - 1; ++y)
        map_row(
            electrons.row(0, y).subspan(1, width - 2),
            [&](auto due, auto a, auto b, auto c) { return due + mix(a, b, c); },
            &expected(0, y, 1), &across(0, y - 1, 0), &across(0, y, 0), &across(0, y + 1, 0));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Reads out the pixels of `box`. `photons_per_s` covers `box` grown by `camera_margin`; negative
/// light counts as none. `counts` gets the noisy, rounded values and `clean` their expectation,
/// unrounded; either may be empty. Draws depend on `stream` and the pixel's index alone, so each
/// frame and channel needs its own stream.
inline void expose(View<const float> photons_per_s, const Box& box, const CameraParams& camera,
                   const Stream& stream, View<float> counts, View<float> clean = {}) {
    const Index3 margin = camera_margin(camera), first = box.begin - margin;
    require_same_shape(photons_per_s, box.grown(margin), "expose");
    const auto [planes, height, width] = photons_per_s.shape();
    const auto yield = static_cast<float>(camera.exposure_s * camera.efficiency);
    const auto gain = static_cast<float>(camera.gain), offset = static_cast<float>(camera.offset);
    const bool whole = stored_type(camera) != PixelType::float32;
    const auto full = static_cast<float>((Index{1} << camera.bit_depth) - 1);
    const auto detect = [&](auto photons) { return simd::max(photons * yield, simd::Floats{}); };
    const auto amplify = [&](auto electrons) { return electrons * gain + offset; };
    const auto digitise = [&](auto electrons) {
        return whole ? simd::round(simd::clamp(amplify(electrons), 0, full)) : amplify(electrons);
    };
    detail::SensorNoise noise(camera, stream, width);
    // Without crosstalk one row at a time will do, and stays in the nearest cache.
    const Index rows = margin.y > 0 ? height : 1;
    Volume<float> expected({1, rows, width}), electrons({1, rows, width});
    for (Index z = 0; z < planes; ++z) {
        for (Index top = 0; top < height; top += rows) {
            for (Index y = 0; y < rows; ++y) {
                map_row(expected.row(0, y), detect, &photons_per_s(z, top + y, 0));
                if (counts.size() > 0)
                    noise.draw(first + Index3{z, top + y, 0}, expected.row(0, y),
                               electrons.row(0, y));
            }
            if (margin.y > 0)
                detail::leak_noise(expected, static_cast<float>(camera.crosstalk), electrons);
            for (Index y = margin.y; y < rows - margin.y; ++y) {
                const Index row = top + y - margin.y;
                if (clean.size() > 0)
                    map_row(clean.row(z, row), amplify, &expected(0, y, margin.x));
                if (counts.size() > 0)
                    map_row(counts.row(z, row), digitise, &electrons(0, y, margin.x));
            }
        }
    }
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
