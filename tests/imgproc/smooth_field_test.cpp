#include <doctest/doctest.h>
#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/imgproc/smooth_field.hpp>

#include "support/test_volumes.hpp"

namespace fauxscope::smooth_field_test {

TEST_CASE("sampling a plane of a field is trilinear interpolation, also past its edges") {
    const SmoothField field{{{3, 2, 2.5}, {-1, 0.5, 2}}, test_volumes::noise({4, 6, 7}, 3)};
    const Lattice fine{{1, 0.4, 0.3}, {0, 0.1, -0.2}};
    const Box box{{0, -5, -4}, {1, 40, 75}};
    FieldSampler sampler(field, fine, box);
    Volume<float> plane(box.shape());
    for (const Index z : {-4, 0, 3, 20}) {
        sampler.combine(static_cast<double>(z), plane, [](auto, auto value) { return value; });
        double worst = 0;
        for_each_voxel(box.plane(z), [&](const Index3& p) {
            const float expected =
                interpolate(field.values, (fine.position_um(p) - field.lattice.origin_um) /
                                              field.lattice.step_um);
            worst = std::max<double>(worst, std::abs(plane[p - box.plane(z).begin] - expected));
        });
        CHECK(worst < 1e-5);
    }
}

}  // namespace fauxscope::smooth_field_test
