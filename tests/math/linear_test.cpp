#include <array>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/math/linear.hpp>
#include <fauxscope/math/random_scalar.hpp>

namespace fauxscope::linear_test {

TEST_CASE("a banded solve undoes the product with its matrix") {
    Rng rng(Stream(Seed{1}, "band"));
    for (const Index band : {0, 1, 5, 29}) {
        constexpr Index size = 30;
        BandSystem system(size, band);
        std::vector<double> wanted(size), product(size);
        for (double& value : wanted) value = rng.normal();
        for (Index i = 0; i < size; ++i) {
            system.add(i, i, 0.1);
            product[i] += 0.1 * wanted[i];
            for (Index k = i + 1; k < std::min(size, i + band + 1); ++k) {
                const double stiffness = rng.uniform();
                system.add_spring(k, i, stiffness);
                product[i] += stiffness * (wanted[i] - wanted[k]);
                product[k] += stiffness * (wanted[k] - wanted[i]);
            }
        }
        system.factor();
        system.solve(product);
        for (Index i = 0; i < size; ++i) CHECK(std::abs(product[i] - wanted[i]) < 1e-10);
    }
}

TEST_CASE("least squares recover a parabola, and give 0 to a term that is never there") {
    LeastSquares<double> fit(4);
    for (int x = -3; x < 9; ++x)
        fit.add(std::array<double, 4>{1, 1.0 * x, 0, 1.0 * x * x}, 2 - x + 0.5 * x * x);
    const std::array wanted{2.0, -1.0, 0.0, 0.5};
    for (int i = 0; i < 4; ++i) CHECK(std::abs(fit.weights()[i] - wanted[i]) < 1e-6);
}

TEST_CASE("principal components are the axes of a cloud, widest first") {
    const std::array<std::array<double, 3>, 2> axes{{{0.6, 0.8, 0}, {0, 0, 1}}};
    std::vector<std::vector<double>> rows;
    for (const double a : {-3, 3})
        for (const double b : {-1, 1}) rows.push_back({7 + a * axes[0][0], a * axes[0][1], b - 2});
    const auto components = principal_components(rows, 3);
    for (int k = 0; k < 2; ++k) {
        double along = 0;
        for (int i = 0; i < 3; ++i) along += components[k].direction[i] * axes[k][i];
        CHECK(std::abs(along) == doctest::Approx(1));
        for (const double score : components[k].scores)
            CHECK(std::abs(score) == doctest::Approx(3 - 2 * k));
    }
    for (const double score : components[2].scores) CHECK(std::abs(score) < 1e-9);
}

}  // namespace fauxscope::linear_test
