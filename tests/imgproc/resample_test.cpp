#include <fauxscope/imgproc/resample.hpp>

#include <doctest/doctest.h>

#include <fauxscope/math/statistics.hpp>

#include "support/test_volumes.hpp"

namespace fauxscope::resample_test {

using namespace test_volumes;

TEST_CASE("interpolation is exact for a ramp and holds the border's value beyond it") {
    const Vec3 slope{5, -2, 0.5};
    Volume<float> ramp({3, 4, 5});
    for_each_voxel(ramp.box(), [&](const Index3& p) {
        ramp[p] = static_cast<float>(dot(slope, p.as<double>()));
    });
    CHECK(interpolate(ramp, {0.25, 2.5, 3.75}) == dot(slope, {0.25, 2.5, 3.75}));
    CHECK(interpolate(ramp, {-1e300, 3, 1e300}) == ramp(0, 3, 4));
}

TEST_CASE("enlarging interpolates linearly") {
    const Lattice from{{2, 1, 0.5}, {1, 0, -3}}, to{{0.7, 1, 0.2}, {-1, 0.3, -3.5}};
    for (const Index3& shape : awkward_shapes) {
        const Volume<float> in = noise(shape, 12);
        CHECK(worst_error(resample(in, from, to, {9, 5, 50}), [&](const Index3& p) {
                  return interpolate(in, (to.position_um(p) - from.origin_um) / from.step_um);
              }) < 1e-6);
        CHECK(resample(in, from, from, shape) == in);
    }
}

TEST_CASE("shrinking by whole factors takes the mean of each block") {
    const Volume<float> in = noise({4, 9, 80}, 13);
    const Index3 block{2, 3, 4};
    const Lattice to{block.as<double>(), {0.5, 1, 1.5}};
    CHECK(worst_error(resample(in, {}, to, {2, 3, 20}), [&](const Index3& p) {
              const Box source{p * block, p * block + block};
              return mean(Volume<float>(in.view().crop(source)).values());
          }) < 1e-6);
}

TEST_CASE("shrinking by any factor keeps the mean") {
    const Volume<float> in = noise({7, 23, 50}, 14);
    const Index3 shape{3, 10, 19};
    const Vec3 step = in.shape().as<double>() / shape.as<double>();
    const auto out = resample(in, {}, {step, (step - Vec3::all(1)) * 0.5}, shape, Border::zero);
    CHECK(std::abs(mean(out.values()) - mean(in.values())) < 1e-6);
}

TEST_CASE("resampling applies the border rule and refuses a step of 0") {
    const Volume<float> ones({1, 2, 2}, 1);
    const Lattice shifted{{1, 1, 1}, {5, -0.5, -0.5}};
    CHECK(resample(ones, {}, shifted, {1, 1, 1}, Border::zero)(0, 0, 0) == 0.25f);
    CHECK_THROWS_AS(resample(ones, {{1, 0, 1}}, shifted, {1, 1, 1}), InputError);
}

}  // namespace fauxscope::resample_test
