#include <doctest/doctest.h>
#include <fauxscope/optics/beads.hpp>

#include "support/ball_scene.hpp"

namespace fauxscope::beads_test {

using doctest::Approx;

/// A Gaussian that leans towards higher x as z rises, with a lobe towards higher y.
double leaning(const Vec3& offset) {
    const Vec3 core = Vec3{offset.z, offset.y, offset.x - 0.4 * offset.z} / Vec3{2.5, 2.6, 2};
    const Vec3 lobe = (offset - Vec3{0, 7, 0}) * 0.5;
    return std::exp(-dot(core, core) / 2) + 0.12 * std::exp(-dot(lobe, lobe) / 2);
}

Volume<float> bead_stack(const std::vector<std::pair<Vec3, double>>& beads, Index planes) {
    Volume<float> stack({planes, 90, 110});
    Rng rng(Stream(Seed{1}, "beads"));
    for_each_voxel(stack.box(), [&](const Index3& p) {
        double value = 100 + 3 * rng.normal();
        for (const auto& [centre, height] : beads)
            if (length(p.as<double>() - centre) < 16)
                value += height * leaning(p.as<double>() - centre);
        stack[p] = static_cast<float>(std::min(value, 1023.0));
    });
    return stack;
}

TEST_CASE("beads average to their PSF, the right way round, without those that would spoil it") {
    for (const double z : {0.0, 1.0}) {
        const Volume<float> stack = bead_stack({{{12.3 * z, 20.4, 20.1}, 500},
                                                {{14.5 * z, 22, 48.5}, 700},
                                                {{11 * z, 60.7, 30.2}, 400},
                                                {{13 * z, 25, 85}, 1500},
                                                {{13 * z, 88, 50}, 500},
                                                {{13 * z, 60, 75}, 500},
                                                {{13 * z, 60, 86}, 500}},
                                               z == 0 ? 1 : 27);
        const BeadAverage average = average_beads(stack, "beads.tif");
        CHECK(average.found == 7);
        CHECK(average.used == 3);
        CHECK(testing::total(average.psf.values()) == Approx(1));
        const Index3 centre = average.psf.shape() / Index3::all(2);
        double worst = 0;
        for_each_voxel(average.psf.box(), [&](const Index3& p) {
            const double share = average.psf[p] / average.psf[centre];
            worst = std::max(worst, std::abs(share - leaning((p - centre).as<double>())));
        });
        CHECK(worst < 0.05);
        CHECK_THROWS_WITH_AS(measured_kernel(stack, {1, 1, 1}, {1, 1, 1}, "beads.tif"),
                             doctest::Contains("--beads"), FileError);
    }
}

TEST_CASE("a stack with no usable bead is refused") {
    CHECK_THROWS_WITH_AS(average_beads(bead_stack({}, 9), "a"), doctest::Contains("no bead"),
                         FileError);
    CHECK_THROWS_WITH_AS(average_beads(Volume<float>({1, 1, 1}), "a"), doctest::Contains("no bead"),
                         FileError);
    CHECK_THROWS_WITH_AS(average_beads(bead_stack({{{0, 40, 40}, 2000}}, 1), "a"),
                         doctest::Contains("saturated"), FileError);
    CHECK_THROWS_WITH_AS(average_beads(Volume<float>({1, 9, 9}, NAN), "a"),
                         doctest::Contains("finite"), FileError);
}

}  // namespace fauxscope::beads_test
