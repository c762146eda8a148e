#pragma once

#include <numbers>
#include <vector>

#include <fauxscope/imgproc/rows.hpp>
#include <fauxscope/math/elementary.hpp>
#include <fauxscope/math/pointwise.hpp>
#include <fauxscope/math/transpose.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// The pixels of an image and the finer lattice on which their light is sampled.
struct Sampling {
    Lattice pixels;
    Index oversampling = 1;  ///< Fine samples for each pixel, along y and along x.
    double z_step_um = 0;    ///< Between fine planes; 0 for a flat specimen, which has one.

    bool flat() const { return z_step_um == 0; }
    /// Its cells tile the pixels, starting from pixel 0's corner.
    Lattice fine() const {
        const auto n = static_cast<double>(oversampling);
        const Vec3 step{flat() ? pixels.step_um.z : z_step_um, pixels.step_um.y / n,
                        pixels.step_um.x / n};
        return {step, pixels.origin_um + (step - pixels.step_um) * 0.5};
    }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Along one axis: how much a fine cell adds to a pixel's mean after Gaussian blur.
class CellWeight {
public:
    /// A cell is a box, which blurs too, so the Gaussian is narrowed to keep the variance right.
    CellWeight(double sigma, double cell, double pixel)
        : sigma_(std::sqrt(std::max(0.0, sigma * sigma - cell * cell / 12))),
          cell_(cell),
          pixel_(pixel) {}

    /// The distance between centres past which the weight is dropped.
    double reach() const { return (cell_ + pixel_) / 2 + 3.75 * sigma_ - 1e-6 * cell_; }
    double operator()(double distance) const {
        const double d = -std::abs(distance), wide = (pixel_ + cell_) / 2,
                     narrow = (pixel_ - cell_) / 2;
        return (ramp(d + wide) - ramp(d + narrow) - ramp(d - narrow) + ramp(d - wide)) / pixel_;
    }

private:
    /// The Gaussian integrated twice.
    double ramp(double x) const {
        if (sigma_ == 0) return std::max(x, 0.0);
        const double u = x / (sigma_ * std::numbers::sqrt2);
        return x * 0.5 * (1 + math::erf(u)) +
               sigma_ * math::exp(-u * u) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    }

    double sigma_, cell_, pixel_;
};

/// The weights of a pixel's `n` cells and of as many as count on each side, summing to 1.
inline std::vector<float> cell_taps(double sigma_cells, Index n) {
    const CellWeight weight(sigma_cells, 1, static_cast<double>(n));
    const double middle = static_cast<double>(n - 1) / 2;
    const auto halo = static_cast<Index>(weight.reach() - middle);
    std::vector<double> exact;
    double sum = 0;
    for (Index i = -halo; i < n + halo; ++i) sum += exact.emplace_back(weight(i - middle));
    std::vector<float> taps;
    taps.reserve(exact.size());
    for (const double tap : exact) taps.push_back(static_cast<float>(tap / sum));
    return taps;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Blurs light on the fine lattice with a Gaussian and averages it over each pixel, in one step
/// that computes only what the pixels need. It takes a fine plane at a time, in rising z, so no
/// fine volume is ever held. A pixel's value does not depend on the region that it is part of.
class PixelFilter {
public:
    PixelFilter(const Sampling& sampling, const Vec3& sigma_um)
        : sampling_(sampling),
          fine_(sampling.fine()),
          along_z_(sigma_um.z, fine_.step_um.z, sampling.pixels.step_um.z),
          y_taps_(detail::cell_taps(sigma_um.y / fine_.step_um.y, sampling.oversampling)),
          x_taps_(detail::cell_taps(sigma_um.x / fine_.step_um.x, sampling.oversampling)) {}

    /// The fine samples whose light reaches the pixels of `region`.
    Box support(const Box& region) const {
        const Index n = sampling_.oversampling;
        const Index3 halo{0, (std::ssize(y_taps_) - n) / 2, (std::ssize(x_taps_) - n) / 2};
        Box box = Box{region.begin * n, region.end * n}.grown(halo);
        Box planes{{0, 0, 0}, {1, 0, 0}};
        if (!sampling_.flat())
            planes =
                fine_.points_in(sampling_.pixels.bounds_um(region).grown({along_z_.reach(), 0, 0}));
        box.begin.z = planes.begin.z;
        box.end.z = planes.end.z;
        return box;
    }

    /// Adds `weight` times the light of one fine plane to `out`, the pixels of `region`. `plane`
    /// holds the samples of `box`, which covers `support(region)` in y and x.
    void add_plane(View<const float> plane, const Box& box, double weight, const Box& region,
                   View<float> out) const {
        const Box needed = support(region);
        if (box.begin.z < needed.begin.z || box.begin.z >= needed.end.z) return;
        const auto targets = planes_reached(box.begin.z, weight, region);
        const Index n = sampling_.oversampling, width = needed.shape().x, run = ceil_div(width, n);
        std::vector<float> row(run * n), phases(n > 1 ? run * n : 0), pixels(region.shape().x);
        std::vector<const float*> down(y_taps_.size()), across(x_taps_.size());
        for (Index k = 0; k < std::ssize(across); ++k)
            across[k] = (n > 1 ? phases : row).data() + k % n * run + k / n;
        const View<const float> samples = plane.crop(needed.plane(box.begin.z).from(box.begin));
        for (Index y = 0; y < region.shape().y; ++y) {
            for (Index k = 0; k < std::ssize(down); ++k) down[k] = &samples(0, y * n + k, 0);
            detail::weighted_row_sum(down.data(), y_taps_, std::span(row).first(width));
            if (n > 1) deal(row, n, phases);
            detail::weighted_row_sum(across.data(), x_taps_, pixels);
            for (const Target& target : targets) {
                const std::span<float> sum = out.row(target.z, y);
                const float share = target.weight;
                map_row(
                    sum, [share](auto a, auto b) { return a + b * share; }, sum.data(),
                    pixels.data());
            }
        }
    }

private:
    struct Target {
        Index z;
        float weight;
    };

    std::vector<Target> planes_reached(Index fine_z, double weight, const Box& region) const {
        if (sampling_.flat()) return {{0, static_cast<float>(weight)}};
        std::vector<Target> targets;
        const Vec3 source = fine_.position_um({fine_z, 0, 0});
        const Box near =
            sampling_.pixels.points_in(Bounds{source, source}.grown({along_z_.reach(), 0, 0}));
        for (Index z = std::max(near.begin.z, region.begin.z);
             z < std::min(near.end.z, region.end.z); ++z) {
            const double distance = sampling_.pixels.position_um({z, 0, 0}).z - source.z;
            targets.push_back(
                {z - region.begin.z, static_cast<float>(weight * along_z_(distance))});
        }
        return targets;
    }

    /// Deals `row` out into `n` runs, so that a filter with stride `n` reads each run straight.
    static void deal(std::span<const float> row, Index n, std::span<float> phases) {
        const Index run = std::ssize(row) / n;
        Index done = 0;
        if (n == 2)
            for (; done + simd::lanes <= run; done += simd::lanes)
                deal_pairs(&row[2 * done], &phases[done], &phases[run + done],
                           std::make_integer_sequence<int, simd::lanes>{});
        for (Index phase = 0; phase < n; ++phase)
            for (Index i = done; i < run; ++i) phases[phase * run + i] = row[i * n + phase];
    }

    template <int... i>
    static void deal_pairs(const float* from, float* even, float* odd,
                           std::integer_sequence<int, i...>) {
        const simd::Floats a = simd::load(from), b = simd::load(from + simd::lanes);
        simd::store(even, detail::shuffle_lanes<(2 * i)...>(a, b));
        simd::store(odd, detail::shuffle_lanes<(2 * i + 1)...>(a, b));
    }

    Sampling sampling_;
    Lattice fine_;
    detail::CellWeight along_z_;
    std::vector<float> y_taps_, x_taps_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
