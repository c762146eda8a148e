#pragma once

#include <algorithm>
#include <numbers>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/elementary.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A point or a step in the plane.
struct Vec2 {
    double y = 0, x = 0;

    constexpr bool operator==(const Vec2&) const = default;
    constexpr Vec2 operator+(const Vec2& b) const { return {y + b.y, x + b.x}; }
    constexpr Vec2 operator-(const Vec2& b) const { return {y - b.y, x - b.x}; }
    constexpr Vec2 operator*(double factor) const { return {y * factor, x * factor}; }
    constexpr Vec3 in_space() const { return {0, y, x}; }
};

/// A closed polygon of at least three points. It runs from +x towards +y, which makes its area
/// positive.
using Contour = std::vector<Vec2>;

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

constexpr double dot(const Vec2& a, const Vec2& b) { return a.y * b.y + a.x * b.x; }
/// Positive if the shorter turn from `a` to `b` goes from +x towards +y.
constexpr double cross(const Vec2& a, const Vec2& b) { return a.x * b.y - a.y * b.x; }
inline double length(const Vec2& v) { return std::sqrt(dot(v, v)); }
/// Of length 1; +x if `v` is 0.
inline Vec2 unit(const Vec2& v) { return dot(v, v) > 0 ? v * (1 / length(v)) : Vec2{0, 1}; }
/// The direction that lies `turns` of a full circle from +x.
inline Vec2 heading(double turns) {
    const auto angle = math::sincos(2 * std::numbers::pi * turns);
    return {angle.sin, angle.cos};
}
/// `v` turned and scaled as +x must be to become `by`: the product of complex numbers.
constexpr Vec2 turned(const Vec2& v, const Vec2& by) {
    return {v.x * by.y + v.y * by.x, v.x * by.x - v.y * by.y};
}
/// `v` turned the other way, and scaled alike.
constexpr Vec2 turned_back(const Vec2& v, const Vec2& by) { return turned(v, {-by.y, by.x}); }

/// Calls `visit(from, to)` for each edge, the closing one first.
template <class Visit>
void for_each_edge(const Contour& contour, const Visit& visit) {
    for (std::size_t to = 0, from = contour.size() - 1; to < contour.size(); from = to++)
        visit(contour[from], contour[to]);
}

FAUXSCOPE_LAZY double area_of(const Contour& contour) {
    double twice = 0;
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) { twice += cross(a, b); });
    return twice / 2;
}
/// That of the disc with this area.
inline double diameter_for(double area) {
    return 2 * std::sqrt(std::max(area, 0.0) / std::numbers::pi);
}

FAUXSCOPE_LAZY double perimeter_of(const Contour& contour) {
    double sum = 0;
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) { sum += length(b - a); });
    return sum;
}

/// The centre of the area, which must not be 0.
FAUXSCOPE_LAZY Vec2 centroid_of(const Contour& contour) {
    Vec2 sum;
    for_each_edge(contour,
                  [&](const Vec2& a, const Vec2& b) { sum = sum + (a + b) * cross(a, b); });
    return sum * (1 / (6 * area_of(contour)));
}

/// The direction in which the points spread furthest from the origin.
inline Vec2 long_axis_of(const Contour& contour) {
    Vec2 doubled;
    for (const Vec2& p : contour) doubled = doubled + turned(p, p);
    return unit(unit(doubled) + Vec2{1e-9, 1});
}

/// The box round the contour when its origin lies `at`.
inline Bounds bounds_of(const Contour& contour, const Vec2& at = {}) {
    Vec2 low = contour[0], high = low;
    for (const Vec2& p : contour) {
        low = {std::min(low.y, p.y), std::min(low.x, p.x)};
        high = {std::max(high.y, p.y), std::max(high.x, p.x)};
    }
    return {(low + at).in_space(), (high + at).in_space()};
}

/// Whether `p` lies within `bounds` in y and x.
constexpr bool holds(const Bounds& bounds, const Vec2& p) {
    return p.y >= bounds.low.y && p.y <= bounds.high.y && p.x >= bounds.low.x &&
           p.x <= bounds.high.x;
}

/// Each point turned and scaled `by`, then shifted.
inline Contour moved(Contour contour, const Vec2& by, const Vec2& shift = {}) {
    for (Vec2& p : contour) p = turned(p, by) + shift;
    return contour;
}

/// The mirror image in the x axis, which runs the same way round from the same first point.
inline Contour mirrored(Contour contour) {
    std::reverse(contour.begin() + 1, contour.end());
    for (Vec2& p : contour) p.y = -p.y;
    return contour;
}

/// The direction out of the contour at point `i`.
inline Vec2 outward_at(const Contour& contour, std::size_t i) {
    const std::size_t n = contour.size();
    const Vec2 along = unit(contour[i + 1 == n ? 0 : i + 1] - contour[(i == 0 ? n : i) - 1]);
    return {-along.x, along.y};
}

/// `count` points at equal distances along the contour, starting at its first.
FAUXSCOPE_LAZY Contour resampled(const Contour& contour, Index count) {
    const double step = perimeter_of(contour) / count;
    Contour points;
    points.reserve(count);
    double passed = 0;
    for (std::size_t i = 0; i < contour.size(); ++i) {
        const Vec2 edge = contour[(i + 1) % contour.size()] - contour[i];
        const double end = passed + length(edge);
        while (std::ssize(points) < count && std::ssize(points) * step < end)
            points.push_back(contour[i] + unit(edge) * (std::ssize(points) * step - passed));
        passed = end;
    }
    points.resize(count, contour[0]);
    return points;
}

/// Each pass averages a point with its neighbours by 1:2:1, which adds 0.5 to the variance of the
/// blur, in points squared.
inline Contour smoothed(Contour contour, Index passes) {
    for (Index pass = 0; pass < passes; ++pass) {
        const Vec2 first = contour.front();
        Vec2 before = contour.back();
        for (std::size_t i = 0; i < contour.size(); ++i) {
            const Vec2 own = contour[i], after = i + 1 < contour.size() ? contour[i + 1] : first;
            contour[i] = (before + after) * 0.25 + own * 0.5;
            before = own;
        }
    }
    return contour;
}

FAUXSCOPE_LAZY bool encloses(const Contour& contour, const Vec2& p) {
    bool inside = false;
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) {
        if ((a.y > p.y) != (b.y > p.y) && (cross(b - a, p - a) > 0) == (b.y > a.y))
            inside = !inside;
    });
    return inside;
}

/// The point on the contour's edges that is nearest to `p`.
FAUXSCOPE_LAZY Vec2 nearest_on(const Contour& contour, const Vec2& p) {
    Vec2 best = contour[0] - p;
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) {
        const Vec2 edge = b - a;
        const double along = std::clamp(dot(p - a, edge) / (dot(edge, edge) + 1e-30), 0.0, 1.0);
        const Vec2 to = a + edge * along - p;
        if (dot(to, to) < dot(best, best)) best = to;
    });
    return p + best;
}

FAUXSCOPE_LAZY bool crosses_itself(const Contour& contour) {
    // Edges sorted by their least x need be compared only while their spans of x meet.
    struct Edge {
        Vec2 left, right;
    };
    std::vector<Edge> edges;
    edges.reserve(contour.size());
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) {
        edges.push_back(a.x < b.x ? Edge{a, b} : Edge{b, a});
    });
    std::sort(edges.begin(), edges.end(),
              [](const Edge& a, const Edge& b) { return a.left.x < b.left.x; });
    const auto parts = [](const Edge& line, const Edge& ends) {
        const Vec2 along = line.right - line.left;
        return cross(along, ends.left - line.left) * cross(along, ends.right - line.left) < 0;
    };
    for (auto a = edges.begin(); a != edges.end(); ++a)
        for (auto b = a + 1; b != edges.end() && b->left.x <= a->right.x; ++b)
            if (parts(*a, *b) && parts(*b, *a)) return true;
    return false;
}

/// The part of a convex contour where `dot(p, normal)` is at most `limit`; it may be empty.
FAUXSCOPE_LAZY Contour clipped(const Contour& contour, const Vec2& normal, double limit) {
    Contour kept;
    kept.reserve(contour.size() + 1);
    for_each_edge(contour, [&](const Vec2& a, const Vec2& b) {
        const double past_a = dot(a, normal) - limit, past_b = dot(b, normal) - limit;
        if ((past_a > 0) != (past_b > 0))
            kept.push_back(a + (b - a) * (past_a / (past_a - past_b)));
        if (past_b <= 0) kept.push_back(b);
    });
    return kept;
}

/// The outer edge of the first face-connected part of a plane's mask, through the middles of its
/// pixels' sides, in pixels. Empty if the mask is.
FAUXSCOPE_LAZY Contour traced(View<const std::uint8_t> mask) {
    const auto set = [&](const Index3& p) { return mask.box().contains(p) && mask[p] != 0; };
    Index3 start;
    while (start.y < mask.shape().y && !set(start))
        start = start.x + 1 < mask.shape().x ? start + Index3{0, 0, 1} : Index3{0, start.y + 1, 0};
    Contour contour;
    if (!set(start)) return contour;
    Index3 pixel = start, out{0, -1, 0};
    do {
        contour.push_back({pixel.y + 0.5 * out.y, pixel.x + 0.5 * out.x});
        const Index3 ahead{0, out.x, -out.y};
        if (!set(pixel + ahead)) {
            out = ahead;
        } else if (!set(pixel + ahead + out)) {
            pixel = pixel + ahead;
        } else {
            pixel = pixel + ahead + out;
            out = Index3{} - ahead;
        }
    } while (pixel != start || out.y != -1);
    return contour;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
