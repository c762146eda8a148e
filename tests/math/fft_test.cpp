#include <cmath>
#include <vector>

#include <doctest/doctest.h>
#include <fftw3.h>
#include <fauxscope/math/fft.hpp>

#include "support/random_volume.hpp"

namespace fauxscope::fft_test {

/// Our error over FFTW's result in double precision, as a ratio of root mean squares.
double error_against_fftw(View<float> re, View<float> im, int sign) {
    const auto sides = re.shape().as<int>();
    std::vector<double> exact;
    for_each_voxel(re.box(), [&](const Index3& p) { exact.insert(exact.end(), {re[p], im[p]}); });
    auto* const data = reinterpret_cast<fftw_complex*>(exact.data());
    fftw_plan plan = fftw_plan_dft_3d(sides.z, sides.y, sides.x, data, data, sign, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);

    (sign == FFTW_FORWARD ? fft : inverse_fft)(re, im);
    const double scale = sign == FFTW_FORWARD ? 1 : 1.0 / re.size();
    double error = 0, power = 0;
    const double* next = exact.data();
    for_each_voxel(re.box(), [&](const Index3& p) {
        for (const float got : {re[p], im[p]}) {
            const double expected = *next++ * scale;
            error += (got - expected) * (got - expected);
            power += expected * expected;
        }
    });
    return std::sqrt(error / power);
}

void check_shape(const Index3& shape, test::Draws& draws) {
    INFO(to_string(shape));
    // The parts have different strides.
    Volume<float> re = draws.volume(shape), padded = draws.volume(shape + Index3{0, 1, 3});
    const View<float> im = padded.view().crop(re.box());
    const float beside = padded(0, 0, shape.x);
    for (const int sign : {FFTW_FORWARD, FFTW_BACKWARD})
        CHECK(error_against_fftw(re, im, sign) < 4e-7);
    CHECK(padded(0, 0, shape.x) == beside);
}

TEST_CASE("the FFT and its inverse agree with FFTW in 1D, 2D and 3D") {
    test::Draws draws(1);
    for (Index size = 1; size <= 1024; size = fft_size(size + 1)) check_shape({1, 1, size}, draws);
    for (int trial = 0; trial < 30; ++trial) {
        const Index3 sides = draws.within({{}, {trial % 2 == 0 ? 1 : 20, 70, 70}});
        check_shape({fft_size(sides.z), fft_size(sides.y), fft_size(sides.x)}, draws);
    }
    for (const Index3& shape : {Index3{60, 1, 1}, Index3{1, 60, 1}, Index3{1, 1, limits::side}})
        check_shape(shape, draws);
}

TEST_CASE("fft_size is the next number with no prime factor above 5") {
    Index expected = 1000;
    for (Index size = expected; size >= 1; --size) {
        Index rest = size;
        for (const Index prime : {2, 3, 5})
            while (rest % prime == 0) rest /= prime;
        if (rest == 1) expected = size;
        REQUIRE(fft_size(size) == expected);
    }
    CHECK_THROWS_AS(fft_size(limits::side + 1), LimitError);
}

TEST_CASE("the FFT refuses bad input and says why") {
    using doctest::Contains;
    Volume<float> re({1, 7, 11}), im(re.shape()), other({1, 8, 12});
    CHECK_THROWS_WITH_AS(fft(re, im), Contains("Pad it to 1x8x12"), InputError);
    CHECK_THROWS_WITH_AS(inverse_fft(re, other), Contains("one shape"), InputError);
    CHECK_THROWS_WITH_AS(fft(other, other), Contains("overlap"), InputError);
    CHECK_NOTHROW(fft({}, {}));
}

}  // namespace fauxscope::fft_test
