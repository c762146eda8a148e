#pragma once

#include <vector>

#include <fauxscope/core/image.hpp>

namespace fauxscope {

/// A speck of dye at any position between the pixels. It is drawn straight onto them, so its place
/// and light are exact at every oversampling. It has a row in the table but no mask.
struct Point {
    Label id = 0;  ///< Its track, unique among a frame's points. 0 gives light but no row.
    Label parent = 0;
    Index class_index = 0;  ///< Into `Scene::classes`.
    Index dye = 0;          ///< Into `Scene::dyes`.
    Vec3 position_um{};     ///< In a flat scene, z is its distance from the focal plane.
    double amount = 1;      ///< It holds as much dye as this many voxels of density 1.
    Vec3 sigma_um{};        ///< Its own Gaussian shape, before it is turned.
    double angle_rad = 0;   ///< The turn about z, from x towards y.
    bool through_psf = true;
    /// With `steps` above 0, its light is shared evenly among that many of `PointSet::path_um`.
    Index first_step = 0, steps = 0;
};

/// The points of one frame.
struct PointSet {
    std::vector<Point> all{};
    /// Where points are at moments of the exposure, as offsets from their positions.
    std::vector<Vec3> path_um{};
    std::vector<double> values{};  ///< For each point, one for each of `Scene::columns`.
};

/// Whether a position, in pixels, lies in one of the pixels of an image of `shape`.
constexpr bool in_image(const Vec3& at, const Index3& shape) {
    for (int axis = 0; axis < 3; ++axis)
        if (!(at[axis] >= -0.5 && at[axis] + 0.5 < static_cast<double>(shape[axis]))) return false;
    return true;
}

}  // namespace fauxscope
