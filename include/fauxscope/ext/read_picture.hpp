#pragma once

#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

// Static, so that any number of source files may include this.
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
// Zeroed, because a damaged JPEG file can use a table that it never defined.
#define STBI_MALLOC(size) std::calloc(1, size)
#define STBI_REALLOC std::realloc
#define STBI_FREE std::free
#include <stb/stb_image.h>
#undef STB_IMAGE_IMPLEMENTATION

#include <fauxscope/io/stored_image.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A picture of one to four samples, without its values.
inline StoredImage describe_picture(const std::string& name, Index height, Index width,
                                    Index samples, PixelType type) {
    StoredImage image;
    image.name = name;
    image.axes = {{'Y', height}, {'X', width}};
    if (samples > 1) image.axes.push_back({'S', samples});
    image.type = type;
    image.rgb = samples >= 3;
    image.alpha = samples % 2 == 0;
    require_readable_size(image);
    return image;
}

/// libpng over bytes in memory.
class PngDecoder {
public:
    PngDecoder(std::string_view bytes, const std::string& name)
        : rest_(bytes),
          name_(name),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error,
                                      [](png_structp, png_const_charp) {})),
          info_(png_create_info_struct(png_)) {}
    PngDecoder(const PngDecoder&) = delete;
    PngDecoder& operator=(const PngDecoder&) = delete;
    ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

    StoredImage decode() {
        if (info_ == nullptr) throw std::bad_alloc();
        png_set_read_fn(png_, this, on_read);
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Ours follow.
        guarded([&] { png_read_info(png_, info_); });
        const int bits = png_get_bit_depth(png_, info_);
        const Index height = png_get_image_height(png_, info_);
        StoredImage image = describe_picture(name_, height, png_get_image_width(png_, info_),
                                             png_get_channels(png_, info_),
                                             bits == 16 ? PixelType::uint16 : PixelType::uint8);
        if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE) {
            png_colorp colours = nullptr;
            int count = 0;
            png_get_PLTE(png_, info_, &colours, &count);
            for (int i = 0; i < count; ++i)
                image.palette.push_back({colours[i].red, colours[i].green, colours[i].blue});
        } else if (bits == 1) {
            image.widened_from = "bool";
        }
        png_set_packing(png_);
        if (std::endian::native == std::endian::little) png_set_swap(png_);
        const int passes = png_set_interlace_handling(png_);
        guarded([&] { png_read_update_info(png_, info_); });
        const std::size_t row_bytes = png_get_rowbytes(png_, info_);
        image.bytes.reserve(row_bytes * height);
        for (int pass = 0; pass < passes; ++pass)
            for (Index y = 0; y < height; ++y) {
                // Growing as rows arrive, a damaged header costs no memory.
                if (pass == 0) image.bytes.resize((y + 1) * row_bytes);
                auto* const row = reinterpret_cast<png_bytep>(&image.bytes[y * row_bytes]);
                guarded([&] { png_read_row(png_, row, nullptr); });
            }
        guarded([&] { png_read_end(png_, nullptr); });
        return image;
    }

private:
    /// libpng reports errors by a long jump, so `call` must own nothing.
    template <class Call>
    void guarded(const Call& call) {
        if (setjmp(png_jmpbuf(png_)) != 0) throw damaged_file(name_, error_);
        call();
    }
    static void on_error(png_structp png, png_const_charp message) {
        static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }
    static void on_read(png_structp png, png_bytep to, std::size_t count) {
        std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
        if (count > rest.size()) png_error(png, "it ends too early");
        std::memcpy(to, rest.data(), count);
        rest.remove_prefix(count);
    }

    std::string_view rest_;
    std::string name_, error_;
    png_structp png_;
    png_infop info_;
};

/// Walks a JPEG file's segments to its end marker. stb_image 2.27 overruns its arrays on a Huffman
/// table of more than 256 codes, and may take a cut-off file for a whole one.
inline void check_jpeg(std::string_view bytes, std::string_view name) {
    const auto byte = [&](std::size_t at) -> std::size_t {
        if (at >= bytes.size()) throw damaged_file(name, "it ends too early");
        return static_cast<unsigned char>(bytes[at]);
    };
    for (std::size_t at = 2;;) {
        while (byte(at) != 0xff) ++at;
        const std::size_t marker = byte(++at);
        if (marker == 0xd9) return;
        if (marker == 0 || marker == 0xff || (marker >= 0xd0 && marker <= 0xd7)) continue;
        const std::size_t end = at + 1 + byte(at + 1) * 256 + byte(at + 2);
        for (at += 3; marker == 0xc4 && at < end;) {
            std::size_t codes = 0;
            for (std::size_t length = 1; length <= 16; ++length) codes += byte(at + length);
            if (codes > 256) throw damaged_file(name, "a Huffman table is too long");
            at += 17 + codes;
        }
        at = std::max(at, end);
    }
}

/// stb_image fills the rest of a cut-off BMP file with zeros and reports no error.
inline bool bmp_is_whole(std::string_view bytes, const StoredImage& image) {
    const auto field = [&](std::size_t at, int size) {
        Index value = 0;
        for (int i = 0; i < size && at + i < bytes.size(); ++i)
            value |= Index{static_cast<unsigned char>(bytes[at + i])} << (8 * i);
        return value;
    };
    const Index bits = field(field(14, 4) == 12 ? 24 : 28, 2);
    const Index row_bytes = ceil_div(image.axes[1].length * bits, 32) * 4;
    return field(10, 4) + row_bytes * image.axes[0].length <= std::ssize(bytes);
}

/// `bytes` are fewer than 2 GiB.
inline StoredImage decode_jpeg_or_bmp(std::string_view bytes, const std::string& name) {
    const auto* const data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    const bool jpeg = !bytes.starts_with("BM");
    if (jpeg) check_jpeg(bytes, name);
    int width = 0, height = 0, samples = 0;
    if (stbi_info_from_memory(data, size, &width, &height, &samples) == 0)
        throw damaged_file(name, "its header is broken, or of a rare kind");
    // A BMP file that is stored from the top has a negative height.
    StoredImage image =
        describe_picture(name, std::abs(Index{height}), width, samples, PixelType::uint8);
    image.lossy = jpeg;
    if (!jpeg && !bmp_is_whole(bytes, image)) throw damaged_file(name, "it ends too early");
    int stored_samples = 0;
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_memory(data, size, &width, &height, &stored_samples, samples),
        stbi_image_free);
    if (!pixels) throw damaged_file(name, stbi_failure_reason());
    image.bytes.assign(pixels.get(), pixels.get() + static_cast<Index>(image.size()));
    return image;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
