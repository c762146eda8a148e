#pragma once

#include <algorithm>
#include <cmath>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// A symmetric 3x3 matrix Q, which as a shape is the points p with p·Qp at most 1.
struct Ellipsoid {
    double zz = 0, yy = 0, xx = 0, zy = 0, zx = 0, yx = 0;

    double form(const Vec3& p) const {
        return zz * p.z * p.z + yy * p.y * p.y + xx * p.x * p.x +
               2 * (zy * p.z * p.y + zx * p.z * p.x + yx * p.y * p.x);
    }
    Ellipsoid times(double factor) const {
        return {zz * factor, yy * factor, xx * factor, zy * factor, zx * factor, yx * factor};
    }
    /// The inverse matrix, times the determinant.
    Ellipsoid adjugate() const {
        return {yy * xx - yx * yx, zz * xx - zx * zx, zz * yy - zy * zy,
                zx * yx - zy * xx, zy * yx - zx * yy, zy * zx - zz * yx};
    }
    /// One that holds every point within `margin` of this one.
    Ellipsoid grown(double margin) const {
        // Gershgorin's bound on the largest eigenvalue gives a radius no longer than the shortest.
        const double most =
            std::max({zz + std::abs(zy) + std::abs(zx), yy + std::abs(zy) + std::abs(yx),
                      xx + std::abs(zx) + std::abs(yx)});
        const double scale = 1 + margin * std::sqrt(most);
        return times(1 / (scale * scale));
    }
};

/// An ellipsoid about the origin that fits closely round `count` points, `point(i)`.
template <class Point>
Ellipsoid ellipsoid_round(Index count, const Point& point) {
    Ellipsoid moments;
    for (Index i = 0; i < count; ++i) {
        const Vec3 p = point(i), square = p * p + Vec3::all(0.01 * dot(p, p));  // Never singular.
        moments = {moments.zz + square.z,  moments.yy + square.y,  moments.xx + square.x,
                   moments.zy + p.z * p.y, moments.zx + p.z * p.x, moments.yx + p.y * p.x};
    }
    const Ellipsoid shape = moments.adjugate();
    double farthest = 0;
    for (Index i = 0; i < count; ++i) farthest = std::max(farthest, shape.form(point(i)));
    return shape.times(1 / farthest);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
