#include <doctest/doctest.h>
#include <fauxscope/imgproc/gaussian.hpp>
#include <fauxscope/imgproc/texture_synthesis.hpp>
#include <fauxscope/math/random.hpp>
#include <fauxscope/math/statistics.hpp>

namespace fauxscope::texture_synthesis_test {

/// The correlation of pixels `step` apart, round the picture's edges too.
double correlation(const Volume<float>& picture, const Index3& step) {
    const double centre = mean(picture.values());
    const Index side = picture.shape().x;
    double sum = 0;
    for_each_voxel(picture.box(), [&](const Index3& p) {
        sum += (picture[p] - centre) *
               (picture(0, (p.y + step.y) % side, (p.x + step.x) % side) - centre);
    });
    return sum / (picture.size() * variance(picture.values()));
}

TEST_CASE("a grown texture has its example's contrast and grain, from usable pixels alone") {
    Volume<float> example({1, 64, 64});
    fill_normal(Stream(Seed{1}, "example"), 0, example.values());
    gaussian_blur(example, example, {0, 0.8, 2.5}, Border::zero);
    Volume<float> stained = example;
    Volume<std::uint8_t> usable(example.shape(), 1);
    const Box blot{{0, 20, 20}, {1, 30, 30}};
    stained.view().crop(blot).fill(99);
    usable.view().crop(blot).fill(0);

    const Volume<float> grown = synthesize_texture(stained, usable, 128, Stream(Seed{2}, "grown"));
    CHECK(quantile(grown.values(), 1) < 99);
    CHECK(std::sqrt(variance(grown.values()) / variance(example.values())) ==
          doctest::Approx(1).epsilon(0.1));
    for (const Index3& step : {Index3{0, 0, 2}, Index3{0, 2, 0}, Index3{0, 1, 1}})
        CHECK(std::abs(correlation(grown, step) - correlation(example, step)) < 0.12);
    CHECK(grown != synthesize_texture(stained, usable, 128, Stream(Seed{3}, "grown")));

    usable.view().fill(0);
    CHECK_THROWS_AS(synthesize_texture(stained, usable, 16, Stream(Seed{2}, "grown")), InputError);
}

}  // namespace fauxscope::texture_synthesis_test
