#pragma once

#include <span>

#include <fauxscope/imgproc/contour.hpp>
#include <fauxscope/math/pointwise.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A soft line with round ends, or a blob if its ends are the same.
struct Stroke {
    Vec2 from, to;
    double radius = 1;    ///< Where it has faded to 0.
    double height = 1;    ///< What it adds in its middle.
    double hardness = 1;  ///< 1 for a bell; more gives a flat top and a steeper edge.
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// One plane of a box of a lattice, with positions counted from an origin near it, on which shapes
/// are drawn. Rows and columns count from the box's corner. No value depends on the box's extent.
class Sheet {
public:
    Sheet(const Lattice& lattice, const Box& box, const Vec2& origin)
        : step_{lattice.step_um.y, lattice.step_um.x},
          per_step_{1 / step_.y, 1 / step_.x},
          shape_{1, box.shape().y, box.shape().x} {
        // Counting from the lattice point by the origin keeps floats precise far out in an image.
        const Index3 anchor = lattice.points_in({origin.in_space(), origin.in_space()}).begin;
        const Vec3 rest = lattice.position_um(anchor) - origin.in_space();
        first_ = box.begin - anchor;
        rest_ = {rest.y, rest.x};
    }

    const Index3& shape() const { return shape_; }
    /// The larger distance between neighbouring points.
    double step() const { return std::max(step_.y, step_.x); }
    double y(Index row) const { return rest_.y + (first_.y + row) * step_.y; }
    /// For a vector of columns.
    FAUXSCOPE_INLINE simd::Floats x(Index column) const {
        return counting_from(first_.x + column) * static_cast<float>(step_.x) +
               static_cast<float>(rest_.x);
    }

    /// Zeros for each point, in rows long enough to take a whole vector at any column.
    Volume<float> blank() const { return Volume<float>(shape_ + Index3{0, 0, simd::lanes}); }

    /// How far each point lies inside `contour`, from -`reach` to `reach`, laid out as `blank`.
    FAUXSCOPE_LAZY Volume<float> depth_in(const Contour& contour, double reach) const {
        const auto most = static_cast<float>(reach * reach);
        Volume<float> depth = blank();  // At first, how far the squared distance is below `most`.
        for_each_edge(contour, [&](const Vec2& a, const Vec2& b) {
            near_segment(a, b, reach, depth, [most](auto old, auto square, auto) {
                return simd::max(old, most - square);
            });
        });
        map_row(
            depth.values(), [most](auto gain) { return -simd::sqrt(most - gain); },
            depth.values().data());
        for_each_edge(contour, [&](const Vec2& a, const Vec2& b) { flip_past(a, b, depth); });
        return depth;
    }

    /// Adds `strokes` to `plane`, which is laid out as `blank`. One that is thinner than the step
    /// is widened and dimmed, and a line fades towards its ends.
    FAUXSCOPE_LAZY void add(std::span<const Stroke> strokes, View<float> plane) const {
        for (const Stroke& stroke : strokes) {
            const double radius = std::sqrt(stroke.radius * stroke.radius + step() * step());
            const double thinning = stroke.radius / radius;
            const double extent = length(stroke.to - stroke.from);
            const double linear = extent * extent / (extent * extent + 16 * radius * radius);
            const auto height =
                static_cast<float>(stroke.height * thinning * (thinning + linear * (1 - thinning)));
            const auto per_square = static_cast<float>(1 / (radius * radius));
            const auto hardness = static_cast<float>(stroke.hardness);
            const auto fading = static_cast<float>(3.5 * linear);
            near_segment(stroke.from, stroke.to, radius, plane, [&](auto old, auto square, auto t) {
                const simd::Floats s = simd::clamp((1.0f - square * per_square) * hardness, 0, 1);
                return old + s * s * height * (1.0f - fading * (t - 0.5f) * (t - 0.5f));
            });
        }
    }

private:
    /// The first row or column at or past a position, kept within the box.
    Index row_at(double y) const {
        return index_at((y - rest_.y) * per_step_.y, first_.y, shape_.y);
    }
    Index column_at(double x) const {
        return index_at((x - rest_.x) * per_step_.x, first_.x, shape_.x);
    }
    static Index index_at(double steps, Index first, Index size) {
        return static_cast<Index>(
            std::clamp(std::ceil(steps) - first, 0.0, static_cast<double>(size)));
    }

    /// `plane = formula(plane, squared distance, share of the way from a to b)`, at least wherever
    /// the segment is within `reach`. Further away the formula must change nothing.
    template <class Formula>
    FAUXSCOPE_INLINE void near_segment(const Vec2& a, const Vec2& b, double reach,
                                       View<float> plane, const Formula& formula) const {
        reach *= 1.01;  // Rounding must not decide whether a point is visited.
        const Index top = row_at(std::min(a.y, b.y) - reach);
        const Index bottom = row_at(std::max(a.y, b.y) + reach);
        if (top == bottom) return;
        const Index left = column_at(std::min(a.x, b.x) - reach);
        const Index right = column_at(std::max(a.x, b.x) + reach);
        const Vec2 edge = b - a, scaled = edge * (1 / (dot(edge, edge) + 1e-12));
        const auto ey = static_cast<float>(edge.y), ex = static_cast<float>(edge.x);
        for (Index column = left; column < right; column += simd::lanes) {
            const simd::Floats dx = x(column) - static_cast<float>(a.x);
            const simd::Floats across = dx * static_cast<float>(scaled.x);
            Index row = top, end = bottom;
            if (right - left > simd::lanes && std::abs(edge.x) > step_.x) {
                // A long slanting segment passes these columns in a few rows only.
                const double from = a.y + (dx[0] - reach) * edge.y / edge.x;
                const double to = a.y + (dx[simd::lanes - 1] + reach) * edge.y / edge.x;
                row = std::max(row, row_at(std::min(from, to) - reach));
                end = std::min(end, row_at(std::max(from, to) + reach));
            }
            for (; row < end; ++row) {
                const auto dy = static_cast<float>(y(row) - a.y);
                const simd::Floats t =
                    simd::clamp(across + dy * static_cast<float>(scaled.y), 0, 1);
                const simd::Floats off_y = dy - t * ey, off_x = dx - t * ex;
                float* at = plane.data() + row * plane.row_stride() + column;
                simd::store(at, formula(simd::load(at), off_y * off_y + off_x * off_x, t));
            }
        }
    }

    /// Turns the sign of every point to the right of an edge: the even-odd rule.
    void flip_past(const Vec2& a, const Vec2& b, View<float> plane) const {
        const Index end = row_at(std::max(a.y, b.y));
        for (Index row = row_at(std::min(a.y, b.y)); row < end; ++row) {
            const auto crossing = static_cast<float>(
                a.x + (b.x - a.x) * std::clamp((y(row) - a.y) / (b.y - a.y), 0.0, 1.0));
            float* values = plane.row(0, row).data();
            for (Index column = 0; column < shape_.x; column += simd::lanes) {
                const simd::Floats old = simd::load(values + column);
                simd::store(values + column, simd::select(x(column) > crossing, -old, old));
            }
        }
    }

    Vec2 step_, per_step_, rest_;
    Index3 shape_, first_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
