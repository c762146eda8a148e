#pragma once

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/math/pointwise.hpp>
#include <fauxscope/math/random.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// White noise smoothed by a Gaussian of `sigma` voxels, with a standard deviation of 1.
FAUXSCOPE_LAZY Volume<float> smooth_noise(const Stream& stream, const Index3& shape,
                                          const Vec3& sigma) {
    Volume<float> noise(shape);
    fill_normal(stream, 0, noise.values());
    gaussian_blur(noise, noise, sigma, Border::mirror);
    double gain = 1;
    for (int axis = 0; axis < 3; ++axis) {
        double squares = 0;
        for (const double tap : gaussian_taps(sigma[axis])) squares += tap * tap;
        gain /= std::sqrt(squares);
    }
    map_row(
        noise.values(), [scale = static_cast<float>(gain)](auto v) { return v * scale; },
        noise.values().data());
    return noise;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
