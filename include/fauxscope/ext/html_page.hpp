#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include <fauxscope/ext/json.hpp>
#include <fauxscope/ext/png.hpp>
#include <fauxscope/ext/svg_plot.hpp>
#include <fauxscope/io/display.hpp>

FAUXSCOPE_EXACT_BEGIN
// What the reports of `score` and `compare` share. Text is escaped here; markup is not.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The first row holds the headings, and the first column the names.
using ReportRows = std::vector<std::vector<std::string>>;

inline std::string measure_text(double value, int decimals = 3) {
    if (!std::isfinite(value)) return "-";
    if (std::abs(value) >= 1000) return rounded(value);
    if (std::abs(value) < 5e-4) value = 0;
    std::array<char, 32> text{};
    char* const first = text.data();
    return {
        first,
        std::to_chars(first, first + text.size(), value, std::chars_format::fixed, decimals).ptr};
}

/// Names from files may be in any encoding; what is not UTF-8 is replaced.
inline std::string report_json(const Json& json) {
    return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline std::string text_table(const ReportRows& rows) {
    const auto width = [](const std::string& text) {
        return std::count_if(text.begin(), text.end(), [](char c) { return (c & 0xc0) != 0x80; });
    };
    std::vector<Index> widths(rows[0].size());
    for (const std::vector<std::string>& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i)
            widths[i] = std::max<Index>(widths[i], width(row[i]));
    std::string text;
    for (const std::vector<std::string>& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::string gap(widths[i] - width(row[i]), ' ');
            text += i == 0 ? row[i] + gap : concat("  ", gap, row[i]);
        }
        text.erase(text.find_last_not_of(' ') + 1) += '\n';
    }
    return text;
}

inline std::string html_table(const ReportRows& rows) {
    std::string html = "<div class='card scroll'><table>";
    for (const std::vector<std::string>& row : rows) {
        html += "<tr>";
        for (const std::string& cell : row)
            html += concat(&row == rows.data() ? "<th>" : "<td>", escape_markup(cell));
        html += "\n";
    }
    return html + "</table></div>\n";
}

inline std::string html_plot(const Plot& plot) {
    return concat("<div class=card>", to_svg(plot), "</div>");
}

inline std::string html_figure(std::string_view value, std::string_view title) {
    return concat("<div class='card figure'><b>", escape_markup(value), "</b>",
                  escape_markup(title), "</div>");
}

/// Nothing if there is no `markup`. `layout` is `figures`, `plots`, `pictures`, `pairs` or `stack`.
inline std::string html_section(std::string_view title, std::string_view text,
                                std::string_view layout, const std::string& markup) {
    if (markup.empty()) return {};
    return concat(title.empty() ? "" : concat("<h2>", escape_markup(title), "</h2>"),
                  text.empty() ? "" : concat("<p>", escape_markup(text), "</p>"),
                  "<div class='grid ", layout, "'>\n", markup, "</div>\n");
}

inline std::string base64(std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < count; ++i)
            bits |= std::uint32_t{static_cast<std::uint8_t>(bytes[at + i])} << (16 - 8 * i);
        for (std::size_t i = 0; i < 4; ++i)
            text += i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=';
    }
    return text;
}

/// One plane, under SVG `marks` whose units are its pixels.
inline std::string html_picture(const Volume<Rgb>& pixels, const std::string& marks,
                                std::string_view title, std::string_view caption) {
    Image<std::uint8_t> image(ImageInfo{.channels = 3, .shape = pixels.shape(), .rgb = true});
    for_each_voxel(pixels.box(), [&](const Index3& p) {
        image.view(0, 0)[p] = pixels[p].red;
        image.view(0, 1)[p] = pixels[p].green;
        image.view(0, 2)[p] = pixels[p].blue;
    });
    const auto [depth, height, width] = pixels.shape();
    return concat("<figure class=card><svg role=img viewBox='-.5 -.5 ", width, " ", height,
                  "'><image x='-.5' y='-.5' width='", width, "' height='", height,
                  "' href='data:image/png;base64,", base64(encode_png(image)), "'/>", marks,
                  "</svg><figcaption><b>", escape_markup(title), "</b>", escape_markup(caption),
                  "</figcaption></figure>\n");
}

inline constexpr std::string_view report_style = R"(
body{margin:0;background:#f4f6f8;color:#1c242c;font:15px/1.5 system-ui,sans-serif}
main{max-width:1180px;margin:auto;padding:28px 20px 48px}
h1{margin:0 0 6px;font-size:28px}h2{margin:36px 0 4px;font-size:19px}
p,dt,footer,figcaption,.figure{color:#56606b}p{margin:8px 0 0;max-width:100ch}footer{margin-top:36px}
dl{display:grid;grid-template-columns:auto 1fr;gap:0 14px;margin:0 0 8px}dd{margin:0}
dd,figcaption,.note{overflow-wrap:anywhere}
.grid{display:grid;gap:14px;margin-top:12px;align-items:start}.stack{grid-template-columns:100%}
.figures{grid-template-columns:repeat(auto-fit,minmax(150px,1fr))}
.plots,.pictures{grid-template-columns:repeat(auto-fill,minmax(min(330px,100%),1fr))}
.pairs{grid-template-columns:1fr 1fr}
.card{margin:0;background:#fff;border:1px solid #e0e4e9;border-radius:10px;overflow:hidden}
.scroll{overflow:auto;max-height:960px;width:fit-content;min-width:min(720px,100%);max-width:100%}
svg{display:block;width:100%}
figure svg{background:#10141a;max-height:640px}image{image-rendering:pixelated}
figcaption{padding:8px 12px;font-size:13px}figcaption b,.figure b{display:block;color:#1c242c}
.figure{padding:12px 16px}.figure b{font-size:28px;line-height:1.2}
.note{margin-top:8px;padding:8px 12px;border-left:4px solid #e69f00;background:#fff7e5;white-space:pre-wrap}
table{width:100%;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
td,th{padding:5px 12px;text-align:right}td{border-top:1px solid #eef0f3}
th{position:sticky;top:0;background:#f9fafb;font-weight:600}
td:first-child,th:first-child{text-align:left}tr:hover td{background:#f4f8fb}
)";

/// A page that needs no other file, and runs no script. `inputs` has a name and a path in each row.
inline std::string html_page(std::string_view title, const ReportRows& inputs,
                             const std::vector<std::string>& notes, const std::string& markup) {
    std::string html = concat(
        "<!doctype html>\n<html lang=en><meta charset=utf-8><meta name=viewport ",
        "content='width=device-width,initial-scale=1'><title>", escape_markup(title),
        "</title><style>", report_style, "</style><main><h1>", escape_markup(title), "</h1><dl>");
    for (const std::vector<std::string>& row : inputs)
        html += concat("<dt>", escape_markup(row[0]), "<dd>", escape_markup(row[1]));
    html += "</dl>\n";
    for (const std::string& note : notes)
        html += concat("<div class=note>", escape_markup(note), "</div>\n");
    return concat(html, markup, "<footer>Made by fauxscope ", version,
                  ". Its manual, docs/measures.md, defines each measure.</footer></main></html>\n");
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Throws `FileError` unless a report can go to `path`. Its ending keeps it off the user's data.
inline void check_report_path(const std::filesystem::path& path) {
    const std::string extension = lower_case(path.extension().string());
    if (extension != ".html" && extension != ".htm")
        throw FileError(concat("The report is a web page, but '", path.string(), "' does not end ",
                               "in .html. Give a name such as report.html."));
    const AtomicFile trial(path);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
