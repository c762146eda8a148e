#include <doctest/doctest.h>
#include <fauxscope/imgproc/haralick.hpp>

namespace fauxscope::haralick_test {

TEST_CASE("Haralick features agree with mahotas") {
    Volume<std::uint8_t> picture({1, 13, 17});
    for_each_voxel(picture.box(), [&](const Index3& p) {
        const auto [z, y, x] = p;
        if ((y - 6) * (y - 6) + (x - 8) * (x - 8) < 50)
            picture[p] = (y * y * 3 + x * 5 + x * y % 7) % 11 + (x + y) / 4 + 1;
    });
    // mahotas 1.4.18: haralick(picture, ignore_zeros=True, use_x_minus_y_variance=True).mean(0)
    const HaralickFeatures expected{0.00991469803, 21.61014971, 0.1340168709, 12.48756026,
                                    0.2219737549,  17.56840884, 28.34009134,  4.297864575,
                                    6.859350132,   6.99537396,  3.269455428,  -0.1497144951,
                                    0.818621571};
    const HaralickFeatures features = haralick_features(picture);
    for (std::size_t i = 0; i < expected.size(); ++i)
        CHECK(features[i] == doctest::Approx(expected[i]).epsilon(1e-8));
}

TEST_CASE("a flat picture has no contrast or entropy, and a lone pixel no features") {
    CHECK(haralick_features(Volume<std::uint8_t>({1, 4, 4}, 3)) ==
          HaralickFeatures{1, 0, 1, 0, 1, 6});
    CHECK(haralick_features(Volume<std::uint8_t>({1, 1, 1}, 3)) == HaralickFeatures{});
}

}  // namespace fauxscope::haralick_test
