#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fauxscope/core/value.hpp>
#include <fauxscope/io/stored_image.hpp>

namespace fauxscope {

/// What a TIFF file's description says of its pages.
struct TiffDescription {
    std::vector<StoredAxis> axes;  ///< Over the pages; the last runs fastest.
    Vec3 spacing_um{};             ///< 0 where it is not known.
    double frame_interval_s = 0;

    FAUXSCOPE_LAZY double pages() const { return count_along(axes); }
};

}  // namespace fauxscope

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY double number_or_zero(std::string_view text) {
    return parse_number(text).value_or(0);
}

/// `value`, or 0 if it is no usable size. Resolution tags are read as floats, so digits past the
/// seventh are noise; without them 0.3 µm reads back as 0.3.
FAUXSCOPE_LAZY double known_size(double value) {
    return value > 1e-9 && value < 1e9 ? number_or_zero(rounded(value, 7)) : 0;
}

/// 0 for a unit that is not a length, such as `pixel`.
inline double length_unit_um(std::string_view unit) {
    static constexpr std::pair<std::string_view, double> units[] = {
        {"um", 1},       {"\xc2\xb5m", 1}, {"\xce\xbcm", 1},   {"\xb5m", 1},
        {"\\u00b5m", 1}, {"\\u03bcm", 1},  {"pm", 1e-6},       {"nm", 1e-3},
        {"mm", 1e3},     {"cm", 1e4},      {"m", 1e6},         {"meter", 1e6},
        {"inch", 25400}, {"in", 25400},    {"\xc3\x85", 1e-4}, {"\\u00c5", 1e-4}};
    static constexpr std::pair<std::string_view, double> starts[] = {
        {"micro", 1}, {"nanom", 1e-3}, {"millim", 1e3}, {"centim", 1e4}};
    const std::string name = lower_case(unit);
    for (const auto& [known, um] : units)
        if (name == known) return um;
    for (const auto& [start, um] : starts)
        if (name.starts_with(start)) return um;
    return 0;
}

/// 0 for a unit that is not a time. No unit means seconds.
inline double time_unit_s(std::string_view unit) {
    const std::string name = lower_case(unit);
    if (name.empty() || name == "s" || name.starts_with("sec")) return 1;
    if (name.starts_with("ms") || name.starts_with("millis")) return 1e-3;
    if (name.starts_with("min")) return 60;
    return name.starts_with('h') ? 3600 : 0;
}

/// What follows `key=` on a line of an ImageJ description.
inline std::string_view imagej_value(std::string_view text, std::string_view key) {
    const std::size_t line = text.find(concat('\n', key, '='));
    if (line == std::string_view::npos) return {};
    text.remove_prefix(line + key.size() + 2);
    return trimmed(text.substr(0, text.find('\n')));
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Reads the description that ImageJ writes; nothing if `text` is not one. The resolutions are the
/// file's tags, in pixels per unit, or 0. They count only where the description names the unit.
FAUXSCOPE_LAZY std::optional<TiffDescription> parse_imagej_description(std::string_view text,
                                                                       double y_resolution,
                                                                       double x_resolution) {
    if (!text.starts_with("ImageJ=") && !text.starts_with("SCIFIO=")) return std::nullopt;
    const auto number = [&](std::string_view key) {
        return detail::number_or_zero(detail::imagej_value(text, key));
    };
    const auto count = [&](std::string_view key) {
        return number(key) >= 1 ? static_cast<Index>(std::min(number(key), 0x1p40)) : 1;
    };
    const auto unit_um = [&](std::string_view key) {
        const std::string_view own = detail::imagej_value(text, key);
        return detail::length_unit_um(own.empty() ? detail::imagej_value(text, "unit") : own);
    };
    TiffDescription description;
    description.axes = {{'T', count("frames")}, {'Z', count("slices")}, {'C', count("channels")}};
    if (description.pages() == 1) description.axes = {{'I', count("images")}};
    // ImageJ adopts the dots per inch of any file that it opens, and saves them as a calibration.
    const bool for_print =
        unit_um("unit") == detail::length_unit_um("inch") && x_resolution <= 1200;
    if (x_resolution > 0 && y_resolution > 0 && !for_print)
        description.spacing_um = {
            detail::known_size(std::abs(number("spacing")) * unit_um("zunit")),
            detail::known_size(unit_um("yunit") / y_resolution),
            detail::known_size(unit_um("unit") / x_resolution)};
    description.frame_interval_s = detail::known_size(
        number("finterval") * detail::time_unit_s(detail::imagej_value(text, "tunit")));
    return description;
}

/// Turns `image`, which has the axes of one page, into the stack that `description` tells of.
FAUXSCOPE_LAZY void stack_pages(StoredImage& image, const TiffDescription& description) {
    std::vector<StoredAxis> axes = description.axes;
    std::erase_if(axes, [](const StoredAxis& axis) { return axis.length == 1; });
    image.axes.insert(image.axes.begin(), axes.begin(), axes.end());
    image.spacing_um = description.spacing_um;
    image.frame_interval_s = description.frame_interval_s;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
