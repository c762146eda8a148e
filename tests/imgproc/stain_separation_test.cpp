#include <doctest/doctest.h>
#include <fauxscope/imgproc/stain_separation.hpp>
#include <fauxscope/math/random_scalar.hpp>

namespace fauxscope::stain_separation_test {

Vec3 unit(const Vec3& v) { return v * (1 / length(v)); }
std::array<Vec3, 2> ruifrok() { return {unit({0.65, 0.70, 0.29}), unit({0.07, 0.99, 0.11})}; }

TEST_CASE("unmixing undoes the Beer-Lambert law, and white and black stay finite") {
    const Vec3 white{250, 240, 245};
    const auto stains = ruifrok();
    Volume<float> rgb({3, 1, 3});
    for (int c = 0; c < 3; ++c) {
        rgb(c, 0, 0) =
            static_cast<float>(white[c] * std::pow(10, -0.7 * stains[0][c] - 0.2 * stains[1][c]));
        rgb(c, 0, 1) = static_cast<float>(white[c]);
    }
    const Volume<float> amounts = unmix_stains(optical_densities(rgb, white), stains);
    CHECK(amounts(0, 0, 0) == doctest::Approx(0.7));
    CHECK(amounts(1, 0, 0) == doctest::Approx(0.2));
    CHECK(amounts(0, 0, 1) == doctest::Approx(0));
    CHECK(std::isfinite(amounts(0, 0, 2) + amounts(1, 0, 2)));
}

TEST_CASE("the stains are found where some pixels hold each alone") {
    const auto stains = ruifrok();
    Rng rng(Stream(Seed{1}, "mixes"));
    std::vector<Vec3> densities;
    for (int i = 0; i < 2000; ++i) {
        const double share = std::clamp(rng.uniform(-0.1, 1.1), 0.0, 1.0);
        densities.push_back((stains[0] * share + stains[1] * (1 - share)) * rng.uniform(0, 1));
    }
    const auto found = estimate_stains(densities);
    for (int i = 0; i < 2; ++i) CHECK(length(found[i] - stains[i]) < 1e-6);
    CHECK_THROWS_AS(estimate_stains(std::vector<Vec3>(100, stains[0])), InputError);
    CHECK_THROWS_AS(estimate_stains(std::vector<Vec3>(100)), InputError);
}

TEST_CASE("a singular stain matrix is refused") {
    const auto [h, e] = ruifrok();
    const Volume<float> densities({3, 1, 1});
    CHECK(stain_independence(std::array{Vec3{2, 0, 0}, Vec3{1, 1, 0}}) ==
          doctest::Approx(std::sqrt(0.5)));
    CHECK_THROWS_AS(unmix_stains(densities, std::array{h, h * 2}), InputError);
    CHECK_THROWS_AS(unmix_stains(densities, std::array{h, e, h + e}), InputError);
    CHECK_THROWS_AS(unmix_stains(densities, std::array{h, Vec3{}}), InputError);
}

}  // namespace fauxscope::stain_separation_test
