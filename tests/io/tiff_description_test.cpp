#include <fauxscope/io/tiff_description.hpp>

#include <doctest/doctest.h>

namespace fauxscope::tiff_description_test {

TiffDescription parse(const std::string& lines, double resolution = 4) {
    return parse_imagej_description("ImageJ=1.54f\n" + lines, resolution, resolution)
        .value_or(TiffDescription{});
}

TEST_CASE("ImageJ's units of length become micrometres") {
    for (const std::string unit : {"um", "micron", "Microns", "µm", "\\u00B5m", "\xb5m", "μm"})
        CHECK(parse("unit=" + unit + "\r\nspacing=-2\r\n").spacing_um == Vec3{2, 0.25, 0.25});
    CHECK(parse("unit=nm\nzunit=mm\nspacing=0.002").spacing_um == Vec3{2, 0.00025, 0.00025});
    CHECK(parse("unit=inch\n", 50800).spacing_um == Vec3{0, 0.5, 0.5});
    CHECK(parse("finterval=30\ntunit=ms\n").frame_interval_s == 0.03);
}

TEST_CASE("without a unit of length, or at a printer's resolution, there is no calibration") {
    for (const char* lines : {"spacing=2\n", "unit=pixel\nspacing=2\n", "unit=inch\n"})
        CHECK(parse(lines, 300).spacing_um == Vec3{});
    CHECK(parse("unit=um\n", 0).spacing_um == Vec3{});
    CHECK(!parse_imagej_description("GIMP\nunit=um\n", 4, 4));
}

TEST_CASE("ImageJ's counts give the axes") {
    using Axes = std::vector<StoredAxis>;
    CHECK(parse("images=6\nchannels=2\nframes=3\n").axes == Axes{{'T', 3}, {'Z', 1}, {'C', 2}});
    CHECK(parse("images=6\nslices=-1\n").axes == Axes{{'I', 6}});
}

}  // namespace fauxscope::tiff_description_test
