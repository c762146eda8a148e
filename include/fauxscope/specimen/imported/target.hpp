#pragma once

#include <numbers>

#include <fauxscope/core/image.hpp>
#include <fauxscope/math/elementary.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A resolution target of 38.4 µm: a Siemens star of 36 spokes, framed by pairs of discs whose
/// width and gap fall from 2.4 to 0.15 µm.
FAUXSCOPE_LAZY Image<Label> resolution_target() {
    constexpr Index side = 768, spokes = 36, pairs = 9;
    Image<Label> target(
        {.shape = {1, side, side}, .spacing_um = {0, 0.05, 0.05}, .type = PixelType::uint16});
    const View<Label> labels = target.view();
    constexpr double middle = (side - 1) / 2.0;
    for_each_voxel(labels.box(), [&](const Index3& p) {
        const Vec3 offset{0, p.y - middle, p.x - middle};
        if (length(offset) > 0.3 * side) return;
        const auto sector =
            static_cast<Index>((math::atan2(offset.y, offset.x) / std::numbers::pi + 1) * spokes);
        if (sector % 2 == 1) labels[p] = static_cast<Label>(sector / 2 + 1);
    });
    Label id = spokes;
    for (const double direction : {1, -1}) {
        double radius = 24;
        for (Index pair = 0; pair < pairs; ++pair, radius /= std::numbers::sqrt2) {
            for (const double side_of_gap : {-2, 2}) {
                const Vec3 centre{0, middle + direction * (side_of_gap * radius - 0.4 * side),
                                  middle + direction * (pair - 4) * 0.1 * side};
                ++id;
                for_each_voxel(
                    Lattice{}.points_in(Bounds{centre, centre}.grown({0, radius, radius})) &
                        labels.box(),
                    [&](const Index3& p) {
                        if (length(p.as<double>() - centre) <= radius) labels[p] = id;
                    });
            }
        }
    }
    return target;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
