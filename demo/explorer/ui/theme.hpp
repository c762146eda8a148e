#pragma once

#include <imgui.h>

#include <fauxscope/io/display.hpp>

namespace fauxscope::explorer {

struct Palette {
    ImU32 stage;   ///< Behind the pictures.
    ImU32 panel;   ///< Bars, panels and dialogs.
    ImU32 raised;  ///< Buttons and fields.
    ImU32 hover, line, text, dim, accent, on_accent, error;
};

/// The first two also hold the icons.
struct Fonts {
    ImFont *body, *strong, *small, *title;
};

/// Styles Dear ImGui's own widgets to match the palette that it returns.
Palette apply_theme(bool dark);

/// Fills the atlas anew, for a screen with `density` pixels to the point.
Fonts load_fonts(float density);

constexpr ImU32 packed(const Rgb& colour, int alpha = 255) {
    return IM_COL32(colour.red, colour.green, colour.blue, alpha);
}

constexpr ImU32 faded(ImU32 colour, float opacity) {
    return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(255 * opacity) << IM_COL32_A_SHIFT;
}

}  // namespace fauxscope::explorer
