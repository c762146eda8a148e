#include <fauxscope/ext/read_image.hpp>

#include <sstream>

#include <fauxscope/io/tiff_writer.hpp>
#include "support/scratch_folder.hpp"
#include "support/shared_data.hpp"

namespace fauxscope::read_image_test {

using doctest::Contains;

std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
}

/// Has libtiff write one page of 1 x 2 pixels for each value.
template <class T>
void write_pages(const std::filesystem::path& path, const std::string& description,
                 const std::vector<T>& values, int sample_format = SAMPLEFORMAT_UINT) {
    TIFF* const tiff = TIFFOpen(path.c_str(), "wb");
    for (const T value : values) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * int{sizeof(T)});
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, sample_format);
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 300.0);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 300.0);
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
        std::array<T, 2> row{value, value};
        TIFFWriteScanline(tiff, row.data(), 0, 0);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
}

Image<float> hyperstack() {
    Image<float> image({2, 3, {4, 5, 6}, {1.75, 0.3, 0.8}, 0.25, PixelType::uint16});
    std::iota(image.values().begin(), image.values().end(), 0.0f);
    return image;
}

TEST_CASE("the sample formats read as tifffile and Pillow read them") {
    REQUIRE_SHARED_DATA();
    const auto lines = split(read_file(shared_data() / "formats/expected.tsv"), '\n');
    REQUIRE(lines.size() > 1);
    for (std::size_t line = 1; line < lines.size(); ++line) {
        const auto row = split(lines[line], '\t');
        INFO(row[0]);
        const auto near = [&](int column, double tolerance) {
            return doctest::Approx(std::atof(row[column].c_str())).epsilon(tolerance).scale(1e-9);
        };
        const ImageSummary found = describe_image(shared_data() / "formats" / row[0]);
        CHECK(found.axes == row[1]);
        CHECK(detail::joined_lengths(found.shape, "x") == row[2]);
        CHECK(found.dtype == row[3]);
        CHECK(found.sum == near(4, row[3].starts_with("float") ? 1e-9 : 1e-15));
        for (int axis = 0; axis < 3; ++axis) CHECK(found.spacing_um[axis] == near(7 - axis, 1e-6));
        CHECK(found.min == near(9, 1e-8));
        CHECK(found.max == near(10, 1e-8));
    }
}

TEST_CASE("every real image reads, and every label image as labels") {
    REQUIRE_SHARED_DATA();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_data())) {
        const std::filesystem::path& path = entry.path();
        if (path.extension() != ".tif" && path.extension() != ".png") continue;
        INFO(path);
        CHECK(!(path.parent_path().filename() == "labels" ? read_labels(path).empty()
                                                          : read_image(path).empty()));
    }
}

TEST_CASE("one picture is the same in strips, tiles and planes") {
    REQUIRE_SHARED_DATA();
    const Image<float> plain = read_image(shared_data() / "formats/deflate_rgb.tif");
    for (const char* name : {"lzw_planar_rgb.tif", "lzw_tiled_rgb.tif", "tiled_planar_rgb.tif"})
        CHECK((read_image(shared_data() / "formats" / name) == plain));
}

TEST_CASE("a hyperstack comes back as it was written, also with one directory") {
    const ScratchFolder folder;
    write_tiff(folder / "a.png", hyperstack());
    CHECK((read_image(folder / "a.png") == hyperstack()));
    CHECK(to_json(describe_image(folder / "a.png")) ==
          R"({"axes": "TZCYX", "shape": [2, 4, 3, 5, 6], "dtype": "uint16", "min": 0, "max": 719, )"
          R"("sum": 258840, "spacing_um": {"z": 1.75, "y": 0.3, "x": 0.8}, )"
          R"("frame_interval_s": 0.25})");

    std::string bytes = read_file(folder / "a.png");
    bytes.replace(10 + 12 * bytes[8], 4, 4, '\0');
    bytes.resize(detail::TiffLayout(hyperstack().info()).tail_offset());
    write_file(folder / "one.tif", bytes);
    CHECK((read_image(folder / "one.tif") == hyperstack()));
    bytes.pop_back();
    write_file(folder / "one.tif", bytes);
    CHECK_THROWS_WITH_AS(read_image(folder / "one.tif"), Contains("24 planes"), FileError);
}

TEST_CASE("descriptions give the pages their axes") {
    const ScratchFolder folder;
    const auto read = [&](const std::string& description) {
        write_pages<std::uint8_t>(folder / "a.tif", description, {0, 1, 2, 3, 4, 5});
        return read_image(folder / "a.tif");
    };
    const auto ome = [](const std::string& order, const std::string& data) {
        return concat(R"(<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image>)",
                      R"(<Pixels SizeC="2" SizeZ="3" PhysicalSizeX="65" PhysicalSizeXUnit="nm" )",
                      "DimensionOrder='", order, "'>", data, "</Pixels></Image></OME>");
    };
    CHECK(read("").info() == ImageInfo{.shape = {6, 1, 2}, .type = PixelType::uint8});
    CHECK(read(ome("XYCZT", "")).view(0, 1)(1, 0, 0) == 3);
    CHECK(read(ome("XYZTC", "")).view(0, 1)(1, 0, 0) == 4);
    CHECK(read(ome("XYZTC", "")).info().spacing_um == Vec3{0, 0, 0.065});
    const std::string swapped =
        "<TiffData IFD='0' FirstC='1' PlaneCount='3'/><TiffData IFD='3' PlaneCount='3'/>";
    CHECK(read(ome("XYZCT", swapped)).view(0, 1)(1, 0, 0) == 1);
    CHECK_THROWS_WITH(read(ome("XYZZT", "")), Contains("DimensionOrder"));
    CHECK(read(R"({"shape": [2, 3, 1, 2], "axes": "TCYX"})").view(1, 1)(0, 0, 0) == 4);
    CHECK_THROWS_WITH(read(R"({"shape": [2, 3, 1, 2]})"), Contains("which of its axes"));

    write_pages<std::uint8_t>(folder / "a.tif", R"({"shape": [3, 1, 2], "truncated": true})", {0});
    CHECK(read_image(folder / "a.tif").shape() == Index3{3, 1, 2});
}

TEST_CASE("NumPy's 64-bit labels and half floats are read") {
    const ScratchFolder folder;
    write_pages<std::int64_t>(folder / "a.tif", "", {4'000'000'001}, SAMPLEFORMAT_INT);
    CHECK(read_labels(folder / "a.tif").values()[0] == 4'000'000'001);
    CHECK(describe_image(folder / "a.tif").dtype == "int64");
    write_pages<std::uint16_t>(folder / "a.tif", "", {0xc100}, SAMPLEFORMAT_IEEEFP);
    CHECK(read_image(folder / "a.tif").values()[0] == -2.5f);
}

TEST_CASE("a file of another kind, or too large, is named with the cause") {
    const ScratchFolder folder;
    const auto read = [&](const char* name, std::string_view bytes) {
        write_file(folder / name, bytes);
        return read_stored(folder / name);
    };
    CHECK_THROWS_WITH_AS(read("a.tif", ""), Contains("a.tif is empty"), FileError);
    CHECK_THROWS_WITH_AS(read("a.tif", "BMI,age\n"), Contains("a.tif is not a TIFF"), FileError);
    CHECK_THROWS_WITH_AS(read("a.tif", "ZISRAWFILE"), Contains("Zeiss CZI"), FileError);
    CHECK_THROWS_WITH_AS(read("a.ND2", "?"), Contains("bfconvert"), FileError);
    const detail::TiffLayout huge({.shape = {1, 100'000, 100'000}});
    CHECK_THROWS_WITH_AS(read("a.tif", huge.head()), Contains("GiB"), LimitError);
}

}  // namespace fauxscope::read_image_test
