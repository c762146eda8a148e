#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <fauxscope/core/error.hpp>
#include <fauxscope/metrics/box_tree.hpp>
#include <fauxscope/metrics/matching.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// In pixels: the gate of the ISBI 2012 particle tracking challenge.
inline constexpr double default_match_radius = 5;

/// Add these up to pool frames or images. Distances are in the unit of the points.
struct PointScore {
    MatchCounts counts;
    double distance_sum = 0, squared_sum = 0;
    Vec3 offset_sum{};

    /// The localisation error of the hits; NaN if there are none.
    double mean_error() const { return per_hit(distance_sum); }
    double rmse() const { return std::sqrt(per_hit(squared_sum)); }
    /// The mean step from a true point to its partner.
    Vec3 bias() const { return offset_sum * per_hit(1); }
    double per_hit(double sum) const {
        return counts.hits > 0 ? sum / counts.hits : undefined_measure;
    }

    PointScore& operator+=(const PointScore& other) {
        counts += other.counts;
        distance_sum += other.distance_sum;
        squared_sum += other.squared_sum;
        offset_sum = offset_sum + other.offset_sum;
        return *this;
    }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Calls `visit(true point, found point, distance)` for each pair closer than `radius`, in the
/// order of the true points and then of the found ones.
template <class Visit>
void for_each_close_pair(std::span<const Vec3> truth, std::span<const Vec3> result, double radius,
                         const Visit& visit) {
    if (!(radius > 0 && radius < 1e100))
        throw ParameterError(concat("The matching radius is ", radius, ", but must be above 0."));
    for (const std::span<const Vec3> points : {truth, result})
        for (const Vec3& point : points)
            if (!std::isfinite(dot(point, point)))
                throw InputError(concat("A point lies at z ", point.z, ", y ", point.y, ", x ",
                                        point.x, ". Leave out points with no finite position."));
    std::vector<NumberedPoint> found = numbered_points(result);
    const BoxTree<NumberedPoint> tree(found);
    const double reach = radius * radius;
    Index allowed = 1'000'000 + 50 * (std::ssize(truth) + std::ssize(result));
    std::vector<Index> close;
    for (Index i = 0; i < std::ssize(truth); ++i) {
        const auto gap = [&](const Bounds& box) { return squared_gap(truth[i], box); };
        close.clear();
        tree.search(reach, gap, [&](const NumberedPoint& point) {
            const Vec3 step = point.at - truth[i];
            if (dot(step, step) < reach) close.push_back(point.number);
        });
        allowed -= std::ssize(close);
        if (allowed < 0)
            throw LimitError(concat("The points have over 100 others each within the radius of ",
                                    radius, ". Lower the radius, and check that positions are in ",
                                    "pixels and that frames are told apart."));
        std::sort(close.begin(), close.end());
        for (const Index j : close) visit(i, j, length(result[j] - truth[i]));
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Pairs as many points of one frame as can be, each closer than `radius` to its partner, with the
/// least total distance.
FAUXSCOPE_LAZY Matching match_points(std::span<const Vec3> truth, std::span<const Vec3> result,
                                     double radius = default_match_radius) {
    std::vector<MatchCandidate> candidates;
    detail::for_each_close_pair(truth, result, radius, [&](Index i, Index j, double distance) {
        candidates.push_back({i, j, 1 - distance / radius});
    });
    return fullest_matching(std::ssize(truth), std::ssize(result), std::move(candidates));
}

FAUXSCOPE_LAZY PointScore score_points(std::span<const Vec3> truth, std::span<const Vec3> result,
                                       const Matching& matching) {
    PointScore score{.counts = matching.counts()};
    for (Index i = 0; i < std::ssize(truth); ++i) {
        if (matching.truth[i] < 0) continue;
        const Vec3 step = result[matching.truth[i]] - truth[i];
        score += {{}, length(step), dot(step, step), step};
    }
    return score;
}

FAUXSCOPE_LAZY PointScore score_points(std::span<const Vec3> truth, std::span<const Vec3> result,
                                       double radius = default_match_radius) {
    return score_points(truth, result, match_points(truth, result, radius));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
