#include <limits>

#include <doctest/doctest.h>
#include <fauxscope/core/settings.hpp>

#include "support/error_text.hpp"

namespace fauxscope::settings_test {

enum class Lamp { arc, light_diode };
Names names_of(Lamp) { return {"arc", "light_diode"}; }

struct Filter {
    double width_um = 0.05;
    std::string name = "green";

    static void fields(auto&& visit) {
        visit(&Filter::width_um, Field{"width_um", "µm", {0.01, 1}, "Width."});
        visit(&Filter::name, Field{"name", "", {}, "Name."});
    }
};

struct Rig {
    Index frames = 3;
    bool cooled = false;
    Lamp lamp = Lamp::arc;
    Vec3 voxel_um{2, 1, 1};
    std::vector<Filter> filters{1};
    Asset mask{};
    Ranges ranges{};

    static void fields(auto&& visit) {
        visit(&Rig::frames, Field{"frames", "", {1, 10}, "Frames."});
        visit(&Rig::cooled, Field{"cooled", "", {}, "Cooled."});
        visit(&Rig::lamp, Field{"lamp", "", {}, "Lamp."});
        visit(&Rig::voxel_um, Field{"voxel_um", "µm", {0.1, 9}, "Voxel."});
        visit(&Rig::filters, Field{"filters", "", {1, 3}, "Filters."});
        visit(&Rig::mask, Field{"mask", "", {}, "Mask."});
    }
};

std::string refusal(std::string_view assignment) {
    Rig rig;
    return testing::error_text<ParameterError>([&] { Settings(rig).apply(assignment); });
}

TEST_CASE("typed settings reach the members that they name") {
    Rig rig;
    const Settings settings(rig);
    for (const char* line : {"frames=7", " Cooled = YES ", "lamp=Light-Diode", "voxel_um=3,0.5,.25",
                             "filters.0.name=a=b", "filters.count=2", "filters.1.width_um=+2e-1"})
        settings.apply(line);
    CHECK(rig.frames == 7);
    CHECK(rig.cooled);
    CHECK(rig.lamp == Lamp::light_diode);
    CHECK(rig.voxel_um == Vec3{3, 0.5, 0.25});
    REQUIRE(rig.filters.size() == 2);
    CHECK(rig.filters[0].width_um == 0.05);
    CHECK(rig.filters[1].width_um == 0.2);
    CHECK(rig.filters[1].name == "a=b");
    settings.apply("voxel_um=4x5");
    CHECK(rig.voxel_um == Vec3{3, 4, 5});
}

TEST_CASE("every value survives being written as text and typed back") {
    Rig rig{.frames = 9,
            .cooled = true,
            .lamp = Lamp::light_diode,
            .voxel_um = {1.0 / 3, 0.1 + 0.2, 7}},
        copy;
    for (const Parameter& parameter : Settings(rig).parameters()) {
        if (parameter.kind == Parameter::Kind::group) continue;
        Settings(copy).set_text(parameter.key, to_text(value_of(parameter)));
        CHECK((Settings(copy).get(parameter.key) == value_of(parameter)));
    }
}

TEST_CASE("a range stands until its key is fixed or its item is dropped") {
    Rig rig;
    const Settings settings(rig);
    for (const char* line : {"frames=2..5", "filters.count=2", "filters.1.width_um=0.1..0.2"})
        settings.apply(line);
    CHECK((rig.ranges == Ranges{{"frames", {2, 5}}, {"filters.1.width_um", {0.1, 0.2}}}));
    settings.apply("filters.count=1");
    CHECK(rig.ranges.size() == 1);
    settings.apply("frames=4");
    CHECK(rig.ranges.empty());
}

TEST_CASE("a bad setting is refused with its key and what would be right") {
    using doctest::Contains;
    CHECK(refusal("frmes=2").c_str() == Contains("Did you mean 'frames'?"));
    CHECK(refusal("width_um=1").c_str() == Contains("'filters.0.width_um'"));
    CHECK(refusal("filters.1.name=x").c_str() == Contains("filters.count is 1"));
    CHECK(refusal("voxel_um.z=10").c_str() ==
          Contains("voxel_um.z is 10, but it must be a number from 0.1 to 9 µm"));
    CHECK(refusal("frames=2.5").c_str() == Contains("a whole number"));
    CHECK(refusal("voxel_um.z=nan").c_str() == Contains("voxel_um.z is"));
    CHECK(refusal("voxel_um.z=0,5").c_str() == Contains("'0,5'"));
    CHECK(refusal("voxel_um=1,5").c_str() == Contains("one number or two"));
    CHECK(refusal("frames=5..2").c_str() == Contains("lower end first"));
    CHECK(refusal("frames=2..11").c_str() == Contains("from 1 to 10"));
    CHECK(refusal("lamp=sun").c_str() == Contains("one of arc, light_diode"));
    CHECK(refusal("filters=2").c_str() == Contains("filters.count"));
    CHECK(refusal("frames").c_str() == Contains("KEY=VALUE"));
}

TEST_CASE("validation catches what was set behind its back") {
    Rig rig;
    CHECK_NOTHROW(Settings(rig).validate());
    SUBCASE("NaN") { rig.voxel_um.y = std::numeric_limits<double>::quiet_NaN(); }
    SUBCASE("an empty list") { rig.filters.clear(); }
    SUBCASE("a range on no parameter") { rig.ranges["nothing"] = {1, 2}; }
    SUBCASE("an asset that was never read") { rig.mask.path = "mask.tif"; }
    CHECK_THROWS_AS(Settings(rig).validate(), ParameterError);
}

}  // namespace fauxscope::settings_test
