#include <fauxscope/ext/svg_plot.hpp>

#include <doctest/doctest.h>
#include <pugixml.hpp>

namespace fauxscope::svg_plot_test {

TEST_CASE("any values and names give well-formed SVG, in which text stays text") {
    const std::string name = "<b>'a' & \"b\"";
    const double nan = std::numeric_limits<double>::quiet_NaN();
    for (const std::vector<double>& values : {std::vector<double>{}, {7, 7}, {nan, -1e-7, 3e9}})
        for (const std::vector<std::string>& categories :
             {std::vector<std::string>{}, {name, name}}) {
            const std::string svg =
                to_svg({name, name, name, {{name, values, values}, {name}}, categories});
            pugi::xml_document document;
            REQUIRE(document.load_string(svg.c_str()));
            CHECK(document.child("svg").child_value("title") == name);
            CHECK(svg.find("nan") == std::string::npos);
        }
}

TEST_CASE("an axis ends on round numbers that hold the values") {
    detail::PlotAxis axis{0, 100};
    axis.hold({3, 97});
    axis.round_out();
    CHECK(axis.ticks() == std::vector<double>{0, 20, 40, 60, 80, 100});
    CHECK(axis(25) == 25);
}

}  // namespace fauxscope::svg_plot_test
