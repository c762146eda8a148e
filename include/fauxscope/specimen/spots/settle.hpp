#pragma once

#include <memory>
#include <optional>
#include <string>

#include <fauxscope/io/interpret.hpp>
#include <fauxscope/specimen/spots/recipe.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline bool shows_spots(const ChannelParams& channel) { return lower_case(channel.dye) == "spots"; }

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The frames and shape of a real background, as the spots will see them.
FAUXSCOPE_LAZY ImageInfo background_info(const Asset& file, bool planes_are_frames) {
    ImageInfo info = file.image().info();
    info.channels = 1;
    info.rgb = false;
    if (planes_are_frames && info.frames == 1) {
        std::swap(info.frames, info.shape.z);
        info.spacing_um.z = 0;
    }
    return info;
}

/// Whether the setting `key` is without effect under the noise model called `model`.
FAUXSCOPE_LAZY bool overruled_by_noise_model(std::string_view key, std::string_view model,
                                             const std::vector<ChannelParams>& channels) {
    for (std::size_t c = 0; c < channels.size(); ++c)
        for (const char* light : {".photons_per_s", ".background_per_s"})
            if (key == concat("channels.", c, light))
                return model != "camera" && detail::shows_spots(channels[c]);
    if (key == "noise.snr") return model != "gaussian" && model != "poisson";
    if (key == "noise.amplitude") return model != "gaussian" && model != "none";
    if (key == "noise.level") return model != "poisson";
    const bool kept =
        key == "camera.exposure_s" || key == "camera.offset" || key == "camera.bit_depth";
    return model != "camera" && key.starts_with("camera.") && !kept;
}

/// `check_background`, with advice for the model `spots`.
inline void check_spots_background(const ImageInfo& info, std::string_view name,
                                   const Index3& shape, Index frames) {
    const char* advice =
        "The image takes the background's size, so give it none, or crop the file.";
    if (info.shape.z > 1 && shape.z == 1)
        advice =
            "A stack needs a 3D preset, or an image.shape.z above 1. If it is a movie, set "
            "background.planes_are_frames to true.";
    if (info.shape.z == 1 && shape.z > 1)
        advice = "A 2D background needs a 2D preset, or an image.shape.z of 1.";
    check_background(info, name, shape, frames, advice);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline std::string asset_name(const Asset& asset, std::string_view key) {
    return asset.path.empty() ? std::string(key) : asset.path;
}

FAUXSCOPE_LAZY FAUXSCOPE_COLD std::shared_ptr<const Image<float>> spots_background(
    const SpotBackgroundParams& params) {
    const Image<float>& whole = params.file.image();
    const ImageInfo info = background_info(params.file, params.planes_are_frames);
    if (info == whole.info() && params.channel <= 0) return {params.file.arrays, &whole};
    const Image<float> one =
        select_channel(whole, params.channel < 0 ? std::nullopt : std::optional(params.channel),
                       asset_name(params.file, "background.file"));
    auto image = std::make_shared<Image<float>>(info);
    std::copy(one.values().begin(), one.values().end(), image->values().begin());
    return image;
}

/// The image takes the background's grid, and shows nothing but spots on it.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void settle_on_background(SpotsRecipe& recipe) {
    const ImageInfo info =
        background_info(recipe.background.file, recipe.background.planes_are_frames);
    const bool fits = (info.shape.z > 1) == (recipe.image.shape.z > 1);
    check_spots_background(info, asset_name(recipe.background.file, "background.file"),
                           fits ? info.shape : recipe.image.shape, recipe.time.frames);
    recipe.image.shape = info.shape;
    if (recipe.image.calibrated) {
        for (int axis = 0; axis < 3; ++axis)
            if (info.spacing_um[axis] > 0) recipe.image.voxel_um[axis] = info.spacing_um[axis];
        if (info.frames > 1 && info.frame_interval_s > 0)
            recipe.time.interval_s = info.frame_interval_s;
    }
    recipe.cells.drawn = false;
    std::erase_if(recipe.channels,
                  [](const ChannelParams& channel) { return !shows_spots(channel); });
    for (ChannelParams& channel : recipe.channels) channel.background_per_s = 0;
}

/// The mean of the background's first frame, or the even level if there is none.
FAUXSCOPE_LAZY FAUXSCOPE_COLD double poisson_level(const SpotsRecipe& recipe) {
    if (!recipe.background.file) return recipe.noise.level;
    const auto background = spots_background(recipe.background);
    const auto first = background->values().first(background->shape().product());
    return std::max(0.0, std::accumulate(first.begin(), first.end(), 0.0) / first.size());
}

/// Makes the camera a photon counter, or a noiseless one with Gaussian read noise.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void settle_noise(SpotsRecipe& recipe) {
    const SpotNoiseParams& noise = recipe.noise;
    const bool poisson = noise.model == SpotNoise::poisson;
    const double level = poisson ? poisson_level(recipe) : 0;
    const double root = (noise.snr + std::sqrt(noise.snr * noise.snr + 4 * level)) / 2;
    const double amplitude = poisson ? noise.snr * root : noise.amplitude;
    CameraParams& camera = recipe.camera;
    if (!(std::max(amplitude, level) < 1e9 * camera.exposure_s))
        throw ParameterError(concat("camera.exposure_s is ", camera.exposure_s,
                                    ", too short for spots of ", rounded(amplitude), " counts on ",
                                    rounded(level), ". Raise it."));
    camera = {.exposure_s = camera.exposure_s,
              .efficiency = 1,
              .shot_noise = poisson,
              .read_noise_e = noise.model == SpotNoise::gaussian ? amplitude / noise.snr : 0,
              .offset = camera.offset,
              .bit_depth = camera.bit_depth};
    for (ChannelParams& channel : recipe.channels) {
        if (!shows_spots(channel)) continue;
        channel.photons_per_s = amplitude / camera.exposure_s;
        channel.background_per_s = recipe.background.file ? 0 : level / camera.exposure_s;
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Fits the grid to a real background, and the light and camera to the SNR. `prepare` calls it.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void settle(SpotsRecipe& recipe) {
    if (std::none_of(recipe.channels.begin(), recipe.channels.end(), detail::shows_spots))
        throw ParameterError("No channel shows the spots. Set channels.0.dye to spots.");
    if (recipe.background.file) detail::settle_on_background(recipe);
    if (recipe.noise.model != SpotNoise::camera) detail::settle_noise(recipe);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
