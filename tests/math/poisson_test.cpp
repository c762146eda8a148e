#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include <doctest/doctest.h>

#include <fauxscope/math/random.hpp>

#include "support/fit_checks.hpp"

namespace fauxscope::poisson_test {

using fit_checks::PoissonTable;

/// Each side of every change of method.
constexpr float means[] = {1e-4f, 7.9e-4f, 8.1e-4f, 0.01f, 0.1f, 0.7f,           1,      2.5f,
                           5,     7.999f,  8,       9.9f,  10,   16.5f,          63.25f, 300,
                           699,   700,     5000,    1e5f,  3e6f, 0x1p23f - 0.5f, 1e7f,   1.6e7f};

/// A block whose words are chosen rather than random.
struct ChosenBlock : detail::DrawBlock {
    const std::uint32_t* chosen;

    simd::Words words(int vector) const {
        return simd::load(chosen + vector * simd::lanes, size - vector * simd::lanes);
    }
};

std::vector<float> quantiles(float mean, const std::vector<std::uint32_t>& words) {
    std::vector<float> counts(words.size(), mean);
    detail::for_each_draw_block(Stream(Seed{}, ""), 0, std::ssize(words),
                                [&](const detail::DrawBlock& block, Index offset) {
                                    detail::draw_poisson(ChosenBlock{block, &words[offset]},
                                                         &counts[offset], &counts[offset]);
                                });
    return counts;
}

/// Tries words at all distances from the steps of the cumulative law, out to both ends.
int wrong_quantiles(float mean) {
    const PoissonTable law(mean);
    std::vector<double> steps(law.chances.size());
    std::partial_sum(law.chances.begin(), law.chances.end(), steps.begin());
    for (double& step : steps) step = step * 0x1p32 - 0.5;

    std::vector<std::uint32_t> words = {0, 0xffffffff};
    for (std::size_t i = 0; i < steps.size(); i += 1 + steps.size() / 100)
        for (int power = 0; power < 28; ++power)
            for (const double side : {-0.6, 0.6}) {
                const double word = std::round(steps[i] + std::ldexp(side, power));
                words.push_back(static_cast<std::uint32_t>(std::clamp(word, 0.0, 0x1p32 - 1)));
            }
    const std::vector<float> counts = quantiles(mean, words);
    int wrong = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
        // A step within 1e-11 of the level may fall on either side.
        const auto exact = [&](double word) {
            return law.first + (std::lower_bound(steps.begin(), steps.end(), word) - steps.begin());
        };
        wrong += counts[i] < exact(words[i] - 0.04) || counts[i] > exact(words[i] + 0.04) ? 1 : 0;
    }
    return wrong;
}

TEST_CASE("a Poisson draw is the exact quantile of its word, also right beside a step") {
    for (const float mean : means) CHECK_MESSAGE(wrong_quantiles(mean) == 0, mean);
    Rng rng(Stream(Seed{1}, "means"));
    for (int i = 0; i < 100; ++i) {
        const auto mean = static_cast<float>(std::pow(10, rng.uniform(-2, i % 2 == 0 ? 2 : 7)));
        CHECK_MESSAGE(wrong_quantiles(mean) == 0, mean);
    }
}

void check_poisson(std::span<const float> counts, double mean) {
    CAPTURE(mean);
    CHECK(PoissonTable(mean).score(counts) < 4.5);
    CHECK(fit_checks::moment_score(counts, mean, mean, 1 / mean) < 4.5);
}

TEST_CASE("filled Poisson draws follow the law, also between unlike neighbours") {
    constexpr std::size_t draws = 400000, kinds = std::size(means);
    std::vector<float> counts(draws), mixed(draws * kinds);
    for (std::size_t i = 0; i < mixed.size(); ++i) mixed[i] = means[i % kinds];
    fill_poisson(Stream(Seed{1}, "mixed"), 0, mixed, mixed);
    for (std::size_t kind = 0; kind < kinds; ++kind) {
        for (std::size_t i = 0; i < draws; ++i) counts[i] = mixed[i * kinds + kind];
        check_poisson(counts, means[kind]);
        std::fill(counts.begin(), counts.end(), means[kind]);
        fill_poisson(Stream(Seed{1}, "constant").at(kind), -1000, counts, counts);
        check_poisson(counts, means[kind]);
    }
}

TEST_CASE("single Poisson draws follow the law") {
    Rng rng(Stream(Seed{1}, "single"));
    std::vector<float> counts(200000);
    for (const double mean : {0.01, 1.0, 9.99, 10.0, 16.0, 150.0, 5000.0, 1e7}) {
        for (float& count : counts) count = static_cast<float>(rng.poisson(mean));
        check_poisson(counts, mean);
    }
}

TEST_CASE("Poisson draws keep their mean and variance beyond the counts a float can hold") {
    Rng rng(Stream(Seed{1}, "huge"));
    for (const float mean : {2e7f, 1e9f, 1e12f}) {
        std::vector<float> counts(50000, mean);
        fill_poisson(Stream(Seed{1}, "huge"), 0, counts, counts);
        CHECK(fit_checks::moment_score(counts, mean, mean, 0) < 4.5);
        for (float& count : counts) count = static_cast<float>(rng.poisson(mean) - double{mean});
        CHECK(fit_checks::moment_score(counts, 0, mean, 0) < 4.5);
    }
}

TEST_CASE("Poisson means that make no sense give 0, or stay finite") {
    using Limits = std::numeric_limits<float>;
    Rng rng(Stream(Seed{1}, "odd"));
    const std::vector<std::uint32_t> words = {0, 1, 0x80000000, 0xffffffff};
    for (const float mean :
         {0.0f, -0.0f, -3.0f, 1e-40f, -Limits::infinity(), Limits::quiet_NaN()}) {
        CHECK(quantiles(mean, words) == std::vector<float>(words.size()));
        CHECK(rng.poisson(mean) == 0);
    }
    for (const float mean : {1e30f, Limits::infinity()}) {
        for (const float count : quantiles(mean, words)) CHECK(count == doctest::Approx(0x1p50));
        CHECK(static_cast<double>(rng.poisson(mean)) == doctest::Approx(0x1p50));
    }
}

}  // namespace fauxscope::poisson_test
