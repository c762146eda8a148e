#include <fauxscope/imgproc/median.hpp>

#include <doctest/doctest.h>

#include "support/test_volumes.hpp"

namespace fauxscope::median_test {

using namespace test_volumes;

TEST_CASE("the median filter agrees with sorting each window, in place too") {
    std::vector<Index3> shapes(std::begin(awkward_shapes), std::end(awkward_shapes));
    shapes.push_back({20, 30, 33});
    for (const Index3& shape : shapes) {
        const Volume<float> in = noise(shape, 4);
        Volume<float> out = in;
        median_filter(out, out);
        const auto direct = [&](const Index3& p) {
            std::vector<float> window;
            for_each_voxel({p - Index3::all(1), p + Index3::all(2)}, [&](Index3 q) {
                for (int axis = 0; axis < 3; ++axis)
                    q[axis] = std::clamp<Index>(q[axis], 0, shape[axis] - 1);
                window.push_back(in[q]);
            });
            std::sort(window.begin(), window.end());
            return window[13];
        };
        CHECK(worst_error(out, direct) == 0);
    }
}

}  // namespace fauxscope::median_test
