#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <new>
#include <string>

// Static, so that any number of source files may include this.
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image_write.h>
#undef STB_IMAGE_WRITE_IMPLEMENTATION

#include <fauxscope/core/image.hpp>
#include <fauxscope/io/file.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The bytes of a PNG file for one plane of grey, grey and alpha, RGB or RGBA.
inline std::string encode_png(const Image<std::uint8_t>& image) {
    const ImageInfo& info = image.info();
    if (image.empty() || info.frames > 1 || info.shape.z > 1 || info.channels > 4)
        throw InputError(concat("A PNG file holds one plane of 1 to 4 channels, but the image has ",
                                info.frames, " frames, ", info.channels, " channels and ",
                                info.shape, " voxels. Write it as TIFF."));
    if (info.size() > 0x1p29)
        throw LimitError(concat("An image of ", info.shape, " is past the limit of 512 MiB for a ",
                                "PNG file. Write it as TIFF."));
    const Index count = info.shape.product(), channels = info.channels;
    std::string pixels(image.values().size(), '\0');
    for (Index channel = 0; channel < channels; ++channel) {
        const std::uint8_t* const from = image.view(0, channel).data();
        char* const to = pixels.data() + channel;
        for (Index i = 0; i < count; ++i) to[i * channels] = static_cast<char>(from[i]);
    }
    // Trying all five filters on each row takes most of stb's time. These settings are this source
    // file's own.
    [[maybe_unused]] static const bool configured = [] {
        stbi_write_force_png_filter = 2;
        stbi_write_png_compression_level = 5;
        return true;
    }();
    std::string bytes;
    const auto append = [](void* to, void* data, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
    };
    if (stbi_write_png_to_func(append, &bytes, static_cast<int>(info.shape.x),
                               static_cast<int>(info.shape.y), static_cast<int>(channels),
                               pixels.data(), 0) == 0)
        throw std::bad_alloc();
    return bytes;
}

/// The file appears whole or not at all.
inline void write_png(const std::filesystem::path& path, const Image<std::uint8_t>& image) {
    write_file(path, encode_png(image));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
