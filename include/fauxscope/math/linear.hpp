#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// A symmetric, positive definite system of equations in which an unknown meets only those at most
/// `band` places from it. Add to it, call `factor` once, then `solve` for any right-hand sides.
class BandSystem {
public:
    BandSystem(Index size, Index band)
        : size_(size), width_(band + 1), values_(static_cast<std::size_t>(size * width_)) {}

    /// Adds to the entries (`i`, `k`) and (`k`, `i`), or once to the diagonal.
    void add(Index i, Index k, double value) {
        values_[std::min(i, k) * width_ + std::abs(i - k)] += value;
    }
    /// Adds the energy `stiffness` × (u[i] - u[k])².
    void add_spring(Index i, Index k, double stiffness) {
        add(i, i, stiffness);
        add(k, k, stiffness);
        add(i, k, -stiffness);
    }

    /// Gaussian elimination within the band. An unknown that nothing determines comes out as 0.
    void factor() {
        for (Index i = 0; i < size_; ++i) {
            double* row = &values_[i * width_];
            row[0] = row[0] > 1e-100 ? 1 / row[0] : 0;
            const Index count = std::min(width_, size_ - i);
            for (Index k = 1; k < count; ++k) {
                const double ratio = row[k] * row[0];
                double* below = row + k * width_ - k;
                for (Index j = k; j < count; ++j) below[j] -= ratio * row[j];
            }
        }
    }

    /// Replaces the right-hand side by the solution. `T` is a number or a small vector of them.
    template <class T>
    void solve(std::vector<T>& values) const {
        for (Index i = 0; i < size_; ++i) {
            const double* row = &values_[i * width_];
            const T scaled = values[i] * row[0];
            for (Index k = 1; k < std::min(width_, size_ - i); ++k)
                values[i + k] = values[i + k] - scaled * row[k];
        }
        for (Index i = size_ - 1; i >= 0; --i) {
            const double* row = &values_[i * width_];
            T sum = values[i];
            for (Index k = 1; k < std::min(width_, size_ - i); ++k)
                sum = sum - values[i + k] * row[k];
            values[i] = sum * row[0];
        }
    }

private:
    Index size_, width_;
    std::vector<double> values_;  // Each row from its diagonal on.
};

/// Fits values, which are numbers or small vectors, as a weighted sum of a few terms.
template <class T>
class LeastSquares {
public:
    explicit LeastSquares(Index terms) : system_(terms, terms - 1), sums_(terms) {}

    void add(std::span<const double> terms, const T& value) {
        for (Index i = 0; i < std::ssize(terms); ++i) {
            sums_[i] = sums_[i] + value * terms[i];
            for (Index k = 0; k < i; ++k) system_.add(i, k, terms[i] * terms[k]);
            // A trace more on the diagonal keeps the weights small where terms repeat each other.
            system_.add(i, i, terms[i] * terms[i] * (1 + 1e-9));
        }
    }
    std::vector<T> weights() const {
        BandSystem system = system_;
        std::vector<T> result = sums_;
        system.factor();
        system.solve(result);
        return result;
    }

private:
    BandSystem system_;
    std::vector<T> sums_;
};

/// One direction in which rows of numbers vary.
struct PrincipalComponent {
    std::vector<double> direction;  ///< Of length 1, or 0 if no variance is left.
    std::vector<double> scores;     ///< How far each row lies along it from the mean.
};

/// The `count` directions of greatest variance, by power iteration. There is at least one row, and
/// all have one length.
FAUXSCOPE_LAZY std::vector<PrincipalComponent> principal_components(
    std::vector<std::vector<double>> rows, Index count) {
    using Row = std::vector<double>;
    const auto inner = [](const Row& a, const Row& b) {
        double sum = 0;
        for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
        return sum;
    };
    const auto add = [](Row& sum, const Row& term, double weight) {
        for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += term[i] * weight;
    };
    Row centre(rows[0].size());
    for (const Row& row : rows) add(centre, row, 1.0 / std::ssize(rows));
    for (Row& row : rows) add(row, centre, -1);
    std::vector<PrincipalComponent> components(count);
    for (PrincipalComponent& component : components) {
        component.scores.resize(rows.size());
        for (std::size_t i = 0; i < rows.size(); ++i)  // Any start with no pattern will do.
            component.scores[i] = std::fmod(std::sqrt(2.0 + i) * 1000, 1);
        for (int round = 0; round < 40; ++round) {
            Row sum(centre.size());
            for (std::size_t i = 0; i < rows.size(); ++i) add(sum, rows[i], component.scores[i]);
            const double norm = std::sqrt(inner(sum, sum));
            component.direction.assign(sum.size(), 0);
            add(component.direction, sum, norm > 1e-100 ? 1 / norm : 0);
            for (std::size_t i = 0; i < rows.size(); ++i)
                component.scores[i] = inner(rows[i], component.direction);
        }

        for (std::size_t i = 0; i < rows.size(); ++i)
            add(rows[i], component.direction, -component.scores[i]);
    }
    return components;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
