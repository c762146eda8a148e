#include <doctest/doctest.h>

#include <fauxscope/specimen/learning/cut_out.hpp>

#include "support/labelled_balls.hpp"

namespace fauxscope::cut_out_test {

TEST_CASE("a cut-out is the object alone, without background, noise or an unlabelled neighbour") {
    const CameraParams camera{.gain = 2};
    for (const Index planes : {1, 31}) {
        const double z = planes == 1 ? 0 : 15;
        const Index3 shape{planes, 50, 70}, margin{planes == 1 ? 0 : 6, 7, 7};
        const testing::LabelledBalls alone(shape, {{z, 13, 25}}, 10, 200);
        const testing::LabelledBalls both(shape, {{z, 13, 25}, {z, 15, 47}}, 10, 200);
        const CutOut cut = cut_out(testing::photographed(both.light, 30, camera), alone.ids,
                                   measure_regions(alone.ids)[0], margin, camera);
        double inside = 0, outside = 0, rim = 0;
        Index count = 0;
        for_each_voxel(cut.box & alone.ids.box(), [&](const Index3& p) {
            const double light = cut.light[p - cut.box.begin], error = light - 2 * alone.light[p];
            if (!cut.box.grown({planes == 1 ? 0 : -1, -1, -1}).contains(p)) rim += light;
            if (alone.ids[p] == 0) outside = std::max(outside, std::abs(error));
            if (alone.light[p] < 199) return;
            inside += error * error;
            ++count;
        });
        CHECK(inside / count < 0.35 * noise_variance(camera, 560));
        CHECK(outside < 0.2 * 400);
        CHECK(rim == 0);
    }
}

TEST_CASE("denoising keeps the contrast of a texture as strong as the noise") {
    const CameraParams camera{.read_noise_e = 0};
    Volume<float> light({1, 200, 200});
    for_each_voxel(light.box(), [&](const Index3& p) {
        light[p] = static_cast<float>(400 + 40 * math::sin(0.7 * p.x) * math::sin(0.5 * p.y));
    });
    const Volume<float> clean = without_noise(testing::photographed(light, 0, camera), camera);
    CHECK(variance(clean.values()) == doctest::Approx(40 * 40 / 4.0).epsilon(0.2));
    light.view().fill(400);
    const Volume<float> even = without_noise(testing::photographed(light, 0, camera), camera);
    CHECK(variance(even.values()) < 0.05 * 400);
}

}  // namespace fauxscope::cut_out_test
