#pragma once

#include <limits>

#include <fauxscope/math/pointwise.hpp>
#include <fauxscope/scene/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The recipe's camera, less what a real background brings with it: offset, rounding and range.
inline CameraParams camera_over_background(CameraParams camera) {
    camera.offset = 0;
    camera.bit_depth = 32;
    return camera;
}

/// The background under one channel of one frame.
FAUXSCOPE_LAZY View<const float> background_view(const Image<float>& background, Index frame,
                                                 Index channel) {
    const ImageInfo& info = background.info();
    return background.view(info.frames == 1 ? 0 : frame, info.channels == 1 ? 0 : channel);
}

/// Adds `background` to `counts`, which are first rounded and then saturate, as `type` needs.
FAUXSCOPE_LAZY void add_background(View<const float> background, PixelType type,
                                   View<float> counts) {
    if (type == PixelType::float32 || type == PixelType::float64)
        return add_scaled(counts, background, 1);
    const auto [low, high] = with_pixel_type(type, []<class T>(T) {
        return std::pair(static_cast<float>(std::numeric_limits<T>::lowest()),
                         static_cast<float>(std::numeric_limits<T>::max()));
    });
    map_voxels(
        counts,
        [low = low, high = high](auto added, auto real) {
            return simd::clamp(simd::round(added) + real, low, high);
        },
        counts, background);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
