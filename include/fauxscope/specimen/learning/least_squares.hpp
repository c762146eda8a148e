#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Fits values as a constant plus terms that are not negative, as amounts of light are.
class LightRegression {
public:
    struct Fit {
        double constant = 0;
        std::vector<double> amounts;
        double error = 0;  ///< The weighted mean of the squared residuals.
    };

    explicit LightRegression(Index terms) : n_(terms + 1), sums_(n_), products_(n_ * n_) {}

    /// `row` holds the terms and then the value.
    FAUXSCOPE_LAZY void add(std::span<const double> row, double weight = 1) {
        weight_ += weight;
        for (Index i = 0; i < n_; ++i) {
            sums_[i] += weight * row[i];
            for (Index k = 0; k <= i; ++k) products_[i * n_ + k] += weight * row[i] * row[k];
        }
    }

    /// By coordinate descent. With no rows, all is 0.
    FAUXSCOPE_LAZY Fit solve() const {
        const Index terms = n_ - 1;
        Fit fit{0, std::vector<double>(terms)};
        if (weight_ == 0) return fit;
        std::vector<double> moments(n_ * n_);
        for (Index i = 0; i < n_; ++i)
            for (Index k = 0; k <= i; ++k)
                moments[i * n_ + k] = moments[k * n_ + i] =
                    (products_[i * n_ + k] - sums_[i] * sums_[k] / weight_) / weight_;
        const auto unexplained = [&](Index i) {
            double left = moments[i * n_ + terms];
            for (Index k = 0; k < terms; ++k) left -= moments[i * n_ + k] * fit.amounts[k];
            return left;
        };
        for (int sweep = 0; sweep < 300; ++sweep)
            for (Index i = 0; i < terms; ++i)
                if (moments[i * n_ + i] > 1e-9 * products_[i * n_ + i] / weight_)
                    fit.amounts[i] =
                        std::max(0.0, fit.amounts[i] + unexplained(i) / moments[i * n_ + i]);
        fit.constant = sums_[terms] / weight_;
        fit.error = unexplained(terms);
        for (Index i = 0; i < terms; ++i) {
            fit.constant -= fit.amounts[i] * sums_[i] / weight_;
            fit.error -= fit.amounts[i] * unexplained(i);
        }
        return fit;
    }

private:
    Index n_;
    double weight_ = 0;
    std::vector<double> sums_, products_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
