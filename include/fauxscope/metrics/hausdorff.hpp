#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include <fauxscope/metrics/box_tree.hpp>
#include <fauxscope/metrics/overlaps.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// From the point of `from` that is furthest from `to`, squared.
inline double squared_reach(const Bounds& from, const Bounds& to) {
    const Vec3 low = to.low - from.low, high = from.high - to.high;
    const Vec3 gap{std::max(std::max(low.z, high.z), 0.0), std::max(std::max(low.y, high.y), 0.0),
                   std::max(std::max(low.x, high.x), 0.0)};
    return dot(gap, gap);
}

/// The objects of one label image, arranged for exact Hausdorff distances between filled sets of
/// voxels. All distances here are squared, and so whole numbers.
template <class = void>
class HausdorffShapes {
public:
    using Tree = BoxTree<LabelRun>;

    explicit HausdorffShapes(const LabelObjects& objects) : runs_(objects.runs) {
        for (Index i = 0; i < objects.size(); ++i) {
            const Index first = objects.first_run[i];
            const auto own = std::span(runs_).subspan(first, objects.first_run[i + 1] - first);
            Bounds box = own.front().bounds();
            box.high.z = own.back().z;
            for (const LabelRun& run : own) {
                box.low = {box.low.z, std::min<double>(box.low.y, run.y),
                           std::min<double>(box.low.x, run.first)};
                box.high = {box.high.z, std::max<double>(box.high.y, run.y),
                            std::max<double>(box.high.x, run.last)};
            }
            boxes_.push_back(box);
            corners_.push_back({box.low, i});
            trees_.emplace_back(own);
        }
        by_corner_ = BoxTree<NumberedPoint>(corners_);
    }

    /// Between object `i` and object `j` of `other`.
    double between(Index i, const HausdorffShapes& other, Index j) const {
        const double least = box_bound(boxes_[i], other.boxes_[j]);
        return furthest(other.trees_[j], trees_[i], furthest(trees_[i], other.trees_[j], least));
    }

    /// Between object `i` and whichever of `other` is nearest by this distance.
    double to_nearest(Index i, const HausdorffShapes& other) const {
        double best = infinite;
        const auto cost = [&](const Bounds& corners) {
            return box_bound({boxes_[i].low, {}}, {nearest_in(corners, boxes_[i].low), {}});
        };
        other.by_corner_.search(best, cost, [&](const NumberedPoint& corner) {
            if (box_bound(boxes_[i], other.boxes_[corner.number]) < best)
                best = std::min(best, between(i, other, corner.number));
        });
        return best;
    }

private:
    static constexpr double infinite = std::numeric_limits<double>::infinity();

    static Vec3 nearest_in(const Bounds& box, Vec3 p) {
        for (int axis = 0; axis < 3; ++axis)
            p[axis] = std::clamp(p[axis], box.low[axis], box.high[axis]);
        return p;
    }

    /// Two objects are at least as far apart as any two like faces of their boxes.
    static double box_bound(const Bounds& a, const Bounds& b) {
        double gap = 0;
        for (int axis = 0; axis < 3; ++axis)
            gap = std::max(
                {gap, std::abs(a.low[axis] - b.low[axis]), std::abs(a.high[axis] - b.high[axis])});
        return gap * gap;
    }

    /// The run nearest to `p`.
    static Bounds nearest_run(const Tree& tree, const Vec3& p) {
        double best = infinite;
        const LabelRun* nearest = nullptr;
        const auto gap = [&](const Bounds& box) { return squared_gap(p, box); };
        tree.search(best, gap, [&](const LabelRun& run) {
            const double distance = gap(run.bounds());
            nearest = distance < best ? &run : nearest;
            best = std::min(best, distance);
        });
        return nearest->bounds();
    }

    /// Raises `most` to the greatest distance from a voxel of `run` to `to`. `witness` is any run
    /// of `to`: what lies within `most` of it needs no search.
    static void raise_by_run(Bounds run, const Tree& to, Bounds& witness, double& most) {
        while (run.low.x <= run.high.x && squared_reach(run, witness) > most) {
            const Vec3 middle{run.low.z, run.low.y, std::floor((run.low.x + run.high.x) / 2)};
            witness = nearest_run(to, middle);
            most = std::max(most, squared_gap(middle, witness));
            raise_by_run({run.low, middle - Vec3{0, 0, 1}}, to, witness, most);
            run.low.x = middle.x + 1;
        }
    }

    /// The greater of `most` and the greatest distance from a voxel of `from` to `to`.
    static double furthest(const Tree& from, const Tree& to, double most) {
        Bounds witness{Vec3::all(infinite), Vec3::all(infinite)};
        double limit = -most;
        const auto cost = [&](const Bounds& box) {
            return -squared_reach(box, nearest_run(to, (box.low + box.high) * 0.5));
        };
        from.search(limit, cost, [&](const LabelRun& run) {
            raise_by_run(run.bounds(), to, witness, most);
            limit = -most;
        });
        return most;
    }

    std::vector<LabelRun> runs_;
    std::vector<Bounds> boxes_;
    std::vector<Tree> trees_;
    std::vector<NumberedPoint> corners_;
    BoxTree<NumberedPoint> by_corner_{{}};
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
