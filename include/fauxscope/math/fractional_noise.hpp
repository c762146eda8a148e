#pragma once

#include <array>
#include <span>

#include <fauxscope/math/elementary.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The steps of fractional Brownian motion, whose mean square after n steps is n^alpha, made one
/// at a time from a memory of fixed size. A power law is a mixture of exponentials, so the position
/// (alpha below 1) or the velocity (above 1) is a sum of Ornstein-Uhlenbeck processes whose rates
/// fall geometrically. The law holds within 1% up to 10^4 steps.
class FractionalNoise {
public:
    static constexpr int terms = 11;

    /// `alpha` lies between 0 and 2.
    FAUXSCOPE_COLD explicit FractionalNoise(double alpha = 1) {
        if (std::abs(alpha - 1) < 1e-6) alpha = 1 - 1e-6;
        constexpr double ratio = 6;
        const double order = alpha < 1 ? 0 : 1;
        double rate = 100, variance = 0;
        for (int k = 0; k < terms; ++k, rate /= ratio) {
            // The first and last terms also stand for all those beyond them.
            double weight = math::pow(rate, -alpha);
            if (k == 0) weight /= 1 - math::pow(ratio, order - alpha);
            if (k == terms - 1) weight /= 1 - math::pow(ratio, alpha - order - 1);
            // A term's steps have the variance `own`, and the covariance `next` at a lag of 1.
            const double kept = math::exp(-rate), lost = 1 - kept;
            const double drift = rate < 1e-3 ? rate * rate * (0.5 - rate / 6) : rate - lost;
            const double own = weight * (alpha < 1 ? lost : drift);
            const double next = weight * lost * lost * (alpha < 1 ? -0.5 : 0.5);
            const double sum = std::sqrt(std::max(0.0, lost * (lost * own + 2 * next)));
            const double gap = std::sqrt(std::max(0.0, (1 + kept) * ((1 + kept) * own - 2 * next)));
            terms_[k] = {kept, (sum + gap) / 2, (sum - gap) / 2 + kept * (sum + gap) / 2};
            variance += own;
        }
        scale_ = 1 / std::sqrt(variance);
    }

    /// Fills `memory` as if the motion had always gone on. Both spans hold `terms` values, and
    /// `normals` are fresh standard normal draws.
    void start(std::span<double> memory, std::span<const float> normals) const {
        for (int k = 0; k < terms; ++k)
            memory[k] =
                normals[k] * terms_[k].later / std::sqrt(1 - terms_[k].kept * terms_[k].kept);
    }

    /// The next step, of variance 1.
    double step(std::span<double> memory, std::span<const float> normals) const {
        double sum = 0;
        for (int k = 0; k < terms; ++k) {
            sum += memory[k] + terms_[k].now * normals[k];
            memory[k] = terms_[k].kept * memory[k] + terms_[k].later * normals[k];
        }
        return sum * scale_;
    }

private:
    /// A draw adds `now` to this step and `later` to the next, which fades by `kept` each step.
    struct Term {
        double kept, now, later;
    };

    std::array<Term, terms> terms_{};
    double scale_ = 1;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
