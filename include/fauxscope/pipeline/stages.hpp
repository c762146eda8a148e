#pragma once

#include <fauxscope/pipeline/render.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// One small area of one plane at each step of its making, all in camera counts.
struct Stages {
    Image<float> specimen;  ///< With no blur, on pixels finer than the camera's.
    Image<float> blurred;   ///< After the optics, on those fine pixels.
    Image<float> sampled;   ///< On the camera's pixels.
    Image<float> noisy;     ///< As the camera reads it.
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The stages of `area`, a box of one plane within the image. The first two have `zoom` times as
/// many pixels along y and x.
inline Stages render_stages(const Prepared& prepared, const Box& area, Index frame = 0,
                            Index zoom = 4) {
    if (area.shape().z != 1 || zoom < 1 || zoom > 16)
        throw InputError("Stages need an area of one plane, and a zoom from 1 to 16.");
    Pictures camera = render(prepared, area, frame, {.clean = true});
    Stages stages{{}, {}, std::move(camera.clean), std::move(camera.image)};

    const Sampling& own = prepared.blur().sampling();
    const Sampling sampling{Sampling{own.pixels, zoom, 0}.fine(), 1, own.z_step_um};
    const Box box{area.begin * Index3{1, zoom, zoom}, area.end * Index3{1, zoom, zoom}};
    ImageInfo info = stages.sampled.info();
    info.shape = box.shape();
    info.spacing_um = info.spacing_um / Vec3{1, 1.0 * zoom, 1.0 * zoom};
    CameraParams ideal = prepared.recipe().camera;
    ideal.crosstalk = 0;
    const auto picture = [&](const PreparedFrame& source, const Blur& blur) {
        Image<float> counts(info);
        const auto photons = detail::gather_photons(prepared, source, blur, box);
        for (Index c = 0; c < info.channels; ++c)
            expose(photons[c], box, ideal, prepared.noise(frame, c), {}, counts.view(0, c));
        return counts;
    };
    PreparedFrame source = *prepared.frame(frame);
    stages.blurred =
        picture(source, detail::make_blur(prepared.recipe(), prepared.mixes(), sampling));
    source.haze.clear();
    stages.specimen = picture(source, detail::plain_blur({}, info.channels, sampling));
    return stages;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
