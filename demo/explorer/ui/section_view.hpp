#pragma once

#include <array>

#include "state/display.hpp"
#include "ui/kit.hpp"
#include "ui/texture.hpp"

namespace fauxscope::explorer {

/// Where a section lies on the screen.
struct Placement {
    int normal = 0;
    ImRect rect{};    ///< What is in sight of it.
    ImVec2 origin{};  ///< The outer corner of voxel 0.
    ImVec2 scale{};   ///< Points for each voxel, across and down.

    /// Of a position in voxels, where whole numbers are centres.
    ImVec2 to_screen(const Vec3& voxel) const;
    /// The position under `point`. Along the normal it is that of `cursor`.
    Vec3 to_voxel(ImVec2 point, const Index3& cursor) const;
};

/// The pixel of a section that holds a voxel, if it has one.
std::optional<Index3> pixel_of(const engine::Section& section, int normal, const Vec3& voxel);

/// Draws one section with its truth. Its textures are made again only when they would differ.
class SectionView {
public:
    void draw(const Picture& picture, const Display& display, const Look& look,
              const Placement& place);

private:
    void draw_labels(const Picture& picture, Truth truth, const Placement& place);

    Texture image_, labels_;
    std::array<Index, 2> image_made_from_{};
    std::array<double, 8> labels_made_from_{};
};

/// Circles and trails for objects that have no label image.
void draw_points(const Picture& picture, const Placement& place);

/// The row of the object nearest `point`, among those that `draw_points` shows there; else -1.
Index point_under(const Picture& picture, const Placement& place, ImVec2 point);

}  // namespace fauxscope::explorer
