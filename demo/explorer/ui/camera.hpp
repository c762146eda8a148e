#pragma once

#include <vector>

#include "ui/section_view.hpp"

namespace fauxscope::explorer {

/// The zoom and pan that both pictures share.
struct Camera {
    float zoom = 1;             ///< Relative to the size that fits.
    ImVec2 centre{0.5f, 0.5f};  ///< What lies in the middle, as shares of the image.

    /// The points for each voxel along x at which all sections of an image fit `size`.
    static float fitting_scale(const ImageInfo& info, ImVec2 size, bool side_views);

    /// XY and, if asked, XZ below it and YZ to its right, together in the middle of `pane`.
    std::vector<Placement> place(const Picture& picture, const ImRect& pane, float fit,
                                 bool side_views) const;

    /// Keeps what lies under `point` there. `xy` is the present placement of the image.
    void zoom_at(ImVec2 point, float factor, const Placement& xy, const ImageInfo& info);
    void pan(ImVec2 shift, const Placement& xy, const ImageInfo& info);
};

}  // namespace fauxscope::explorer
