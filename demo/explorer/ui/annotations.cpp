#include "ui/annotations.hpp"

#include <cmath>

namespace fauxscope::explorer {
namespace {

constexpr ImU32 plate = IM_COL32(8, 10, 14, 165), plate_ink = IM_COL32(240, 243, 248, 255);

Index row_under(const Picture& picture, const Placement& place, ImVec2 point) {
    const engine::Section& section = picture.sections[place.normal];
    if (!picture.complete) return -1;
    if (section.labels.empty()) return point_under(picture, place, point);
    const auto pixel = pixel_of(section, place.normal, place.to_voxel(point, picture.cursor));
    if (!pixel) return -1;
    const Table::Cell id = static_cast<double>(section.labels.view()[*pixel]);
    for (Index row = 0; row < picture.objects.size(); ++row)
        if (picture.objects.rows[row][0] == id) return row;
    return -1;
}

}  // namespace

void draw_tag(const Kit& kit, ImVec2 at, std::string_view text) {
    const ImVec2 size(std::ceil(kit.size_of(text, kit.fonts.small).x) + 14, 20);
    const ImRect rect(at, at + size);
    pen().AddRectFilled(rect.Min, rect.Max, plate, 5);
    kit.write(rect, text, plate_ink, kit.fonts.small, 0.5f);
}

void draw_scale_bar(const Kit& kit, const ImageInfo& info, const Placement& xy) {
    const bool calibrated = info.spacing_um.x > 0;
    const double per_point = (calibrated ? info.spacing_um.x : 1) / xy.scale.x;
    const double length = scale_bar_um(std::min(130.0f, xy.rect.GetWidth() / 3) * per_point);
    const std::string text = calibrated ? length_text(length) : rounded(length) + " px";
    const auto bar = static_cast<float>(std::round(length / per_point));
    const ImVec2 corner(xy.rect.Min.x + 8, xy.rect.Max.y - 28);
    const ImRect rect(corner, corner + ImVec2(bar + kit.size_of(text, kit.fonts.small).x + 24, 20));
    pen().AddRectFilled(rect.Min, rect.Max, plate, 5);
    pen().AddRectFilled(corner + ImVec2(8, 9), corner + ImVec2(8 + bar, 12), plate_ink);
    kit.write({corner + ImVec2(bar + 16, 0), rect.Max}, text, plate_ink, kit.fonts.small);
}

void draw_cursor(const Index3& cursor, const Placement& place) {
    const ImVec2 at = ImFloor(place.to_screen(cursor.as<double>()));
    const ImRect& rect = place.rect;
    for (const float x : {rect.Min.x, rect.Max.x - 8})
        pen().AddRectFilled({x, at.y - 1}, {x + 8, at.y + 1}, marker);
    for (const float y : {rect.Min.y, rect.Max.y - 8})
        pen().AddRectFilled({at.x - 1, y}, {at.x + 1, y + 8}, marker);
}

std::string describe_voxel(const Picture& picture, const Placement& place) {
    const engine::Section& section = picture.sections[place.normal];
    const Vec3 voxel = place.to_voxel(ImGui::GetMousePos(), picture.cursor);
    const auto pixel = pixel_of(section, place.normal, voxel);
    if (!pixel) return {};
    std::string text;
    for (int axis = 2; axis >= 0; --axis) {
        const Index at = std::llround(voxel[axis]);
        // A thinned section shows one voxel for several, and the value is that one's.
        const Index shown =
            axis == place.normal ? at : at - (at - section.origin[axis]) % section.step[axis];
        if (picture.info.shape[axis] > 1 && !(picture.projection && axis == place.normal))
            text += concat("zyx"[axis], " ", shown, "   ");
    }
    std::vector<std::string> values;
    values.reserve(picture.info.channels);
    for (Index channel = 0; channel < picture.info.channels; ++channel)
        values.push_back(rounded(section.image.view(0, channel)[*pixel], 5));
    text += concat("value ", join(values));
    if (!section.labels.empty() && section.labels.view()[*pixel] != 0)
        text += concat("   label ", section.labels.view()[*pixel]);
    return text;
}

void show_object(Kit& kit, const Picture& picture, const Placement& place) {
    const Table& table = picture.objects;
    const Index row = row_under(picture, place, ImGui::GetMousePos());
    if (row < 0) return;
    const auto id = static_cast<Label>(table.number(row, "id"));
    ImGui::SetNextWindowSize({200, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {12, 8});
    ImGui::BeginTooltip();
    const ImRect head = kit.take_row(22);
    pen().AddCircleFilled({head.Max.x - 5, head.GetCenter().y}, 5, packed(label_colour(id)));
    kit.write(head, concat(table.text(row, "class"), " ", id), kit.colours.text, kit.fonts.strong);
    for (std::size_t column = 2; column < table.columns.size(); ++column) {
        const Table::Cell& cell = table.rows[row][column];
        const double* number = std::get_if<double>(&cell);
        const ImRect line = kit.take_row(17);
        kit.write(line, table.columns[column], kit.colours.dim, kit.fonts.small);
        kit.write(line, number != nullptr ? rounded(*number, 4) : std::get<std::string>(cell),
                  kit.colours.text, kit.fonts.small, 1);
    }
    kit.marks.emplace_back(concat("object/", id), head);
    ImGui::EndTooltip();
    ImGui::PopStyleVar(2);
}

}  // namespace fauxscope::explorer
