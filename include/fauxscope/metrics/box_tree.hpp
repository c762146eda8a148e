#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// From `p` to the nearest point of `box`, squared.
inline double squared_gap(const Vec3& p, const Bounds& box) {
    const Vec3 gap{p.z - std::min(std::max(p.z, box.low.z), box.high.z),
                   p.y - std::min(std::max(p.y, box.low.y), box.high.y),
                   p.x - std::min(std::max(p.x, box.low.x), box.high.x)};
    return dot(gap, gap);
}

struct NumberedPoint {
    Vec3 at;
    Index number;

    Bounds bounds() const { return {at, at}; }
};

/// A hierarchy of boxes over borrowed items, which have `bounds()` and which it reorders. Unlike a
/// grid it stays quick however unevenly they lie.
template <class Item>
class BoxTree {
public:
    explicit BoxTree(std::span<Item> items) : items_(items) {
        if (items.size() > leaf) build(1, items);
    }

    /// Calls `visit(item)` for each item in a box whose `cost(bounds)` is below `limit`, the
    /// cheaper of two boxes first. `visit` may lower `limit`.
    template <class Cost, class Visit>
    void search(const double& limit, const Cost& cost, const Visit& visit) const {
        descend(1, items_, limit, cost, visit);
    }

private:
    static constexpr std::size_t leaf = 32;

    void build(std::size_t node, std::span<Item> items) {
        const Bounds first = items[0].bounds();
        Bounds all = first, middles{first.low + first.high, first.low + first.high};
        for (const Item& item : items) {
            const Bounds box = item.bounds();
            for (int axis = 0; axis < 3; ++axis) {
                const double middle = box.low[axis] + box.high[axis];
                all.low[axis] = std::min(all.low[axis], box.low[axis]);
                all.high[axis] = std::max(all.high[axis], box.high[axis]);
                middles.low[axis] = std::min(middles.low[axis], middle);
                middles.high[axis] = std::max(middles.high[axis], middle);
            }
        }
        if (boxes_.size() <= node) boxes_.resize(node + 1);
        boxes_[node] = all;
        if (items.size() <= leaf) return;
        const Vec3 span = middles.high - middles.low;
        const int axis = span.z > std::max(span.y, span.x) ? 0 : span.y >= span.x ? 1 : 2;
        const std::size_t half = items.size() / 2;
        std::nth_element(items.begin(), items.begin() + half, items.end(),
                         [axis](const Item& a, const Item& b) {
                             const Bounds p = a.bounds(), q = b.bounds();
                             return p.low[axis] + p.high[axis] < q.low[axis] + q.high[axis];
                         });
        build(2 * node, items.first(half));
        build(2 * node + 1, items.subspan(half));
    }

    template <class Cost, class Visit>
    void descend(std::size_t node, std::span<const Item> items, const double& limit,
                 const Cost& cost, const Visit& visit) const {
        if (items.size() <= leaf) {
            for (const Item& item : items) visit(item);
            return;
        }
        const std::size_t half = items.size() / 2;
        const double costs[] = {cost(boxes_[2 * node]), cost(boxes_[2 * node + 1])};
        const std::size_t cheaper = costs[1] < costs[0] ? 1 : 0;
        for (const std::size_t side : {cheaper, 1 - cheaper})
            if (costs[side] < limit)
                descend(2 * node + side, side == 0 ? items.first(half) : items.subspan(half), limit,
                        cost, visit);
    }

    std::span<Item> items_;
    std::vector<Bounds> boxes_;
};

FAUXSCOPE_LAZY std::vector<NumberedPoint> numbered_points(std::span<const Vec3> points) {
    std::vector<NumberedPoint> numbered(points.size());
    for (Index i = 0; i < std::ssize(points); ++i) numbered[i] = {points[i], i};
    return numbered;
}

/// The point of the tree that is nearest to `p`, other than that numbered `except`. Of equals it
/// is the lowest numbered, unless they lie at `p`. Its number is -1 if there is none.
FAUXSCOPE_LAZY NumberedPoint nearest_point(const BoxTree<NumberedPoint>& tree, const Vec3& p,
                                           Index except = -1) {
    NumberedPoint nearest{{}, -1};
    double best = std::numeric_limits<double>::infinity(), limit = best;
    const auto gap = [&](const Bounds& box) { return squared_gap(p, box); };
    tree.search(limit, gap, [&](const NumberedPoint& point) {
        const double distance = gap(point.bounds());
        if (point.number == except || distance > best) return;
        if (distance < best || point.number < nearest.number) nearest = point;
        best = distance;
        limit = best * (1 + 0x1p-40);
    });
    return nearest;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
