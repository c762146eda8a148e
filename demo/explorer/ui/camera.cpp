#include "ui/camera.hpp"

#include <algorithm>

namespace fauxscope::explorer {
namespace {

constexpr float section_gap = 6, side_share = 0.45f;

/// The size of a voxel, in widths of one.
Zyx<float> aspect_of(const ImageInfo& info) {
    const Vec3& um = info.spacing_um;
    const auto aspect = [&](double side_um) {
        return side_um > 0 && um.x > 0 ? side_um / um.x : 1;
    };
    return Vec3{aspect(um.z), aspect(um.y), 1}.as<float>();
}

ImVec2 extent_of(const Placement& xy, const ImageInfo& info) {
    return xy.scale * ImVec2(static_cast<float>(info.shape.x), static_cast<float>(info.shape.y));
}

}  // namespace

float Camera::fitting_scale(const ImageInfo& info, ImVec2 size, bool side_views) {
    const Zyx<float> extent = aspect_of(info) * info.shape.as<float>();
    const auto fitting = [&](float taken, float depth) {
        return std::max(1e-4f, std::min((size.x - taken) / (extent.x + depth),
                                        (size.y - taken) / (extent.y + depth)));
    };
    if (!side_views) return fitting(0, 0);
    // The side views of a deep stack show only the part near the cursor.
    return std::max(fitting(section_gap + 1, extent.z),
                    fitting(section_gap + 1 + side_share * std::min(size.x, size.y), 0));
}

std::vector<Placement> Camera::place(const Picture& picture, const ImRect& pane, float fit,
                                     bool side_views) const {
    const Zyx<float> scale = aspect_of(picture.info) * (fit * zoom);
    const Zyx<float> extent = scale * picture.info.shape.as<float>();
    const float depth = std::ceil(
        std::min(extent.z / zoom, side_share * std::min(pane.GetWidth(), pane.GetHeight())));
    const float side = side_views ? depth + section_gap : 0;
    const ImVec2 size =
        ImFloor(ImMax({1, 1}, ImMin({extent.x, extent.y}, pane.GetSize() - ImVec2(side, side))));
    const ImVec2 corner = ImFloor(pane.GetCenter() - (size + ImVec2(side, side)) / 2);
    // How far before the visible part the image starts. It always covers that part.
    const auto hidden = [](float share, float whole, float seen) {
        return std::clamp(share * whole - seen / 2, 0.0f, std::max(0.0f, whole - seen));
    };
    const ImVec2 origin =
        corner - ImVec2(hidden(centre.x, extent.x, size.x), hidden(centre.y, extent.y, size.y));
    std::vector<Placement> places{{0, {corner, corner + size}, origin, {scale.x, scale.y}}};
    if (!side_views) return places;
    const float above = hidden((picture.cursor.z + 0.5f) / picture.info.shape.z, extent.z, depth);
    const ImVec2 past = corner + size + ImVec2(section_gap, section_gap);
    places.push_back({1,
                      {corner.x, past.y, corner.x + size.x, past.y + depth},
                      {origin.x, past.y - above},
                      {scale.x, scale.z}});
    places.push_back({2,
                      {past.x, corner.y, past.x + depth, corner.y + size.y},
                      {past.x - above, origin.y},
                      {scale.z, scale.y}});
    return places;
}

void Camera::zoom_at(ImVec2 point, float factor, const Placement& xy, const ImageInfo& info) {
    constexpr float largest_voxel = 64;
    factor = std::max(std::min(factor, std::max(1.0f, largest_voxel / xy.scale.x)), 1 / zoom);
    const ImVec2 extent = extent_of(xy, info);
    centre = (point - xy.origin) / extent - (point - xy.rect.GetCenter()) / (extent * factor);
    zoom *= factor;
}

void Camera::pan(ImVec2 shift, const Placement& xy, const ImageInfo& info) {
    centre = (xy.rect.GetCenter() - shift - xy.origin) / extent_of(xy, info);
}

}  // namespace fauxscope::explorer
