#pragma once

#include <filesystem>
#include <limits>
#include <string>

#include <fauxscope/ext/read_picture.hpp>
#include <fauxscope/ext/read_tiff.hpp>
#include <fauxscope/io/file.hpp>
#include <fauxscope/io/image_format.hpp>
#include <fauxscope/io/image_summary.hpp>
#include <fauxscope/io/interpret.hpp>

FAUXSCOPE_EXACT_BEGIN
/// Needs libtiff 4.5, libpng, pugixml, stb and nlohmann/json. Each function throws `FileError` or
/// `LimitError`, naming the file and the cause.
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Decodes a TIFF, PNG, JPEG or BMP file, whatever its extension.
inline StoredImage read_stored(const std::filesystem::path& path) {
    const std::string name = path.string();
    const ImageFormat format =
        image_format(detail::read_some(detail::open_to_read(path).get(), 32, path), name);
    if (format == ImageFormat::tiff) return detail::read_tiff(path);
    const std::string bytes = read_file(path, std::numeric_limits<int>::max());
    if (format == ImageFormat::png) return detail::PngDecoder(bytes, name).decode();
    return detail::decode_jpeg_or_bmp(bytes, name);
}

inline ImageSummary describe_image(const std::filesystem::path& path) {
    return summarise(read_stored(path));
}

/// See `as_intensities`.
inline Image<float> read_image(const std::filesystem::path& path) {
    return as_intensities(read_stored(path));
}

/// See `as_labels`.
inline Image<Label> read_labels(const std::filesystem::path& path) {
    return as_labels(read_stored(path));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
