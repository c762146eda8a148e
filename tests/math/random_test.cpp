#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <span>
#include <vector>

#include <doctest/doctest.h>
#include <pcg_random.hpp>

#include <fauxscope/math/random.hpp>

#include "support/fit_checks.hpp"

namespace fauxscope::random_test {

using namespace fit_checks;
using Values = std::vector<float>;

constexpr Stream stream(Seed{1}, "test");

template <class Draw>
Values drawn(int count, const Draw& draw) {
    Values values(count);
    for (float& value : values) value = static_cast<float>(draw());
    return values;
}

TEST_CASE("our PCG gives the numbers of pcg-cpp, also after a jump") {
    for (const std::uint64_t seed : {0ULL, 42ULL, ~0ULL}) {
        Pcg32 ours(seed, seed + 54);
        pcg32 theirs(seed, seed + 54);
        for (const std::int64_t jump : {0LL, 1LL, -7LL, 1LL << 40}) {
            ours.advance(jump);
            theirs.advance(jump);
            for (int i = 0; i < 10; ++i) CHECK(ours.bits() == theirs());
        }
    }
}

TEST_CASE("every part of a stream's name changes its key") {
    std::vector<std::uint64_t> keys;
    for (const std::string_view purpose : {"", "a", "b", "ab", "ba", "12345678", "123456789",
                                           "023456789", "camera.shot_noise", "camera.read_noise"})
        for (int number = 0; number < 9; ++number) {
            const Stream root(Seed{number / 3U}, purpose, number % 3);
            keys.insert(keys.end(), {root.key(), root.named(purpose).key(), root.named("c").key()});
            for (int i = 0; i < 125; ++i)
                keys.push_back(root.at(i / 25 - 2, i / 5 % 5 - 2, i % 5 - 2).key());
        }
    CHECK(std::set(keys.begin(), keys.end()).size() == keys.size());
    CHECK(stream.at(3, -4) == Stream(Seed{1}, "test", 0).at(3, -4, 0));
}

TEST_CASE("single draws follow their laws") {
    Rng rng(stream);
    CHECK(cdf_score(drawn(100000, [&] { return rng.uniform(-2, 6); }),
                    [](double x) { return (x + 2) / 8; }) < 4.5);
    CHECK(cdf_score(drawn(100000, [&] { return rng.normal(3, 2); }),
                    [](double x) { return normal_cdf((x - 3) / 2); }) < 4.5);
    CHECK(moment_score(drawn(100000, [&] { return rng.chance(0.3); }), 0.3, 0.21, -1.238) < 4.5);
    for (const double shape : {0.2, 1.0, 4.5, 300.0})
        CHECK(cdf_score(drawn(50000, [&] { return rng.gamma(shape, 2); }),
                        [&](double x) { return gamma_cdf(shape, x / 2); }) < 4.5);
    CHECK(rng.gamma(0, 2) == 0);
    CHECK(rng.below(1) == 0);
    for (const Index width : {Index{1}, Index{1} << 60}) {
        std::vector<double> seen(5);
        for (int i = 0; i < 10000; ++i) seen.at(rng.below(5 * width) / width) += 1;
        CHECK(chi_square_score(seen, std::vector<double>(5, 0.2)) < 4.5);
    }
}

TEST_CASE("filled uniform and normal draws follow their laws") {
    Values values(1000000);
    fill_uniform(stream, -500, values);
    CHECK(cdf_score(values, [](double x) { return x; }) < 4.5);
    CHECK(unit_floats(simd::splat(0xffffffffU))[0] < 1);
    fill_normal(stream.at(1), -500, values);
    CHECK(cdf_score(values, normal_cdf) < 4.5);
    CHECK(moment_score(values, 0, 1, 0) < 4.5);
}

TEST_CASE("the normal quantile keeps its digits out to 6.3 standard deviations") {
    const auto quantile = [](std::uint32_t word) {
        const simd::Floats tails = detail::signed_tails(simd::splat(word));
        return detail::normal_quantile(tails, detail::tail_depth(tails))[0];
    };
    CHECK(quantile(0) < -6.3);
    CHECK(quantile(0xffffffff) == -quantile(0));
    Rng rng(stream);
    double worst = 0;
    for (int i = 0; i < 100000; ++i) {
        const std::uint32_t word = rng.bits() >> (1 + i % 31);
        const double z = quantile(word), density = std::exp(-z * z / 2) * 0.39894228;
        const double error = (normal_cdf(z) - (word + 0.5) * 0x1p-32) / density;
        worst = std::max(worst, std::abs(error) / (2e-7 + 5e-7 * std::abs(z)));
    }
    CHECK(worst < 1);
}

TEST_CASE("filled gamma draws follow the law") {
    int row = 0;
    for (const float shape : {0.1f, 0.99f, 1.0f, 2.0f, 7.5f, 60.0f, 1000.0f, 1e7f}) {
        CAPTURE(shape);
        Values values(200000, shape);
        fill_gamma(stream.at(++row), 0, values, values);
        CHECK(moment_score(values, shape, shape, 6 / shape) < 4.5);
        if (shape < 1e4f)
            CHECK(cdf_score(values, [&](double x) { return gamma_cdf(shape, x); }) < 4.5);
    }
    using Limits = std::numeric_limits<float>;
    Values odd = {0, -1, Limits::quiet_NaN(), -Limits::infinity(), 1e-40f, Limits::infinity()};
    fill_gamma(stream, 0, odd, odd);
    CHECK(odd == Values{0, 0, 0, 0, 0, 1e30f});
}

/// The chi-square score of the pairs of `a` and `b` on a grid.
double pair_score(std::span<const float> a, std::span<const float> b) {
    std::vector<double> seen(1024);
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
        seen.at(static_cast<int>(a[i] * 32) * 32 + static_cast<int>(b[i] * 32)) += 1;
    return chi_square_score(seen, std::vector<double>(1024, 1.0 / 1024));
}

TEST_CASE("neighbouring pixels, rows, streams and attempts are independent") {
    constexpr int side = 512;
    const auto image = [](const Stream& key, Index first = 0) {
        Values values(side * side);
        for (int y = 0; y < side; ++y)
            fill_uniform(key.at(y), first, std::span(values).subspan(y * side, side));
        return values;
    };
    const Values base = image(stream);
    for (const int lag : {1, 2, 3, 16, 256, side - 1, side, side + 1, 2 * side})
        CHECK_MESSAGE(std::abs(pair_score(base, std::span(base).subspan(lag))) < 4.5, lag);
    for (const Stream& other : {Stream(Seed{2}, "test"), Stream(Seed{1}, "tesu"),
                                Stream(Seed{1}, "test", 1), stream.at(0), stream.named("")})
        CHECK(std::abs(pair_score(base, image(other))) < 4.5);
    for (const int power : {16, 24, 31, 32, 40})
        CHECK(std::abs(pair_score(base, image(stream, Index{1} << power))) < 4.5);
    const auto attempt = [](int number) {
        int position = 0;
        return drawn(100000, [&] {
            return unit_floats(random_words(stream, simd::splat(position++), number))[0];
        });
    };
    CHECK(std::abs(pair_score(attempt(0), attempt(1))) < 4.5);
}

TEST_CASE("no row is a shifted copy of another") {
    // With 32 bits of key, about 128 pairs of these rows would overlap.
    std::vector<std::uint64_t> pairs;
    for (int row = 0; row < 1 << 18; ++row) {
        const simd::Words a = random_words(stream.at(row), simd::iota());
        const simd::Words b = random_words(stream.at(row), simd::iota() + 1);
        for (int i = 0; i < 4; ++i) pairs.push_back(std::uint64_t{a[i]} << 32 | b[i]);
    }
    std::sort(pairs.begin(), pairs.end());
    CHECK((std::adjacent_find(pairs.begin(), pairs.end()) == pairs.end()));
}

TEST_CASE("any part of a fill is the same alone as in the whole, and nothing else is written") {
    using Fill = void (*)(const Stream&, Index, std::span<const float>, std::span<float>);
    const Fill fills[] = {[](const Stream& s, Index first, auto, std::span<float> out) {
                              fill_uniform(s, first, out);
                          },
                          [](const Stream& s, Index first, auto, std::span<float> out) {
                              fill_normal(s, first, out);
                          },
                          fill_poisson, fill_gamma};
    Rng rng(stream);
    const Values parameters = drawn(1000, [&] { return std::pow(10, rng.uniform(-3, 3)); });
    for (const Fill fill : fills)
        for (const Index middle : {Index{0}, Index{1} << 31, -(Index{1} << 31), Index{5} << 32}) {
            Values whole(1000);
            fill(stream, middle - 500, parameters, whole);
            int wrong = 0;
            for (int trial = 0; trial < 100; ++trial) {
                const Index size = rng.below(trial % 2 == 0 ? 20 : 1000);
                const Index start = rng.below(1001 - size);
                Values part = parameters, expected = parameters;
                const auto span = std::span(part).subspan(start, size);
                fill(stream, middle - 500 + start, span, span);
                std::copy_n(whole.begin() + start, size, expected.begin() + start);
                wrong += part == expected ? 0 : 1;
            }
            CHECK(wrong == 0);
        }
}

}  // namespace fauxscope::random_test
