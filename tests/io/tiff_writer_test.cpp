#include <fauxscope/io/tiff_writer.hpp>

#include <tiffio.h>

#include <limits>

#include <fauxscope/core/thread_pool.hpp>
#include "support/scratch_folder.hpp"

namespace fauxscope::tiff_writer_test {

using doctest::Contains;
using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

Tiff open_tiff(const std::filesystem::path& path) {
    Tiff tiff(TIFFOpen(path.c_str(), "r"), TIFFClose);
    REQUIRE(tiff);
    return tiff;
}

std::string description(TIFF* tiff) {
    const char* text = "";
    TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    return text;
}

/// Every value of every page, in the file's order.
template <class T>
std::vector<T> pages(TIFF* tiff) {
    std::vector<T> all, row(TIFFScanlineSize(tiff) / sizeof(T));
    do {
        std::uint32_t height = 0;
        TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
        for (std::uint32_t y = 0; y < height; ++y) {
            REQUIRE(TIFFReadScanline(tiff, row.data(), y, 0) == 1);
            all.insert(all.end(), row.begin(), row.end());
        }
    } while (TIFFReadDirectory(tiff) == 1);
    return all;
}

Image<float> counting(const ImageInfo& info, int period) {
    Image<float> image(info);
    int next = 0;
    for (float& value : image.values()) value = static_cast<float>(next++ % period);
    return image;
}

TEST_CASE("libtiff finds the planes in TZC order, with the calibration, for every type") {
    const ScratchFolder folder;
    for (int type = 0; type < 8; ++type) {
        const ImageInfo info{2, 3, {5, 3, 21}, {1.75, 0.25, 0.8}, 2.5, PixelType(type)};
        const Image<float> image = counting(info, 127);
        write_tiff(folder / "a.tif", image);
        const Tiff tiff = open_tiff(folder / "a.tif");
        CHECK(description(tiff.get()) ==
              "ImageJ=1.11a\nimages=30\nchannels=3\nslices=5\nframes=2\nhyperstack=true\n"
              "mode=composite\nunit=um\nspacing=1.75\nfinterval=2.5\n");
        float x = 0, y = 0;
        TIFFGetField(tiff.get(), TIFFTAG_XRESOLUTION, &x);
        TIFFGetField(tiff.get(), TIFFTAG_YRESOLUTION, &y);
        CHECK((x == 1.25f && y == 4));
        std::vector<float> expected;
        for_each_voxel({{}, {2, 5, 3}}, [&](Index3 tzc) {
            const float* plane = image.view(tzc.z, tzc.x).plane(tzc.y).data();
            expected.insert(expected.end(), plane, plane + 63);
        });
        CHECK(with_pixel_type(info.type, [&]<class T>(T) {
            const std::vector<T> found = pages<T>(tiff.get());
            return std::equal(found.begin(), found.end(), expected.begin(), expected.end());
        }));
    }
}

TEST_CASE("RGB is interleaved, and an unknown spacing gives no unit") {
    const ScratchFolder folder;
    const ImageInfo info{.channels = 3, .shape = {1, 1, 19}, .type = PixelType::uint8, .rgb = true};
    write_tiff(folder / "a.tif", counting(info, 255));
    const Tiff tiff = open_tiff(folder / "a.tif");
    CHECK(description(tiff.get()) == "ImageJ=1.11a\nimages=1\n");
    const auto found = pages<std::uint8_t>(tiff.get());
    for (int i = 0; i < 57; ++i) CHECK(found[i] == i % 3 * 19 + i / 3);
}

TEST_CASE("values are rounded and saturated alike in vectors and at the end of a row") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    const std::pair<float, int> cases[] = {{-3, 0},    {0.5f, 0},      {1.5f, 2}, {254.6f, 255},
                                           {300, 300}, {1e30f, 65535}, {nan, 0}};
    for (const auto& [value, whole] : cases) {
        const std::vector<float> row(19, value);
        std::vector<std::uint16_t> wide(19);
        std::string narrow(19, '\0');
        detail::convert_pixels<std::uint16_t>(row.data(), 19, reinterpret_cast<char*>(&wide[0]), 2);
        detail::convert_pixels<std::uint8_t>(row.data(), 19, narrow.data(), 1);
        CHECK(wide == std::vector<std::uint16_t>(19, whole));
        CHECK(narrow == std::string(19, static_cast<char>(std::min(whole, 255))));
    }
    const std::vector<Label> ids(19, 0x80000001);
    std::string bytes(38, '\0');
    detail::convert_pixels<std::uint16_t>(ids.data(), 19, bytes.data(), 2);
    CHECK(bytes == std::string(38, '\xff'));
}

TEST_CASE("regions in any order and on any thread give the bytes of the whole") {
    const ScratchFolder folder;
    ThreadPool pool(3);
    for (const PixelType type : {PixelType::uint8, PixelType::uint16}) {
        const ImageInfo info{.channels = 3, .shape = {3, 301, 500}, .type = type, .rgb = true};
        const Image<float> image = counting(info, 251);
        write_tiff(folder / "whole.tif", image);
        TiffWriter writer(folder / "tiled.tif", info);
        const Index3 tile{2, 170, 130};
        pool.executor().for_each(48, [&](Index job) {
            const Index i = job * 29 % 48;
            const Index3 origin = Index3{i % 2, i / 2 % 2, i / 4 % 4} * tile;
            const View<const float> all = image.view(0, i / 16);
            writer.write(0, i / 16, origin, all.crop(Box{origin, origin + tile} & all.box()));
        });
        writer.commit();
        CHECK((read_file(folder / "tiled.tif") == read_file(folder / "whole.tif")));
    }
}

TEST_CASE("missing, doubled and outlying voxels leave no file") {
    const ScratchFolder folder;
    {
        const Volume<float> plane({1, 4, 4});
        TiffWriter writer(folder / "a.tif", {.shape = {2, 4, 4}});
        writer.write(0, 0, {}, plane.view());
        CHECK_THROWS_WITH(writer.write(0, 0, {}, plane.view()), Contains("overlap"));
        CHECK_THROWS_WITH(writer.write(0, 0, {1, 1, 0}, plane.view()), Contains("outside"));
        CHECK_THROWS_WITH(writer.commit(), Contains("16 of its 32 voxels"));
    }
    CHECK_THROWS_AS(write_tiff(folder / "a.tif", Image<float>()), InputError);
    CHECK_THROWS_AS(TiffWriter(folder / "a.tif", {.shape = Index3::all(1 << 17)}), LimitError);
    CHECK(folder.entries() == 0);
}

TEST_CASE("past 4 GiB a stack keeps one directory, and a single plane becomes BigTIFF") {
    const ScratchFolder folder;
    for (const Index3 shape : {Index3{300, 2048, 2048}, Index3{1, 40000, 40000}}) {
        const detail::TiffLayout layout({.shape = shape});
        CHECK(layout.tail().empty());
        write_file(folder / "a.tif", layout.head());
        std::filesystem::resize_file(folder / "a.tif", layout.tail_offset());  // Sparse.
        const Tiff tiff = open_tiff(folder / "a.tif");
        CHECK(TIFFIsBigTIFF(tiff.get()) == (shape.z == 1));
        CHECK(TIFFLastDirectory(tiff.get()));
        std::vector<float> row(shape.x);
        CHECK(TIFFReadScanline(tiff.get(), row.data(), shape.y - 1, 0) == 1);
    }
}

}  // namespace fauxscope::tiff_writer_test
