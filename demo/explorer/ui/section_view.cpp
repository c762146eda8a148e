#include "ui/section_view.hpp"

#include <algorithm>
#include <cmath>

namespace fauxscope::explorer {

using engine::axis_across;
using engine::axis_down;

namespace {

ImRect section_rect(const engine::Section& section, const Placement& place) {
    const Index3& shape = section.image.shape();
    Vec3 from = section.origin.as<double>() - Vec3::all(0.5), to = from;
    to[axis_down(place.normal)] += shape.y * section.step[axis_down(place.normal)];
    to[axis_across(place.normal)] += shape.x * section.step[axis_across(place.normal)];
    return {place.to_screen(from), place.to_screen(to)};
}

/// The labels on a grid of `shape` over `part`, where `whole` is the place of all of them.
Volume<Label> labels_on_screen(View<const Label> labels, const ImRect& whole, const ImRect& part,
                               const Index3& shape) {
    const auto nearest = [&](int side, Index pixel, Index pixels, Index count) {
        const float at = ImLerp(part.Min[side], part.Max[side], (pixel + 0.5f) / pixels);
        const float share = (at - whole.Min[side]) / (whole.Max[side] - whole.Min[side]);
        return std::clamp<Index>(static_cast<Index>(share * count), 0, count - 1);
    };
    std::vector<int> columns(shape.x);
    for (Index x = 0; x < shape.x; ++x) columns[x] = nearest(0, x, shape.x, labels.shape().x);
    Volume<Label> stretched(shape);
    for (Index y = 0; y < shape.y; ++y) {
        const Label* from = labels.row(0, nearest(1, y, shape.y, labels.shape().y)).data();
        Label* to = stretched.row(0, y).data();
        for (const int column : columns) *to++ = from[column];
    }
    return stretched;
}

/// Finds the positions in a table's rows.
struct Positions {
    const Table& table;
    std::size_t z =
        std::find(table.columns.begin(), table.columns.end(), "z") - table.columns.begin();

    Label id(Index row) const { return static_cast<Label>(std::get<double>(table.rows[row][0])); }
    Vec3 at(Index row) const {
        const std::vector<Table::Cell>& cells = table.rows[row];
        return {std::get<double>(cells[z]), std::get<double>(cells[z + 1]),
                std::get<double>(cells[z + 2])};
    }
};

bool in_sight(const Picture& picture, const Placement& place, const Vec3& voxel) {
    constexpr double reach = 2.5;
    return (picture.projection ||
            std::abs(voxel[place.normal] - picture.cursor[place.normal]) < reach) &&
           place.rect.Contains(place.to_screen(voxel));
}

float point_radius(const Placement& place) {
    return std::clamp(4 * std::min(place.scale.x, place.scale.y), 5.0f, 16.0f);
}

}  // namespace

ImVec2 Placement::to_screen(const Vec3& voxel) const {
    const Zyx<float> at = (voxel + Vec3::all(0.5)).as<float>();
    return origin + ImVec2(at[axis_across(normal)], at[axis_down(normal)]) * scale;
}

Vec3 Placement::to_voxel(ImVec2 point, const Index3& cursor) const {
    const ImVec2 at = (ImClamp(point, rect.Min, rect.Max - ImVec2(0.01f, 0.01f)) - origin) / scale;
    Vec3 voxel = cursor.as<double>();
    voxel[axis_across(normal)] = at.x - 0.5;
    voxel[axis_down(normal)] = at.y - 0.5;
    return voxel;
}

std::optional<Index3> pixel_of(const engine::Section& section, int normal, const Vec3& voxel) {
    const auto along = [&](int axis) {
        return floor_div(std::llround(voxel[axis]) - section.origin[axis], section.step[axis]);
    };
    const Index3 pixel{0, along(axis_down(normal)), along(axis_across(normal))};
    if (!Box{{}, section.image.shape()}.contains(pixel)) return {};
    return pixel;
}

void SectionView::draw(const Picture& picture, const Display& display, const Look& look,
                       const Placement& place) {
    const engine::Section& section = picture.sections[place.normal];
    const std::array made_from{picture.version, display.version()};
    if (std::exchange(image_made_from_, made_from) != made_from)
        image_.load(colourise(section.image, look));
    const ImRect rect = section_rect(section, place);
    const bool stale = place.normal > 0 && !picture.complete;
    const bool smooth = std::min(place.scale.x, place.scale.y) < 6;
    pen().AddImage(image_.id(smooth), rect.Min, rect.Max, {0, 0}, {1, 1},
                   stale ? IM_COL32(170, 170, 170, 255) : IM_COL32_WHITE);
    if (display.truth == Truth::hidden || stale) return;
    if (!section.labels.empty())
        draw_labels(picture, display.truth, place);
    else if (picture.complete)
        draw_points(picture, place);
}

/// On the screen's pixels rather than the image's, so that outlines stay thin at any zoom.
void SectionView::draw_labels(const Picture& picture, Truth truth, const Placement& place) {
    const engine::Section& section = picture.sections[place.normal];
    const ImRect whole = section_rect(section, place);
    ImRect part = whole;
    part.ClipWithFull(place.rect);
    if (part.GetWidth() < 1 || part.GetHeight() < 1) return;
    const std::array<double, 8> made_from{static_cast<double>(picture.version),
                                          static_cast<double>(truth),
                                          whole.Min.x,
                                          whole.Min.y,
                                          whole.Max.x,
                                          part.Min.x,
                                          part.Max.x,
                                          part.Max.y};
    if (std::exchange(labels_made_from_, made_from) != made_from) {
        constexpr float most_pixels = 1.2e6f;
        const float density = std::min(ImGui::GetIO().DisplayFramebufferScale.x,
                                       std::sqrt(most_pixels / part.GetArea()));
        const auto pixels = [&](float points) {
            return std::max<Index>(1, std::lround(points * density));
        };
        const Volume<Label> labels =
            labels_on_screen(section.labels.view(), whole, part,
                             {1, pixels(part.GetHeight()), pixels(part.GetWidth())});
        Volume<Rgb> outlines(labels.shape());
        draw_outlines(labels, outlines);
        Volume<ImU32> colours(labels.shape());
        Label last = 0;
        Rgb colour;
        for (std::size_t i = 0; i < colours.values().size(); ++i) {
            const Label label = labels.values()[i];
            if (label != 0 && std::exchange(last, label) != label) colour = label_colour(label);
            const int inside = truth == Truth::filled && label != 0 ? 120 : 0;
            colours.values()[i] = packed(colour, outlines.values()[i] == Rgb{} ? inside : 255);
        }
        labels_.load(colours);
    }
    pen().AddImage(labels_.id(false), part.Min, part.Max);
}

void draw_points(const Picture& picture, const Placement& place) {
    constexpr int most_trail_steps = 20'000, most_points = 5'000;
    const Positions trail{picture.trails}, points{picture.objects};
    int drawn = 0;
    for (Index row = 1; row < picture.trails.size() && drawn < most_trail_steps; ++row) {
        if (trail.id(row) != trail.id(row - 1) || !in_sight(picture, place, trail.at(row)))
            continue;
        const double age = picture.frame - std::get<double>(picture.trails.rows[row][1]);
        pen().AddLine(
            place.to_screen(trail.at(row - 1)), place.to_screen(trail.at(row)),
            packed(label_colour(trail.id(row)), static_cast<int>(std::max(40.0, 230 - 9 * age))),
            1.5f);
        ++drawn;
    }
    drawn = 0;
    for (Index row = 0; row < picture.objects.size() && drawn < most_points; ++row) {
        if (!in_sight(picture, place, points.at(row))) continue;
        pen().AddCircle(place.to_screen(points.at(row)), point_radius(place),
                        packed(label_colour(points.id(row))), 16, 1.2f);
        ++drawn;
    }
}

Index point_under(const Picture& picture, const Placement& place, ImVec2 point) {
    const Positions points{picture.objects};
    Index nearest = -1;
    float least = point_radius(place) * point_radius(place);
    for (Index row = 0; row < picture.objects.size(); ++row) {
        const float distance = ImLengthSqr(place.to_screen(points.at(row)) - point);
        if (distance < least && in_sight(picture, place, points.at(row)))
            least = distance, nearest = row;
    }
    return nearest;
}

}  // namespace fauxscope::explorer
