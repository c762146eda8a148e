#include <cmath>

#include <doctest/doctest.h>
#include <fauxscope/optics/attenuation.hpp>

namespace fauxscope::attenuation_test {

TEST_CASE("light is dimmed by the tissue between it and the objective, gaps left out") {
    // Two slabs, from 10 to 30 µm and from 50 to 80 µm.
    Tissue tissue{{{{3, 1, 1}}, Volume<float>({35, 2, 2})}, 225};
    for_each_voxel(tissue.inside_um.values.box(), [&](const Index3& p) {
        tissue.inside_um.values[p] =
            std::max(10 - std::abs(3.0f * p.z - 20), 15 - std::abs(3.0f * p.z - 65));
    });
    const Box box{{}, {1, 3, 21}};
    const auto left = [&](StackEnd end, double z_um) {
        Volume<float> light(box.shape(), 1);
        Shadow(tissue, end, {}, box).dim(z_um, light);
        return light(0, 2, 20);
    };
    for (const auto& [z_um, above_um] :
         {std::pair{5, 0}, {20, 10}, {40, 20}, {60, 30}, {200, 50}}) {
        CHECK(left(StackEnd::first_plane, z_um) ==
              doctest::Approx(std::pow(1 + above_um / 225.0, -6)));
        CHECK(left(StackEnd::last_plane, z_um) ==
              doctest::Approx(std::pow(1 + (50 - above_um) / 225.0, -6)));
    }
}

}  // namespace fauxscope::attenuation_test
