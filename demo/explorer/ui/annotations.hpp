#pragma once

#include <string>

#include "ui/section_view.hpp"

/// What is drawn over a section, or said of the voxel under the pointer.
namespace fauxscope::explorer {

/// For marks on a picture, which is the same in either theme.
inline constexpr ImU32 marker = IM_COL32(255, 214, 102, 255);

/// Light text on a dark plate.
void draw_tag(const Kit& kit, ImVec2 at, std::string_view text);
void draw_scale_bar(const Kit& kit, const ImageInfo& info, const Placement& xy);
/// Ticks at the edges where the other sections cut this one.
void draw_cursor(const Index3& cursor, const Placement& place);

/// The position and values under the pointer.
std::string describe_voxel(const Picture& picture, const Placement& place);
/// Shows the table's row for the object under the pointer.
void show_object(Kit& kit, const Picture& picture, const Placement& place);

}  // namespace fauxscope::explorer
