#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/core/error.hpp>
#include <fauxscope/metrics/breakdown.hpp>
#include <fauxscope/metrics/tracks.hpp>

namespace fauxscope {

/// What a file of points leaves unsaid.
struct PointConvention {
    std::string unit{};   ///< `px`, `um` or `nm`, whatever the file says.
    char third_axis = 0;  ///< What a slice or napari's first of three axes is: `t` or `z`.
    std::optional<Index> first_frame{};
    std::optional<double> origin{};  ///< The x and y of the first pixel's centre, in pixels.
};

/// The rows of a table of points.
struct PointList {
    std::string name;
    std::vector<TrackPoint> points{};
    std::vector<ObjectFacts> facts{};    ///< One for each point.
    std::array<std::string, 3> units{};  ///< Of z, y and x, as the file states them.
    bool has_frames = false, has_z = false, has_tracks = false;
    bool third_axis_unknown = false;  ///< What is in z may be the frame.
    bool counts_from_zero = false;    ///< Its format says that frames do.
    bool has_spots = false;           ///< It is a table of fauxscope's, of spots and not masks.
    std::vector<std::string> notes{};
};

}  // namespace fauxscope

namespace fauxscope::detail {

/// The finite number that all of `text` spells.
inline std::optional<double> finite_number(std::string_view text) {
    if (text.starts_with('+')) text.remove_prefix(1);
    double value = 0;
    const char* const first = text.data();
    const auto [end, error] = std::from_chars(first, first + text.size(), value);
    if (error != std::errc{} || end != first + text.size() || !std::isfinite(value)) return {};
    return value;
}

inline bool is_frame_number(double value) {
    return value >= 0 && value < 0x1p31 && value == std::floor(value);
}

/// Letters and digits in lower case, with the micro sign, in any encoding, as `u`.
inline std::string plain_words(std::string_view text) {
    std::string plain;
    for (const char c : lower_case(text))
        if (c == '\xb5' || c == '\xbc')
            plain += 'u';
        else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
            plain += c;
    return plain;
}

/// `px`, `um`, `nm` or `mm` for the plain words that mean them, and else nothing.
inline std::string_view length_unit(std::string_view words) {
    if (words.ends_with('s')) words.remove_suffix(1);
    if (words == "px" || words == "pix" || words == "pixel" || words == "voxel") return "px";
    if (words == "um" || words == "micron" || words == "micrometer" || words == "micrometre")
        return "um";
    return words == "nm" ? "nm" : words == "mm" ? "mm" : "";
}

}  // namespace fauxscope::detail

namespace fauxscope {

/// Reads the text of `--radius`.
inline double parse_radius(std::string_view text) {
    const double radius = detail::finite_number(trimmed(text)).value_or(0);
    if (!(radius > 0 && radius <= 1e6))
        throw ParameterError(concat("--radius is '", text, "', but it must be a number of pixels ",
                                    "above 0 and up to a million, such as 2.5."));
    return radius;
}

/// Reads the text of `option`, such as `um,first-frame=1`.
inline PointConvention parse_point_convention(std::string_view text, std::string_view option) {
    PointConvention convention;
    if (text.empty()) return convention;
    for (const std::string_view part : split(text, ",")) {
        const std::string word = detail::plain_words(part.substr(0, part.find('=')));
        const bool valued = part.find('=') != std::string_view::npos;
        const auto number = detail::finite_number(trimmed(part.substr(part.find('=') + 1)));
        if (!valued && !detail::length_unit(word).empty())
            convention.unit = detail::length_unit(word);
        else if (!valued && (word == "tyx" || word == "zyx"))
            convention.third_axis = word[0];
        else if (word == "firstframe" && number && detail::is_frame_number(*number))
            convention.first_frame = static_cast<Index>(*number);
        else if (word == "origin" && number)
            convention.origin = number;
        else
            throw ParameterError(concat(option, " has '", part, "'. It takes px, um or nm; tyx or ",
                                        "zyx; first-frame=N; and origin=0.5 or 1, with commas ",
                                        "between them."));
    }
    return convention;
}

}  // namespace fauxscope
