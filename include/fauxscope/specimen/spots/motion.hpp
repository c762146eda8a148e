#pragma once

#include <array>
#include <vector>

#include <fauxscope/math/fractional_noise.hpp>
#include <fauxscope/math/random.hpp>
#include <fauxscope/specimen/cells/cell.hpp>
#include <fauxscope/specimen/spots/parameters.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// What a spot's motion remembers.
struct Course {
    Index state = 0;
    Vec3 heading{0, 0, 1};
    double speed_um_per_s = 0;
    Vec3 tether_um{};  ///< From the middle of its trap to the spot.
    /// For each axis, `FractionalNoise::terms` values; empty unless its motion is anomalous.
    std::vector<double> memory{};
};

/// The chance that something which takes `mean_s` on average happens in `interval_s`; a mean of 0
/// stands for never.
inline double chance_within(double interval_s, double mean_s) {
    return mean_s > 0 ? 1 - math::exp(-interval_s / mean_s) : 0;
}

/// Standard normal along each axis that spots can move on.
inline Vec3 normal_vector(Rng& rng, bool flat) {
    return {flat ? 0 : rng.normal(), rng.normal(), rng.normal()};
}

/// `v` at length 1, or along x if it has none.
inline Vec3 direction_of(const Vec3& v) {
    const double size = length(v);
    return size > 0 ? v * (1 / size) : Vec3{0, 0, 1};
}

/// One state of motion, from one frame to the next. Its steps are exact at any interval.
class MotionLaw {
public:
    FAUXSCOPE_COLD MotionLaw(const MotionParams& params, double interval_s, bool flat)
        : params_(params),
          interval_s_(interval_s),
          flat_(flat),
          step_um_(std::sqrt(2 * params.diffusion_um2_per_s * interval_s)),
          leaves_(chance_within(interval_s, params.dwell_s)) {
        const double axes = flat ? 2 : 3;
        if (params.model == MotionModel::confined) {  // A harmonic trap.
            trap_um_ = params.confinement_um / std::sqrt(2 * axes);
            pull_ = 1 - math::exp(-params.diffusion_um2_per_s * interval_s / (trap_um_ * trap_um_));
            step_um_ = trap_um_ * std::sqrt(pull_ * (2 - pull_));
        } else if (params.model == MotionModel::anomalous) {
            fractional_ = FractionalNoise(params.alpha);
            step_um_ =
                std::sqrt(2 * params.diffusion_um2_per_s * math::pow(interval_s, params.alpha));
        } else if (runs() && params.persistence_s > 0) {
            turn_ = std::sqrt(2 * interval_s / ((axes - 1) * params.persistence_s));
        }
    }

    bool runs() const {
        return params_.model == MotionModel::directed || params_.model == MotionModel::accelerated;
    }
    bool leads_outward() const { return runs() && params_.outward; }
    double share() const { return params_.share; }
    /// The chance of leaving this state in one interval.
    double leaves() const { return leaves_; }
    /// The standard deviation of a step's random part, along each axis.
    double step_um() const { return step_um_; }

    /// Starts `course` in this state, as if it had long been in it. `outward` points away from the
    /// middle of the spot's cell.
    FAUXSCOPE_LAZY void enter(Course& course, const Vec3& outward, Rng& rng) const {
        course.speed_um_per_s = 0;
        course.memory.clear();
        if (runs()) {
            course.heading = direction_of(normal_vector(rng, flat_));
            if (params_.outward)
                course.heading = direction_of(direction_of(outward) + course.heading * 0.45);
            course.speed_um_per_s =
                params_.speed_um_per_s * spread_factor(rng, params_.speed_spread);
        } else if (params_.model == MotionModel::confined) {
            course.tether_um = normal_vector(rng, flat_) * trap_um_;
        } else if (params_.model == MotionModel::anomalous) {
            Normals normals;
            for (float& normal : normals) normal = static_cast<float>(rng.normal());
            course.memory.resize(normals.size());
            for (int axis = 0; axis < 3; ++axis)
                fractional_.start(of_axis<double>(course.memory, axis),
                                  of_axis<const float>(normals, axis));
        }
    }

    /// The next step. `normal` is a fresh `normal_vector`, and `stream` is this spot's in this
    /// frame.
    FAUXSCOPE_LAZY Vec3 step(Course& course, const Vec3& normal, const Stream& stream) const {
        if (params_.model == MotionModel::brownian) return normal * step_um_;
        if (params_.model == MotionModel::confined) {
            const Vec3 step = normal * step_um_ - course.tether_um * pull_;
            course.tether_um = course.tether_um + step;
            return step;
        }
        if (params_.model == MotionModel::anomalous) {
            Normals normals;
            fill_normal(stream, 0, normals);
            Vec3 step;
            for (int axis = flat_ ? 1 : 0; axis < 3; ++axis)
                step[axis] = fractional_.step(of_axis<double>(course.memory, axis),
                                              of_axis<const float>(normals, axis));
            return step * step_um_;
        }
        if (turn_ > 0) {
            Rng rng(stream);
            course.heading = direction_of(course.heading + normal_vector(rng, flat_) * turn_);
        }
        const double gain = params_.model == MotionModel::accelerated
                                ? params_.acceleration_um_per_s2 * interval_s_
                                : 0;
        course.speed_um_per_s += gain;
        return normal * step_um_ +
               course.heading * ((course.speed_um_per_s - gain / 2) * interval_s_);
    }

private:
    using Normals = std::array<float, std::size_t{3} * FractionalNoise::terms>;

    template <class T>
    static std::span<T> of_axis(std::span<T> all, std::size_t axis) {
        return all.subspan(axis * FractionalNoise::terms, FractionalNoise::terms);
    }

    MotionParams params_;
    double interval_s_;
    bool flat_;
    double step_um_, leaves_, trap_um_ = 0, pull_ = 0, turn_ = 0;
    FractionalNoise fractional_;
};

/// A state other than `left`, by share; `left` itself if no other has any.
FAUXSCOPE_LAZY Index draw_state(const std::vector<MotionLaw>& laws, Index left, Rng& rng) {
    Index chosen = left;
    double total = 0;
    for (Index state = 0; state < std::ssize(laws); ++state) {
        if (state == left || laws[state].share() == 0) continue;
        total += laws[state].share();
        if (rng.uniform() * total <= laws[state].share()) chosen = state;
    }
    return chosen;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
