#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <fauxscope/math/statistics.hpp>
#include <fauxscope/optics/microscope.hpp>
#include <fauxscope/specimen/learning/objects.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The total weight of a set of points, and their mean and variance along each axis.
struct PointSpread {
    double weight = 0;
    Vec3 sum, squares;

    void add(const Vec3& point, double more = 1, const Vec3& own_variance = {}) {
        weight += more;
        sum = sum + point * more;
        squares = squares + (point * point + own_variance) * more;
    }
    Vec3 mean() const { return sum * (1 / weight); }
    Vec3 variance() const { return squares * (1 / weight) - mean() * mean(); }
};

/// The outline of a real culture: an ellipsoid along the image's axes, in µm.
struct CultureOutline {
    Vec3 centre, radius;

    /// Half its length along `axis` on the line through `point`.
    double half_chord(const Vec3& point, int axis) const {
        Vec3 unit = (point - centre) / radius;
        unit[axis] = 0;
        return radius[axis] * std::sqrt(std::max(1 - dot(unit, unit), 0.0));
    }
    bool holds(const Vec3& point) const { return length((point - centre) / radius) < 1; }

    /// Of its part in `bounds`; the weight is the volume.
    FAUXSCOPE_LAZY PointSpread spread_in(const Bounds& bounds) const {
        constexpr Index steps = 32;
        Vec3 low, cell;
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::max(bounds.low[axis], centre[axis] - radius[axis]);
            const double high = std::min(bounds.high[axis], centre[axis] + radius[axis]);
            cell[axis] = std::max(high - low[axis], 0.0) / steps;
        }
        PointSpread spread;
        for_each_voxel({{}, {steps, steps, 1}}, [&](const Index3& p) {
            Vec3 point = low + (p.as<double>() + Vec3::all(0.5)) * cell;
            const double half = half_chord(point, 2);
            const double first = std::max(centre.x - half, bounds.low.x);
            const double run = std::max(std::min(centre.x + half, bounds.high.x) - first, 0.0);
            point.x = first + run / 2;
            spread.add(point, run * cell.z * cell.y, {0, 0, run * run / 12});
        });
        return spread;
    }
};

/// The ellipsoid within `room` whose part in `view` has the mean and variance of the points, which
/// lie in `view`. It may reach far past the view, as when a stack shows the top of a spheroid.
FAUXSCOPE_LAZY CultureOutline outline_of_points(const std::vector<Vec3>& points, const Bounds& view,
                                                const Bounds& room, const Vec3& least_radius) {
    PointSpread real;
    for (const Vec3& point : points) real.add(point);
    const Vec3 variance = real.variance() * (real.weight / std::max(real.weight - 1, 1.0));
    // Points that spread over the whole view, as evenly as chance allows, show no curve.
    const auto fills = [&](int axis) {
        const double size = view.high[axis] - view.low[axis];
        return view.low[axis] - room.low[axis] > size && room.high[axis] - view.high[axis] > size &&
               variance[axis] > size * size / 12 * std::max(1 - 2 / std::sqrt(real.weight), 0.85);
    };
    CultureOutline outline{real.mean(), least_radius};
    for (int round = 0; round < 100; ++round) {
        const PointSpread model = outline.spread_in(view);
        CultureOutline next = outline;
        for (int axis = 0; axis < 3; ++axis) {
            if (fills(axis)) {
                next.centre[axis] = (room.low[axis] + room.high[axis]) / 2;
                next.radius[axis] = (room.high[axis] - room.low[axis]) / 2;
                continue;
            }
            const double ratio =
                std::max(variance[axis], 0.0) / std::max(model.variance()[axis], 1e-12);
            const double radius = outline.radius[axis] * std::sqrt(std::min(ratio, 4.0));
            const double centre = outline.centre[axis] + real.mean()[axis] - model.mean()[axis];
            const double low = std::max(centre - radius, room.low[axis]);
            const double high = std::min(centre + radius, room.high[axis]);
            next.centre[axis] = (low + high) / 2;
            next.radius[axis] = std::max((high - low) / 2, least_radius[axis]);
        }
        if (!(next.spread_in(view).weight > 0)) break;
        outline = next;
    }
    return outline;
}

/// The median gap to the nearest neighbour, taking all nuclei to be of `extent_um`.
FAUXSCOPE_LAZY double usual_gap_um(const std::vector<Vec3>& centres, const Vec3& extent_um) {
    if (centres.size() < 2) return 0;
    std::vector<double> gaps;
    for (const Index i : evenly_chosen(std::ssize(centres), 256)) {
        double least = 1e30;
        for (Index other = 0; other < std::ssize(centres); ++other) {
            if (other == i) continue;
            const Vec3 apart = centres[other] - centres[i];
            least =
                std::min(least, length(apart) * (1 - 1 / std::max(length(apart / extent_um), 1.0)));
        }
        gaps.push_back(least);
    }
    return median(gaps);
}

/// The loss of light with depth, as `Tissue` has it.
struct DepthLoss {
    StackEnd objective_at = StackEnd::first_plane;
    double attenuation_um = 0;

    FAUXSCOPE_LAZY double transmission(const CultureOutline& tissue, const Vec3& point) const {
        if (attenuation_um == 0) return 1;
        const double half = tissue.half_chord(point, 0), along = point.z - tissue.centre.z;
        const double depth = half + (objective_at == StackEnd::first_plane ? along : -along);
        const double base = 1 + std::clamp(depth, 0.0, 2 * half) / attenuation_um;
        return 1 / (base * base * base * base * base * base);
    }
};

/// How bright the nuclei of one stack look.
struct CultureBrightness {
    CultureOutline tissue;
    std::vector<Vec3> centres_um{};
    std::vector<double> levels{};  ///< Above 0.

    /// The logarithms of the levels as they would be at the surface. The very faintest may be
    /// no nuclei at all, so they are raised.
    FAUXSCOPE_LAZY std::vector<double> undimmed_logs(const DepthLoss& loss) const {
        std::vector<double> logs(levels.size());
        for (std::size_t i = 0; i < logs.size(); ++i)
            logs[i] = math::log(levels[i] / loss.transmission(tissue, centres_um[i]));
        const double least = median(logs) - std::max(2.5 * robust_sd(logs), 0.4);
        for (double& log : logs) log = std::max(log, least);
        return logs;
    }
};

/// The loss that leaves the least scatter of brightness within stacks; none unless it explains
/// more than chance would (F above 6).
FAUXSCOPE_LAZY DepthLoss fit_depth_loss(std::span<const CultureBrightness> cultures) {
    double freedom = -1, depth_um = 0;
    for (const CultureBrightness& culture : cultures) {
        freedom += std::ssize(culture.levels) - 1;
        depth_um = std::max(depth_um, 2 * culture.tissue.radius.z);
    }
    const auto scatter = [&](const DepthLoss& loss) {
        double sum = 0;
        for (const CultureBrightness& culture : cultures)
            sum += variance(culture.undimmed_logs(loss)) * std::ssize(culture.levels);
        return sum;
    };
    DepthLoss best;
    if (freedom < 2) return best;
    double least = scatter(best) / (1 + 6 / freedom);
    for (const StackEnd end : {StackEnd::first_plane, StackEnd::last_plane}) {
        for (int step = 0; step < 100; ++step) {
            const DepthLoss loss{end, std::min(0.4 * depth_um * math::exp(0.06 * step), 1e5)};
            if (const double left = scatter(loss); left < least) {
                least = left;
                best = loss;
            }
        }
    }
    return best;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
