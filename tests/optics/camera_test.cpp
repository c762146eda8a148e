#include <doctest/doctest.h>
#include <fauxscope/math/statistics.hpp>
#include <fauxscope/optics/camera.hpp>

namespace fauxscope::camera_test {

constexpr Box sensor{{0, 0, 0}, {1, 200, 200}};

Volume<float> flat_field(const CameraParams& camera, float photons_per_s) {
    Volume<float> counts(sensor.shape());
    expose(Volume<float>(sensor.grown(camera_margin(camera)).shape(), photons_per_s), sensor,
           camera, Stream(Seed{3}, "test"), counts);
    return counts;
}

TEST_CASE("mean and variance follow the linear camera model") {
    for (const double excess : {1.0, 1.4, 2.0}) {
        const CameraParams camera{.exposure_s = 0.5,
                                  .efficiency = 0.8,
                                  .excess_noise = excess,
                                  .read_noise_e = 2,
                                  .gain = 3,
                                  .offset = 100};
        for (const float photons : {0.0f, 10.0f, 2000.0f}) {
            const Volume<float> counts = flat_field(camera, photons);
            const double electrons = 0.4 * photons,
                         expected = 9 * (excess * electrons + 4) + 1.0 / 12;
            CHECK(std::abs(mean(counts.values()) - (100 + 3 * electrons)) <
                  5 * std::sqrt(expected / sensor.size()));
            CHECK(variance(counts.values()) == doctest::Approx(expected).epsilon(0.05));
        }
    }
}

TEST_CASE("counts are whole and saturate at both ends, unless they are floats") {
    CameraParams camera{.exposure_s = 1, .read_noise_e = 5, .offset = 0, .bit_depth = 10};
    CHECK(quantile(flat_field(camera, 1e9f).values(), 0) == 1023);
    CHECK(quantile(flat_field(camera, -7).values(), 0.4) == 0);
    camera.bit_depth = 32;
    CHECK(quantile(flat_field(camera, 0).values(), 0.1587) == doctest::Approx(-5).epsilon(0.03));
    camera.bit_depth = 24;
    CHECK_THROWS_AS(flat_field(camera, 0), ParameterError);
}

TEST_CASE("crosstalk correlates neighbours as its three taps predict") {
    const CameraParams camera{.read_noise_e = 10, .crosstalk = 0.2, .offset = 0, .bit_depth = 32};
    const Volume<float> counts = flat_field(camera, 0);
    const double squares = 0.6 * 0.6 + 2 * 0.2 * 0.2, spread = variance(counts.values());
    double products = 0;
    for_each_voxel({{}, {1, 199, 200}},
                   [&](const Index3& p) { products += counts[p] * counts[p + Index3{0, 1, 0}]; });
    CHECK(spread == doctest::Approx(100 * squares * squares).epsilon(0.05));
    CHECK(products / (199 * 200) / spread ==
          doctest::Approx(2 * 0.2 * 0.6 / squares).epsilon(0.02));
}

}  // namespace fauxscope::camera_test
