#include <doctest/doctest.h>
#include <fauxscope/optics/blur.hpp>

#include "support/ball_scene.hpp"

namespace fauxscope::blur_test {

/// The pixels that one lit fine sample gives.
struct Response {
    double total = 0;  ///< As a share of the sample's light.
    Vec3 shift_um, variance_um2;
};

Response respond(const std::vector<Psf>& psfs, const Sampling& sampling, const Index3& lit) {
    const Box region{{-14, -20, -20}, {24, 24, 24}};
    Volume<float> pixels(region.shape());
    const View<float> out = pixels;
    const auto point = [&](const Box& box, Index, std::span<const View<float>> light) {
        if (box.contains(lit)) light[0][lit - box.begin] = 1;
        return box.contains(lit);
    };
    Blur({psfs}, sampling, {0, 9}, region.shape()).apply(point, region, {&out, 1});
    Response response;
    const double sum = testing::total(pixels.values());
    response.total = sum * (sampling.pixels.step_um / sampling.fine().step_um).product();
    for_each_voxel(region, [&](const Index3& p) {
        const Vec3 offset = sampling.pixels.position_um(p) - sampling.fine().position_um(lit);
        response.shift_um = response.shift_um + offset * (pixels[p - region.begin] / sum);
        response.variance_um2 =
            response.variance_um2 + offset * offset * (pixels[p - region.begin] / sum);
    });
    return response;
}

TEST_CASE("a Gaussian keeps a point's light and place, and adds its variance to the pixel's") {
    for (const Index n : {1, 2, 3, 4}) {
        for (const double z_step : {1.0, 0.5, 0.6}) {
            const Response response =
                respond({{{1.5, 0.6, 0.9}}}, {{{1, 0.5, 0.5}}, n, z_step}, {3, 5, 2});
            CHECK(response.total == doctest::Approx(1).epsilon(1e-5));
            CHECK(length(response.shift_um) < 2e-3);
            CHECK(response.variance_um2.y == doctest::Approx(0.36 + 0.25 / 12).epsilon(0.002));
            CHECK(response.variance_um2.x == doctest::Approx(0.81 + 0.25 / 12).epsilon(0.002));
            CHECK(response.variance_um2.z == doctest::Approx(2.25 + 1.0 / 12).epsilon(0.03));
        }
    }
}

TEST_CASE("a measured PSF is convolved, not correlated, and keeps the light") {
    const Sampling sampling{{{1, 0.5, 0.5}}, 2, 0.5};
    const Image<float> measured = testing::lopsided_psf({0.7, 0.3, 0.3});
    const Psf psf{.kernel = measured_kernel(measured.view(), {0.7, 0.3, 0.3},
                                            sampling.fine().step_um, "psf")};
    const Response response = respond({psf}, sampling, {3, 5, 2});
    Vec3 tail_um;
    for_each_voxel(measured.view().box(), [&](const Index3& p) {
        tail_um =
            tail_um + (p - Index3{4, 7, 7}).as<double>() * Vec3{0.7, 0.3, 0.3} * measured.view()[p];
    });
    tail_um = tail_um * (1 / testing::total(measured.values()));
    CHECK(response.total == doctest::Approx(1).epsilon(1e-4));
    CHECK(tail_um.x > 0.15);
    CHECK(length(response.shift_um - tail_um) < 0.05);  // The tail pulls the centre a little.
}

TEST_CASE("PSFs take over from each other slab by slab") {
    // Two PSFs over 9 µm: the first to 3 µm, a blend to 6 µm, then the second.
    const std::vector<Psf> psfs{{{0, 1, 1}}, {{0, 2, 2}}};
    for (const auto& [z, second] :
         {std::pair{-2, 0.0}, {3, 0.0}, {4, 1.0 / 3}, {5, 2.0 / 3}, {6, 1.0}, {12, 1.0}}) {
        const Response response = respond(psfs, {{{1, 0.5, 0.5}}, 1, 1}, {z, 0, 0});
        CHECK(response.total == doctest::Approx(1).epsilon(1e-5));
        CHECK(response.variance_um2.x ==
              doctest::Approx(1 + 3 * second + 0.25 / 12).epsilon(0.003));
    }
}

TEST_CASE("Gaussian widths match Zhang's for an oil objective") {
    const ObjectiveParams lens{1.4, 1.515};
    const ChannelParams light{.excitation_um = 0.488, .emission_um = 0.52};
    const Vec3 widefield = diffraction_sigma_um({}, lens, light) * 1000;
    const Vec3 confocal = diffraction_sigma_um({Modality::confocal}, lens, light) * 1000;
    CHECK(length(widefield - Vec3{219.29, 80.70, 80.70}) < 0.02);
    CHECK(length(confocal - Vec3{150.07, 73.26, 73.26}) < 0.02);
    CHECK_THROWS_AS(widefield_sigma_um({1.4, 1.33}, 0.5), ParameterError);
    CHECK_THROWS_AS(measured_kernel(Volume<float>({3, 9, 9}, 5), {1, 1, 1}, {1, 1, 1}, "flat.tif"),
                    FileError);
}

}  // namespace fauxscope::blur_test
