#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <fauxscope/ext/tiff_metadata.hpp>
#include <fauxscope/ext/tiff_pages.hpp>
#include <fauxscope/io/file.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline void set_tiff_type(StoredImage& image, const TiffPageFormat& page) {
    using enum PixelType;
    const Index bits = page.bits;
    const bool whole_bytes = bits == 8 || bits == 16 || bits == 32 || bits == 64;
    if (page.sample_format == SAMPLEFORMAT_IEEEFP && whole_bytes && bits > 8) {
        image.type = bits == 64 ? float64 : float32;
        if (bits == 16) image.widened_from = "float16";
    } else if (page.sample_format == SAMPLEFORMAT_INT && whole_bytes) {
        image.type = bits == 8 ? int8 : bits == 16 ? int16 : bits == 32 ? int32 : float64;
        if (bits == 64) image.widened_from = "int64";
    } else if (page.sample_format == SAMPLEFORMAT_UINT && bits > 0 && (whole_bytes || bits < 16)) {
        image.type = bits <= 8 ? uint8 : bits <= 16 ? uint16 : bits == 32 ? uint32 : float64;
        if (bits == 1 || bits == 64) image.widened_from = bits == 1 ? "bool" : "uint64";
    } else {
        throw FileError(concat(image.name, " has pixels of a type that fauxscope does not read (",
                               bits, " bits, TIFF sample format ", page.sample_format,
                               "). Save it with 8, 16 or 32 bits."));
    }
}

/// All but the values of the page that `tiff` is at.
inline StoredImage describe_tiff_page(const TiffPages& tiff, const std::string& name) {
    const TiffPageFormat page = tiff.format();
    StoredImage image;
    image.name = name;
    image.axes = {{'Y', page.height}, {'X', page.width}};
    if (page.samples != 1)
        image.axes.insert(page.planar ? image.axes.begin() : image.axes.end(), {'S', page.samples});
    set_tiff_type(image, page);
    const auto photometric = tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
    image.rgb = photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR;
    image.lossy = tiff.compression() == COMPRESSION_JPEG;
    std::uint16_t extras = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff.handle(), TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    image.alpha =
        (image.rgb && page.samples == 4) || (extras == 1 && kinds[0] != EXTRASAMPLE_UNSPECIFIED);
    require_readable_size(image);
    return image;
}

/// Reads a stack as ImageJ saves it past 4 GiB: one directory, and all planes back to back.
inline void read_imagej_planes(const TiffPages& tiff, StoredImage& image, double planes) {
    const Index size = bytes_per_pixel(image.type), bytes = static_cast<Index>(image.size()) * size;
    const std::uint64_t start = TIFFGetStrileOffset(tiff.handle(), 0);
    if (static_cast<double>(start) + bytes > tiff.file_bytes())
        throw damaged_file(image.name, concat("its description tells of ", planes,
                                              " planes, but it ends before the last"));
    image.bytes.resize(static_cast<std::size_t>(bytes));
    const FileHandle file = open_to_read(image.name);
    if (!seek_file(file.get(), static_cast<Index>(start)) ||
        std::fread(image.bytes.data(), 1, image.bytes.size(), file.get()) != image.bytes.size())
        throw damaged_file(image.name, "its planes cannot be read");
    if (TIFFIsByteSwapped(tiff.handle()) != 0)
        for (auto value = image.bytes.begin(); value != image.bytes.end(); value += size)
            std::reverse(value, value + size);
}

inline StoredImage read_tiff(const std::filesystem::path& path) {
    TiffPages tiff(path);
    StoredImage image = describe_tiff_page(tiff, path.string());
    const Index page_bytes = static_cast<Index>(image.size()) * bytes_per_pixel(image.type);
    const std::vector<std::uint64_t> offsets = tiff.list();
    const auto pages = static_cast<Index>(offsets.size());
    const std::string text = tiff.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");

    std::vector<Index> planes;
    auto description = parse_imagej_description(text, tiff.tag<float>(TIFFTAG_YRESOLUTION),
                                                tiff.tag<float>(TIFFTAG_XRESOLUTION));
    if (!description)
        description = parse_ome_description(text, pages, tiff.format().samples, image.name, planes);
    if (!description) description = parse_tifffile_description(text, pages, image.size());
    if (!description) description.emplace();
    const bool one_directory = pages == 1 && description->pages() > 1 &&
                               TIFFIsTiled(tiff.handle()) == 0 &&
                               tiff.format().bits == 8 * bytes_per_pixel(image.type) &&
                               tiff.compression() == COMPRESSION_NONE;
    // Programs that crop or split a stack often copy its description unchanged.
    if (!one_directory && description->pages() != pages) description->axes = {{'I', pages}};
    stack_pages(image, *description);
    require_readable_size(image);

    if (one_directory) {
        read_imagej_planes(tiff, image, description->pages());
        return image;
    }
    image.bytes.reserve(static_cast<std::size_t>(pages * page_bytes));
    for (Index page = 0; page < pages; ++page) {
        tiff.go_to(offsets[page]);
        tiff.decode(image, (planes.empty() ? page : planes[page]) * page_bytes);
    }
    return image;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
