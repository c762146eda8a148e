#include <doctest/doctest.h>
#include <fauxscope/math/statistics.hpp>
#include <fauxscope/optics/camera.hpp>

namespace fauxscope::camera_test {

constexpr Box sensor{{0, 0, 0}, {1, 200, 200}};

Volume<float> flat_field(const CameraParams& camera, float photons_per_s, Index frame = 0) {
    Volume<float> counts(sensor.shape());
    expose(Volume<float>(sensor.grown(camera_margin(camera)).shape(), photons_per_s), sensor,
           camera, Stream(Seed{3}, "test", frame), counts);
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

TEST_CASE("sharpening subtracts the binomial mean, from the clean image too") {
    const CameraParams camera{.exposure_s = 1,
                              .efficiency = 1,
                              .shot_noise = false,
                              .read_noise_e = 0,
                              .crosstalk = 0.1,
                              .sharpen = 2};
    Volume<float> light({1, 9, 9}), counts({1, 5, 5}), clean({1, 5, 5});
    light(0, 4, 4) = 160;
    expose(light, counts.box(), camera, Stream(Seed{}, "test"), counts, clean);
    for (const Volume<float>& image : {counts, clean}) {
        CHECK(image(0, 2, 2) == doctest::Approx(100 + 160 + 2 * 120));
        CHECK(image(0, 2, 3) == doctest::Approx(100 - 2 * 20));
        CHECK(image(0, 1, 1) == doctest::Approx(100 - 2 * 10));
        CHECK(image(0, 0, 0) == 100);
    }
}

/// What EMVA 1288 reads from two flat fields: their difference has the noise, and their
/// covariance the fixed pattern.
struct Transfer {
    double mean, temporal, spatial;
};

Transfer transfer(const CameraParams& camera, float photons_per_s) {
    const Volume<float> first = flat_field(camera, photons_per_s);
    Volume<float> difference = flat_field(camera, photons_per_s, 1);
    add_scaled(difference, first, -1);
    const double temporal = variance(difference.values()) / 2;
    return {mean(first.values()), temporal, variance(first.values()) - temporal};
}

TEST_CASE("a photon transfer recovers what was set, for each type of camera and binning") {
    using doctest::Approx;
    for (const CameraType type :
         {CameraType::ccd, CameraType::emccd, CameraType::scmos, CameraType::pmt}) {
        for (const Index binning : {1, 2}) {
            CameraParams camera = typical_camera(type, {.exposure_s = 1, .binning = binning});
            camera.bit_depth = 32;
            camera.hot_pixels = 0;
            camera.prnu = 0.03;
            CameraParams brief = camera, lengthy = camera;
            brief.exposure_s = brief.clock_charge_e = lengthy.clock_charge_e = 0;
            brief.dsnu_e = camera.read_noise_e;
            lengthy.exposure_s = 3600;
            const Transfer dark = transfer(camera, 0), lit = transfer(camera, 1000),
                           bias = transfer(brief, 0);
            const double signal = lit.mean - dark.mean, pixels = binning * binning;
            const double readings = camera.bin_on_chip ? 1 : pixels;
            const double gain = (lit.temporal - dark.temporal) / signal / camera.excess_noise;
            INFO(names_of(type)[static_cast<int>(type)], binning);
            CHECK(gain / camera.gain / camera.em_gain == Approx(1).epsilon(0.015));
            CHECK(signal / gain / (1000 * pixels) / camera.efficiency == Approx(1).epsilon(0.015));
            CHECK(std::sqrt(bias.temporal / readings) / camera.gain / camera.read_noise_e ==
                  Approx(1).epsilon(0.015));
            CHECK(std::sqrt(bias.spatial / readings) / camera.gain / brief.dsnu_e ==
                  Approx(1).epsilon(0.02));
            CHECK(std::sqrt(lit.spatial - dark.spatial) / signal * binning / camera.prnu ==
                  Approx(1).epsilon(0.05));
            CHECK((transfer(lengthy, 0).mean - bias.mean) / gain / (3600 * pixels) /
                      camera.dark_e_per_s ==
                  Approx(1).epsilon(0.015));
        }
    }
}

TEST_CASE("the well fills, and clock-induced charge shows as single events") {
    const CameraParams full{.exposure_s = 1, .read_noise_e = 0, .gain = 2, .full_well_e = 5000};
    CHECK(quantile(flat_field(full, 1e5f).values(), 0) == 10100);
    CHECK(quantile(flat_field(full, 1e5f).values(), 1) == 10100);
    const Volume<float> dark =
        flat_field({.read_noise_e = 0, .em_gain = 300, .clock_charge_e = 0.02}, 0);
    const auto events = std::count(dark.values().begin(), dark.values().end(), 400.0f);
    CHECK(std::abs(events - 0.02 * std::exp(-0.02) * sensor.size()) < 5 * std::sqrt(800.0));
}

TEST_CASE("hot and noisy pixels stay put from frame to frame, until the sensor is swapped") {
    CameraParams camera{.exposure_s = 1,
                        .read_noise_e = 2,
                        .bit_depth = 32,
                        .read_noise_spread = 0.5,
                        .hot_pixels = 0.01,
                        .hot_e_per_s = 4000};
    const Volume<float> a = flat_field(camera, 0), b = flat_field(camera, 0, 1);
    camera.serial = 1;
    const Volume<float> other = flat_field(camera, 0);
    Index hot = 0, moved = 0, shared = 0;
    double products = 0;
    for_each_voxel(sensor, [&](const Index3& p) {
        hot += a[p] > 500;
        moved += (a[p] > 500) != (b[p] > 500);
        shared += a[p] > 500 && other[p] > 500;
        if (a[p] < 500) products += std::abs((a[p] - 100) * (b[p] - 100));
    });
    CHECK(std::abs(hot - 400) < 5 * 20);
    CHECK(moved == 0);
    CHECK(shared < 20);
    CHECK(mean(a.values()) == doctest::Approx(140).epsilon(0.08));
    // Were a pixel's noise drawn anew in each frame, this would be lower by exp(-0.25).
    CHECK(products / (sensor.size() - hot) ==
          doctest::Approx(4 * 2 / std::numbers::pi).epsilon(0.04));
}

}  // namespace fauxscope::camera_test
