#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include <fauxscope/io/tiff_description.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The children called `name`, whatever their namespace prefix.
inline std::vector<pugi::xml_node> ome_children(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node child : parent.children()) {
        const std::string_view full = child.name();
        if (full.substr(full.find(':') + 1) == name) found.push_back(child);
    }
    return found;
}

/// The plane that each page holds.
inline std::vector<Index> ome_planes(pugi::xml_node pixels, const TiffDescription& description,
                                     std::string_view name) {
    const auto pages = static_cast<Index>(description.pages());
    std::vector<Index> in_order(pages);
    std::iota(in_order.begin(), in_order.end(), Index{0});
    std::vector<Index> planes = in_order;
    for (const pugi::xml_node data : ome_children(pixels, "TiffData")) {
        Index plane = 0;
        for (const StoredAxis& axis : description.axes)
            plane = plane * axis.length +
                    data.attribute(concat("First", axis.letter).c_str()).as_uint() % axis.length;
        const Index page = data.attribute("IFD").as_uint();
        const Index count = data.attribute("PlaneCount").as_uint(1);
        for (Index i = 0; i < count && page + i < pages; ++i) planes[page + i] = plane + i;
    }
    std::vector<Index> sorted = planes;
    std::sort(sorted.begin(), sorted.end());
    if (sorted != in_order)
        throw damaged_file(name, "its OME metadata leave planes without a page");
    return planes;
}

/// Reads OME-XML; nothing if `text` is not that. Fills `planes` with the plane that each of the
/// file's `pages` holds. A file that is one part of a set keeps its calibration, as plain pages.
inline std::optional<TiffDescription> parse_ome_description(std::string_view text, Index pages,
                                                            Index samples, std::string_view name,
                                                            std::vector<Index>& planes) {
    if (text.find("openmicroscopy.org/Schemas") == std::string_view::npos) return std::nullopt;
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
    if (!parsed) throw damaged_file(name, concat("OME metadata: ", parsed.description()));
    const auto images = ome_children(document.document_element(), "Image");
    if (images.empty() || ome_children(images[0], "Pixels").empty()) return std::nullopt;
    const pugi::xml_node pixels = ome_children(images[0], "Pixels")[0];
    const auto quantity = [&](const std::string& key, const char* unit, const auto& scale) {
        return known_size(number_or_zero(pixels.attribute(key.c_str()).value()) *
                          scale(pixels.attribute((key + "Unit").c_str()).as_string(unit)));
    };
    TiffDescription description;
    for (int axis = 0; axis < 3; ++axis)
        description.spacing_um[axis] =
            quantity(concat("PhysicalSize", "ZYX"[axis]), "um", length_unit_um);
    description.frame_interval_s = quantity("TimeIncrement", "s", time_unit_s);
    const std::string order = pixels.attribute("DimensionOrder").as_string("XYCZT");
    if (!order.starts_with("XY") ||
        !std::is_permutation(order.begin(), order.end(), "XYCZT", &"XYCZT"[5]))
        throw damaged_file(name, "its OME metadata have no valid DimensionOrder");
    for (const char letter : {order[4], order[3], order[2]}) {
        const Index length = pixels.attribute(concat("Size", letter).c_str()).as_uint(1);
        description.axes.push_back(
            {letter, std::max<Index>(1, letter == 'C' ? length / samples : length)});
    }
    const auto data = ome_children(pixels, "TiffData");
    const bool in_parts = !data.empty() && !ome_children(data[0], "UUID").empty();
    if (description.pages() == pages)
        planes = ome_planes(pixels, description, name);
    else if (description.pages() < pages && images.size() > 1)
        throw FileError(concat(name, " holds ", images.size(), " separate images. Save each to a ",
                               "file of its own, for example with bfconvert -series."));
    else if (in_parts)
        description.axes = {{'I', pages}};
    else
        throw damaged_file(name, concat("its OME metadata tell of ", description.pages(),
                                        " planes, but it has ", pages));
    return description;
}

/// Reads the shape and axes that Python's tifffile writes; nothing if `text` is not that, or tells
/// of other pages than the file has.
inline std::optional<TiffDescription> parse_tifffile_description(std::string_view text,
                                                                 double pages, double page_values) {
    constexpr std::size_t max_bytes = 1 << 20;
    if (!text.starts_with("{\"") || text.size() > max_bytes) return std::nullopt;
    const auto json = nlohmann::json::parse(text, nullptr, false);
    if (!json.contains("shape") || !json["shape"].is_array()) return std::nullopt;
    if (json.contains("truncated")) {  // One directory stands for all pages.
        pages = 1;
        for (const auto& length : json["shape"])
            pages *= length.is_number() ? length.get<double>() : 0;
        pages /= page_values;
    }
    const bool named = json.contains("axes") && json["axes"].is_string();
    const std::string letters = named ? lower_case(json["axes"].get<std::string>()) : "";
    TiffDescription description;
    for (const auto& length : json["shape"]) {
        if (description.pages() >= pages || !length.is_number_unsigned()) break;
        const std::size_t axis = description.axes.size();
        const char letter = axis < letters.size() ? letters[axis] : 'q';
        description.axes.push_back({letter == 't'   ? 'T'
                                    : letter == 'z' ? 'Z'
                                    : letter == 'c' ? 'C'
                                                    : 'Q',
                                    length.get<Index>()});
    }
    if (description.pages() != pages) return std::nullopt;
    return description;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
