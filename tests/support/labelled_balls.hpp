#pragma once

#include <vector>

#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/optics/camera.hpp>

namespace fauxscope::testing {

/// Even balls, or discs in one plane, with slightly blurred edges and ids from 1.
struct LabelledBalls {
    Volume<float> light;
    Volume<Label> ids;

    LabelledBalls(const Index3& shape, const std::vector<Vec3>& centres, double radius, float level)
        : light(shape), ids(shape) {
        for_each_voxel(light.box(), [&](const Index3& p) {
            for (std::size_t i = 0; i < centres.size(); ++i)
                if (length(p.as<double>() - centres[i]) < radius) ids[p] = i + 1;
            light[p] = ids[p] != 0 ? level : 0;
        });
        gaussian_blur(light, light, Vec3::all(1));
    }
};

/// What `camera` reads where `electrons` plus `stray` are due.
inline Volume<float> photographed(View<const float> electrons, float stray, CameraParams camera) {
    camera.exposure_s = camera.efficiency = 1;
    Volume<float> photons(electrons);
    for (float& value : photons.values()) value += stray;
    const Index3 margin = camera_margin(camera);
    Volume<float> counts(photons.box().grown(margin * -1).shape());
    expose(photons, counts.box(), camera, Stream(Seed{5}, "test", 0), counts);
    return counts;
}

}  // namespace fauxscope::testing
