#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

#include <pugixml.hpp>

#include <fauxscope/ext/point_table.hpp>

namespace fauxscope::detail {

/// The XML of the ISBI 2012 challenge, or TrackMate's export of tracks, which is much the same.
inline PointList read_track_xml(const std::filesystem::path& path) {
    PointList list{
        .name = path.string(), .has_frames = true, .has_tracks = true, .counts_from_zero = true};
    const std::string text = read_file(path, limits::csv_bytes);
    const auto line_at = [&](Index offset) {
        const auto end = text.begin() + std::clamp<Index>(offset, 0, std::ssize(text));
        return concat(list.name, " line ", std::count(text.begin(), end, '\n') + 1);
    };
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed)
        throw FileError(concat(line_at(parsed.offset), " is not valid XML: ",
                               lower_case(parsed.description()), ". Export it again."));
    pugi::xml_node tracks = document.document_element().child("TrackContestISBI2012");
    for (const char* name : {"TrackContestISBI2012", "Tracks"})
        if (!tracks) tracks = document.child(name);
    if (!tracks)
        throw FileError(concat(list.name, " has no <TrackContestISBI2012> or <Tracks>. In ",
                               "TrackMate, export the tracks to XML or the spots to CSV."));
    const std::string unit = plain_words(tracks.attribute("spaceUnits").as_string("px"));
    list.units.fill(length_unit(unit).empty() ? unit : std::string(length_unit(unit)));
    Index track = 0;
    for (const pugi::xml_node particle : tracks.children("particle")) {
        for (const pugi::xml_node detection : particle.children("detection")) {
            const auto number = [&](const char* name, const char* absent) {
                const char* given = detection.attribute(name).as_string(absent);
                const std::optional<double> value = finite_number(trimmed(given));
                if (!value || (*name == 't' ? !is_frame_number(*value) : std::abs(*value) > 1e15))
                    throw FileError(concat(line_at(detection.offset_debug()), " has ", name, "=\"",
                                           given, "\". A detection needs numbers for x and y, and ",
                                           "a whole one from 0 for t."));
                return *value;
            };
            list.has_z = list.has_z || detection.attribute("z");
            list.points.push_back({{number("z", "0"), number("y", ""), number("x", "")},
                                   static_cast<Index>(number("t", "")),
                                   track});
        }
        ++track;
    }
    list.facts.resize(list.points.size());
    return list;
}

inline bool is_point_file(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    return extension == ".csv" || extension == ".tsv" || extension == ".txt" ||
           extension == ".xls" || extension == ".xlsx" || extension == ".xml";
}

}  // namespace fauxscope::detail

namespace fauxscope {

/// Reads ISBI XML, or a table from fauxscope, Fiji, TrackMate, trackpy, napari or a spreadsheet.
/// Positions stay in the file's units until `convert_to_pixels`. Throws `FileError`.
inline PointList read_points(const std::filesystem::path& path,
                             const PointConvention& convention = {}) {
    PointList list = lower_case(path.extension().string()) == ".xml"
                         ? detail::read_track_xml(path)
                         : detail::read_point_table(path, convention);
    // A slice is a count, whatever the unit of x and y is.
    const bool counted =
        list.third_axis_unknown || (list.units[0] == "px" && list.units[2] != "px");
    if (!convention.unit.empty()) list.units.fill(convention.unit);
    for (std::string& unit : list.units)
        if (unit.empty()) unit = list.units[2];
    if (counted) list.units[0] = "px";
    return list;
}

/// Says whether the axis that the file left open is `t` or `z`.
inline void settle_third_axis(PointList& list, char axis) {
    if (!std::exchange(list.third_axis_unknown, false) || axis != 't') return;
    list.has_frames = true;
    list.has_z = false;
    for (TrackPoint& point : list.points) {
        if (!detail::is_frame_number(point.at.z))
            throw FileError(concat(list.name, " has ", point.at.z, " on the axis that is read as ",
                                   "the frame. Head its columns with frame, z, y and x."));
        point.frame = static_cast<Index>(std::exchange(point.at.z, 0));
    }
}

/// Whether `convert_to_pixels` needs a voxel size.
inline bool in_physical_units(const PointList& list) {
    return std::any_of(list.units.begin(), list.units.end(),
                       [](const std::string& unit) { return !unit.empty() && unit != "px"; });
}

/// Brings positions to pixels and frames to count from 0. `voxel_um` is 0 where it is not known.
inline void convert_to_pixels(PointList& list, const PointConvention& convention,
                              const Vec3& voxel_um) {
    for (int axis = 2; axis >= 0; --axis) {
        const std::string unit = list.units[axis];
        if (unit.empty() || unit == "px") continue;
        const double um = unit == "um" ? 1 : unit == "nm" ? 1e-3 : unit == "mm" ? 1e3 : 0;
        for (TrackPoint& point : list.points) {
            if (point.at[axis] == 0) continue;
            if (um == 0)
                throw FileError(concat(list.name, " gives positions in '", unit,
                                       "'. Export them in pixels or µm."));
            if (!(voxel_um[axis] > 0))
                throw InputError(concat(list.name, " gives positions in ", unit, ", but the voxel ",
                                        "size along ", "zyx"[axis], " is not known. Give it with ",
                                        "--spacing-um."));
            point.at[axis] = point.at[axis] * um / voxel_um[axis];
        }
        list.units[axis] = "px";
    }
    const double origin = convention.origin.value_or(0);
    for (TrackPoint& point : list.points) {
        point.at = point.at - Vec3{0, origin, origin};
        if (list.has_frames) point.frame -= convention.first_frame.value_or(0);
        if (point.frame < 0)
            throw InputError(concat(list.name, " has a frame before first-frame=",
                                    convention.first_frame.value_or(0), ". Lower that."));
    }
}

}  // namespace fauxscope
