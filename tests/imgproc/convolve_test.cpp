#include <algorithm>
#include <cmath>
#include <limits>

#include <doctest/doctest.h>
#include <fauxscope/core/thread_pool.hpp>
#include <fauxscope/imgproc/convolve.hpp>

#include "support/random_volume.hpp"

namespace fauxscope::convolve_test {

using doctest::Contains;

double direct(View<const float> image, View<const float> kernel, Border border, const Index3& at) {
    double sum = 0;
    for_each_voxel(kernel.box(), [&](const Index3& k) {
        Index3 from = at - k + kernel.shape() / Index3::all(2);
        for (int axis = 0; axis < 3; ++axis)
            from[axis] = border_index(from[axis], image.shape()[axis], border);
        if (image.box().contains(from)) sum += static_cast<double>(kernel[k]) * image[from];
    });
    return sum;
}

/// Compares with the direct sum at every voxel, or where that is slow, at the ends and at random.
void check_against_direct(const Index3& shape, const Index3& kernel_shape, Border border,
                          test::Draws& draws) {
    INFO(concat("image ", shape, ", kernel ", kernel_shape, ", border ", static_cast<int>(border)));
    const Volume<float> image = draws.volume(shape), kernel = draws.volume(kernel_shape);
    Volume<float> out(shape, 1e9f);
    convolve(image, kernel, out, border);
    double worst = 0;
    const auto compare = [&](const Index3& p) {
        const double error = std::abs(out[p] - direct(image, kernel, border, p));
        if (std::isnan(error) || error > worst) worst = error;
    };
    constexpr Index budget = 500'000;
    if (image.size() * kernel.size() <= budget) {
        for_each_voxel(image.box(), compare);
    } else {
        compare({});
        compare(shape - Index3::all(1));
        for (Index i = 0; i < budget / kernel.size(); ++i) compare(draws.within(image.box()));
    }
    // The sums are of the order of the square root of the kernel's size.
    CHECK(worst < 2e-6 * std::sqrt(kernel.size()));
    CHECK(*std::max_element(out.values().begin(), out.values().end()) < 1e9f);
}

/// An endless field with no pattern.
bool rough_field(const Box& box, View<float> values) {
    for_each_voxel(box, [&](const Index3& p) {
        values[p - box.begin] += static_cast<float>((p.z * 7919 + p.y * p.y * 31 + p.x * p.y) % 97);
    });
    return true;
}

TEST_CASE("convolution equals the direct sum for awkward sizes and every border") {
    test::Draws draws(1);
    const Index3 one = Index3::all(1);
    for (const Border border : {Border::zero, Border::nearest, Border::mirror}) {
        for (int trial = 0; trial < 12; ++trial) {
            const bool flat = trial % 2 == 0;
            const Index3 shape = draws.within({one, flat ? Index3{3, 300, 700} : one * 50});
            const Index3 kernel = draws.within({one, flat ? Index3{2, 40, 40} : one * 13});
            check_against_direct(shape, kernel, border, draws);
        }
        check_against_direct(one, one, border, draws);
        check_against_direct({2, 3, 4}, {9, 20, 31}, border, draws);
        check_against_direct({1, 1, 999}, {1, 1, 8}, border, draws);
        check_against_direct({1, 999, 1}, {1, 8, 1}, border, draws);
        check_against_direct({300, 1, 1}, {8, 1, 1}, border, draws);
        check_against_direct({1, 20, 20}, {4, 4, 4}, border, draws);
    }
    check_against_direct({1, 600, 500}, {1, 255, 255}, Border::mirror, draws);
    check_against_direct({30, 70, 70}, {41, 65, 65}, Border::zero, draws);
}

TEST_CASE("a point becomes the kernel, unflipped, with index shape / 2 on the point") {
    const Volume<float> kernel = test::Draws(2).volume({2, 3, 4});
    Volume<float> image({6, 9, 12}), out(image.shape());
    image(3, 4, 5) = 1;
    convolve(image, kernel, out);
    const Box spot{{2, 3, 3}, {4, 6, 7}};
    for_each_voxel(out.box(), [&](const Index3& p) {
        REQUIRE(std::abs(out[p] - (spot.contains(p) ? kernel[p - spot.begin] : 0)) < 1e-6);
    });
}

TEST_CASE("any region has the bits of the whole, on any number of threads") {
    test::Draws draws(3);
    ThreadPool pool(3);
    for (const Index3& kernel_shape : {Index3{1, 9, 6}, Index3{4, 5, 7}}) {
        const Convolver convolver(draws.volume(kernel_shape), {8, 40, 40});
        const Box box{convolver.step() * -1 - Index3::all(2), convolver.step() + Index3::all(3)};
        Volume<float> whole(box.shape());
        convolver.apply(rough_field, box, whole);
        for (int trial = 0; trial < 12; ++trial) {
            const Index3 begin = draws.within(box);
            const Box region{begin, draws.within({begin, box.end}) + Index3::all(1)};
            const Box inside = region.from(box.begin);
            Volume<float> got(box.shape(), -1), expected = got;
            expected.view().crop(inside).assign(whole.view().crop(inside));
            convolver.apply(rough_field, region, got.view().crop(inside),
                            trial % 2 == 0 ? pool.executor() : Executor{});
            CHECK(got == expected);
        }
    }
}

TEST_CASE("a region of whole steps reads one tile for each, and empty tiles give exact zeros") {
    const Convolver convolver(Volume<float>({3, 5, 5}, 1), {10, 30, 30});
    const Index3 step = convolver.step();
    Volume<float> out(step * Index3{1, 1, 2}, 7);
    int calls = 0;
    const auto left_only = [&](const Box& box, View<float> values) {
        ++calls;
        CHECK(values.size() * Index{sizeof(float)} <= convolver.memory_bytes());
        if (box.begin.x > 0) return false;
        values(1, 2, 2) += 1;
        return true;
    };
    convolver.apply(left_only, out.box(), out);
    CHECK(calls == 2);
    CHECK(out(0, 0, 0) == doctest::Approx(1));
    CHECK(Volume<float>(out.view().crop({{0, 0, step.x}, out.shape()})) == Volume<float>(step));
}

TEST_CASE("convolution can be cancelled between tiles") {
    const Convolver convolver(Volume<float>({1, 3, 3}, 1), {1, 20, 20});
    Volume<float> out(convolver.step() * 3);
    int calls = 0;
    const auto counted = [&](const Box&, View<float>) { return ++calls > 0; };
    const Executor executor{.cancelled = [&] { return calls == 2; }};
    CHECK_THROWS_AS(convolver.apply(counted, out.box(), out, executor), Cancelled);
    CHECK(calls == 2);
}

TEST_CASE("convolution refuses bad input and says why") {
    Volume<float> image({1, 8, 8}), out(image.shape()), small({1, 8, 4}), kernel({1, 3, 3}, 1);
    CHECK_THROWS_WITH_AS(convolve(image, Volume<float>(), out), Contains("empty"), InputError);
    CHECK_THROWS_WITH_AS(convolve(image, kernel, small), Contains("1x8x4"), InputError);
    CHECK_THROWS_WITH_AS(convolve(image, kernel, image), Contains("own input"), InputError);
    CHECK_THROWS_WITH_AS(Convolver(kernel, {0, 8, 8}), Contains("0x8x8"), InputError);
    CHECK_THROWS_AS(Convolver(kernel, {1, 8, 8}).apply(rough_field, out.box(), small), InputError);
    CHECK_THROWS_AS(Convolver(Volume<float>({1, 1, limits::side + 1}), {1, 8, 8}), LimitError);

    const auto columns = [&](Index x) { return image.view().crop({{0, 0, x}, {1, 8, x + 4}}); };
    CHECK_THROWS_AS(convolve(columns(0), kernel, columns(3)), InputError);
    CHECK_NOTHROW(convolve(columns(0), kernel, columns(4)));
    CHECK_NOTHROW(convolve({}, kernel, {}));

    image(0, 7, 6) = std::numeric_limits<float>::infinity();
    CHECK_THROWS_WITH_AS(convolve(image, kernel, out), Contains("infinity"), InputError);
    kernel(0, 2, 1) = std::numeric_limits<float>::quiet_NaN();
    CHECK_THROWS_WITH_AS(convolve(image, kernel, out), Contains("y 2, x 1"), InputError);
}

}  // namespace fauxscope::convolve_test
