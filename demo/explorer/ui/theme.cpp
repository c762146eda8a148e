#include "ui/theme.hpp"

#include <embedded_fonts.hpp>
#include <span>
#include <utility>

namespace fauxscope::explorer {
namespace {

constexpr ImU32 hex(unsigned rgb) { return IM_COL32(rgb >> 16, rgb >> 8 & 255, rgb & 255, 255); }

constexpr Palette dark_palette{hex(0x0a0c10), hex(0x14181f), hex(0x212731), hex(0x2c3441),
                               hex(0x252b36), hex(0xe7eaf0), hex(0x919bad), hex(0x4fd1b5),
                               hex(0x06231d), hex(0xff8a80)};
constexpr Palette light_palette{hex(0xe6e9ee), hex(0xfcfcfd), hex(0xedf0f4), hex(0xdfe4eb),
                                hex(0xd9dee6), hex(0x1a202b), hex(0x5d6778), hex(0x087f6a),
                                hex(0xffffff), hex(0xc0362c)};

ImFont* add_font(std::span<const unsigned char> file, const ImWchar* ranges, float size,
                 ImFontConfig config) {
    config.FontDataOwnedByAtlas = false;
    return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<unsigned char*>(file.data()),
                                                      static_cast<int>(file.size()), size, &config,
                                                      ranges);
}

}  // namespace

Palette apply_theme(bool dark) {
    const Palette& p = dark ? dark_palette : light_palette;
    ImGuiStyle& style = ImGui::GetStyle();
    style.WindowPadding = {14, 12};
    style.FramePadding = {8, 6};
    style.ItemSpacing = {6, 6};
    style.WindowBorderSize = style.ChildBorderSize = 0;
    style.FrameRounding = style.ScrollbarRounding = 6;
    style.PopupRounding = style.WindowRounding = 8;
    style.ScrollbarSize = 9;
    style.HoverFlagsForTooltipMouse =
        ImGuiHoveredFlags_DelayNormal | ImGuiHoveredFlags_AllowWhenDisabled;
    const std::pair<ImGuiCol, ImU32> colours[] = {{ImGuiCol_Text, p.text},
                                                  {ImGuiCol_TextDisabled, p.dim},
                                                  {ImGuiCol_TextSelectedBg, faded(p.accent, 0.35f)},
                                                  {ImGuiCol_WindowBg, p.panel},
                                                  {ImGuiCol_PopupBg, p.panel},
                                                  {ImGuiCol_Border, p.hover},
                                                  {ImGuiCol_Separator, p.line},
                                                  {ImGuiCol_FrameBg, p.raised},
                                                  {ImGuiCol_FrameBgHovered, p.hover},
                                                  {ImGuiCol_FrameBgActive, p.hover},
                                                  {ImGuiCol_Header, faded(p.accent, 0.2f)},
                                                  {ImGuiCol_HeaderHovered, p.hover},
                                                  {ImGuiCol_HeaderActive, p.hover},
                                                  {ImGuiCol_ScrollbarBg, 0},
                                                  {ImGuiCol_ScrollbarGrab, p.hover},
                                                  {ImGuiCol_ScrollbarGrabHovered, p.dim},
                                                  {ImGuiCol_ScrollbarGrabActive, p.dim},
                                                  {ImGuiCol_NavHighlight, p.accent}};
    for (const auto& [place, colour] : colours) style.Colors[place] = ImColor(colour);
    return p;
}

Fonts load_fonts(float density) {
    ImGui::GetIO().Fonts->Clear();
    ImFontConfig text;
    text.RasterizerDensity = density;
    text.OversampleH = density < 2 ? 2 : 1;
    ImFontConfig icons = text;
    icons.MergeMode = icons.PixelSnapH = true;
    icons.OversampleH = 1;
    icons.GlyphOffset.y = 3;
    Fonts fonts{};
    fonts.body = add_font(font::regular, font::regular_ranges, 16, text);
    add_font(font::icons, font::icons_ranges, 16, icons);
    fonts.strong = add_font(font::semibold, font::semibold_ranges, 16, text);
    add_font(font::icons, font::icons_ranges, 16, icons);
    fonts.small = add_font(font::regular, font::regular_ranges, 14, text);
    fonts.title = add_font(font::semibold, font::semibold_ranges, 20, text);
    return fonts;
}

}  // namespace fauxscope::explorer
