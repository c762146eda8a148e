#include <cmath>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/math/fractional_noise.hpp>

namespace fauxscope::fractional_noise_test {

constexpr int terms = FractionalNoise::terms;
using Draws = std::array<float, terms>;

/// The position after each step, where one draw is 1 and all others are 0.
std::vector<double> response(const FractionalNoise& noise, int term, bool at_start, int steps) {
    Draws one{}, none{};
    one[term] = 1;
    std::array<double, terms> memory{};
    noise.start(memory, at_start ? one : none);
    std::vector<double> positions{noise.step(memory, at_start ? none : one)};
    while (std::ssize(positions) < steps)
        positions.push_back(positions.back() + noise.step(memory, none));
    return positions;
}

TEST_CASE("fractional Brownian motion has a mean square of n^alpha") {
    // The motion is linear in its draws, so its variance is the sum of the squared responses.
    constexpr int steps = 10000;
    for (const double alpha : {0.05, 0.3, 0.7, 0.99, 1.0, 1.01, 1.4, 1.8, 1.95}) {
        const FractionalNoise noise(alpha);
        std::vector<double> variance(steps);
        for (int term = 0; term < terms; ++term) {
            const auto past = response(noise, term, true, steps),
                       now = response(noise, term, false, steps);
            double sum = 0;
            for (int n = 0; n < steps; ++n) {
                sum += now[n] * now[n];
                variance[n] += past[n] * past[n] + sum;
            }
        }
        double worst = 0;
        for (int n = 0; n < steps; ++n)
            worst = std::max(worst, std::abs(variance[n] / std::pow(n + 1, alpha) - 1));
        CHECK_MESSAGE(worst < 0.01, alpha);
    }
}

}  // namespace fauxscope::fractional_noise_test
