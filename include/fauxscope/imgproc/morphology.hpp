#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <fauxscope/imgproc/distance.hpp>
#include <fauxscope/imgproc/regions.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Moves to the other side each voxel of `side` that lies within the ellipsoid's reach of it. In
/// units of the radii the ellipsoid is a unit ball, so the time does not grow with its size.
inline Volume<std::uint8_t> shrink_mask_side(View<const std::uint8_t> mask, MaskSide side,
                                             const Vec3& radius) {
    Vec3 spacing;
    for (int axis = 0; axis < 3; ++axis) {
        if (!(radius[axis] >= 0 && radius[axis] <= limits::side))
            throw InputError(concat("The radius is ", radius, " voxels, but it must be from 0 to ",
                                    limits::side, " along each axis."));
        spacing[axis] = 1 / std::max(radius[axis], 0.5);
    }
    constexpr float beyond_reach = 1.0000005f;  // Rounding must not lose points on the surface.
    const auto squares = squared_distances(mask, side, spacing, DistanceTo::centres, beyond_reach);
    Volume<std::uint8_t> result(mask.shape());
    const float* square = squares.values().data();
    for (std::uint8_t& value : result.values())
        value = (*square++ >= beyond_reach) == (side == MaskSide::inside) ? 1 : 0;
    return result;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

// The ellipsoid holds each offset d for which the sum of (d / radius)² over the axes is at most 1.
// Radii are in voxels and may be 0. What lies past the array's border neither erodes nor dilates.
namespace fauxscope::inline FAUXSCOPE_ISA {

inline Volume<std::uint8_t> erode(View<const std::uint8_t> mask, const Vec3& radius) {
    return detail::shrink_mask_side(mask, detail::MaskSide::inside, radius);
}

inline Volume<std::uint8_t> dilate(View<const std::uint8_t> mask, const Vec3& radius) {
    return detail::shrink_mask_side(mask, detail::MaskSide::outside, radius);
}

/// Removes what the ellipsoid does not fit into.
inline Volume<std::uint8_t> opening(View<const std::uint8_t> mask, const Vec3& radius) {
    return dilate(erode(mask, radius), radius);
}

/// Fills the gaps that the ellipsoid does not fit into.
inline Volume<std::uint8_t> closing(View<const std::uint8_t> mask, const Vec3& radius) {
    return erode(dilate(mask, radius), radius);
}

/// Fills the background that has no path through faces to the border of an axis longer than 1.
inline Volume<std::uint8_t> fill_holes(View<const std::uint8_t> mask) {
    const detail::ConnectedRuns background(mask, detail::MaskSide::outside);
    std::vector<std::uint8_t> enclosed(background.count() + std::size_t{1},
                                       mask.size() > 1 ? 1 : 0);
    background.for_each([&](const Box& run, Label part) {
        if (detail::box_touches_border(run, mask.shape())) enclosed[part] = 0;
    });
    Volume<std::uint8_t> filled(mask.shape(), 1);
    background.for_each([&](const Box& run, Label part) {
        std::fill_n(&filled[run.begin], run.size(), enclosed[part]);
    });
    return filled;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
