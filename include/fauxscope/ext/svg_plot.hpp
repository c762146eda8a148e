#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/core/geometry.hpp>

namespace fauxscope {

/// Points that are not finite leave a gap.
struct PlotSeries {
    std::string name;
    std::vector<double> x{}, y{};
};

struct Plot {
    std::string title, x_title{}, y_title{};
    std::vector<PlotSeries> series{};
    /// If given, the plot has a row of bars for each, and the series need no `x`.
    std::vector<std::string> categories{};
    bool shares = false;  ///< The values' axis reaches from 0 to 1 at least.
};

/// Text for an HTML or SVG element, or for an attribute in double quotes.
inline std::string escape_markup(std::string_view text) {
    std::string safe;
    for (const char c : text) {
        if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'')
            safe += concat("&#", int{c}, ";");
        else
            safe += c >= 0 && c < ' ' && c != '\n' ? ' ' : c;
    }
    return safe;
}

}  // namespace fauxscope

namespace fauxscope::detail {

/// Colours that colour-blind readers can tell apart (Okabe and Ito).
inline const char* plot_colour(std::size_t series) {
    constexpr const char* colours[] = {"#0072b2", "#e69f00", "#009e73",
                                       "#cc79a7", "#56b4e9", "#d55e00"};
    return colours[series % std::size(colours)];
}

/// A range that ends on round numbers, laid from pixel `from` to pixel `to`.
struct PlotAxis {
    double from, to;
    double low = std::numeric_limits<double>::infinity(), high = -low, step = 1;

    void hold(const std::vector<double>& values) {
        for (const double value : values) {
            if (!(std::abs(value) < 1e100)) continue;
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    void round_out() {
        if (low > high) low = high = 0;
        if (!(high - low > 1e-9 * (1 + std::abs(low)))) high = low + std::max(1.0, std::abs(low));
        const double least = (high - low) / 6;
        while (step > least) step /= 10;
        while (step * 10 <= least) step *= 10;
        step *= step >= least ? 1 : 2 * step >= least ? 2 : 5 * step >= least ? 5 : 10;
        low = std::floor(low / step + 1e-9) * step;
        high = std::ceil(high / step - 1e-9) * step;
    }
    double operator()(double value) const {
        return std::round(10 * (from + (to - from) * (value - low) / (high - low))) / 10;
    }
    std::vector<double> ticks() const {
        std::vector<double> all;
        for (int i = 0; low + i * step < high + step / 2; ++i)
            all.push_back(std::round(low / step + i) * step + 0.0);
        return all;
    }
};

inline std::string svg_text(double x, double y, std::string_view text,
                            std::string_view attributes) {
    return concat("<text x='", x, "' y='", y, "' ", attributes, ">", escape_markup(text),
                  "</text>");
}

inline std::string svg_grid(const PlotAxis& x, const PlotAxis& y, bool rows) {
    std::string svg;
    for (const double tick : x.ticks())
        svg += concat("<path stroke='#e8ebef' d='M", x(tick), " ", y.from, "V", y.to, "'/>",
                      svg_text(x(tick), y.from + 16, rounded(tick, 6), "text-anchor='middle'"));
    for (const double tick : rows ? y.ticks() : std::vector<double>{})
        svg += concat("<path stroke='#e8ebef' d='M", x.from, " ", y(tick), "H", x.to, "'/>",
                      svg_text(x.from - 7, y(tick) + 4, rounded(tick, 6), "text-anchor='end'"));
    return svg + concat("<path stroke='#9aa3ad' d='M", x.from, " ", y.from, "H", x.to, "'/>");
}

inline std::string svg_line(const PlotSeries& series, const char* colour, const PlotAxis& x,
                            const PlotAxis& y) {
    std::string path, dots;
    const std::size_t count = std::min(series.x.size(), series.y.size());
    char pen = 'M';
    for (std::size_t i = 0; i < count; ++i) {
        const bool shown = std::isfinite(series.x[i] + series.y[i]);
        if (shown) path += concat(pen, x(series.x[i]), " ", y(series.y[i]));
        if (shown && count <= 24)
            dots += concat("<circle r='3' cx='", x(series.x[i]), "' cy='", y(series.y[i]), "'/>");
        pen = shown ? 'L' : 'M';
    }
    return concat("<g fill='", colour,
                  "'><path fill='none' stroke-width='2' stroke-linejoin='round' ", "stroke='",
                  colour, "' d='", path, "'/>", dots, "</g>");
}

inline std::string svg_bars(const Plot& plot, const PlotAxis& x, const PlotAxis& y) {
    std::string svg;
    const double row = (y.from - y.to) / plot.categories.size(),
                 bar = 0.72 * row / plot.series.size();
    for (std::size_t i = 0; i < plot.categories.size(); ++i) {
        svg += svg_text(x.from - 7, y.to + (i + 0.5) * row + 4, plot.categories[i],
                        "text-anchor='end'");
        for (std::size_t s = 0; s < plot.series.size(); ++s) {
            const std::vector<double>& values = plot.series[s].y;
            if (i >= values.size() || !std::isfinite(values[i])) continue;
            svg += concat("<path stroke='", plot_colour(s), "' stroke-width='",
                          rounded(std::min(0.9 * bar, 20.0)), "' d='M", x(0), " ",
                          rounded(y.to + (i + 0.14) * row + (s + 0.5) * bar, 5), "H", x(values[i]),
                          "'/>");
        }
    }
    return svg;
}

}  // namespace fauxscope::detail

namespace fauxscope {

/// An SVG document, 440 pixels wide, that can also stand within an HTML page.
inline std::string to_svg(const Plot& plot) {
    const bool bars = !plot.categories.empty();
    const double height = std::max(300.0, 100.0 + plot.categories.size() * 18);
    detail::PlotAxis x{bars ? 118.0 : 58.0, 420}, y{height - 44, 56};
    for (const PlotSeries& series : plot.series) {
        x.hold(bars ? series.y : series.x);
        y.hold(series.y);
    }
    (bars ? x : y).hold({0, plot.shares ? 1.0 : 0.0});
    x.round_out();
    y.round_out();
    std::string svg = concat(
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' viewBox='0 0 440 ", height,
        "' font-family='system-ui, sans-serif' font-size='12' fill='#56606b'><title>",
        escape_markup(plot.title), "</title><rect width='440' height='", height, "' fill='#fff'/>",
        detail::svg_text(12, 21, plot.title, "font-size='14' font-weight='600' fill='#1c242c'"),
        detail::svg_grid(x, y, !bars),
        detail::svg_text((x.from + x.to) / 2, height - 10, plot.x_title, "text-anchor='middle'"),
        detail::svg_text(-(y.from + y.to) / 2, 17, plot.y_title,
                         "text-anchor='middle' transform='rotate(-90)'"));
    double left = 12;
    for (std::size_t s = 0; s < plot.series.size(); ++s) {
        const PlotSeries& series = plot.series[s];
        if (!bars) svg += detail::svg_line(series, detail::plot_colour(s), x, y);
        if (plot.series.size() == 1) break;
        svg +=
            concat("<rect y='32' width='10' height='10' rx='2' x='", left, "' fill='",
                   detail::plot_colour(s), "'/>", detail::svg_text(left + 14, 41, series.name, ""));
        left += 28 + 7 * series.name.size();
    }
    return svg + (bars ? detail::svg_bars(plot, x, y) : "") + "</svg>\n";
}

}  // namespace fauxscope
