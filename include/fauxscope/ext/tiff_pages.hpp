#pragma once

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <fauxscope/io/stored_image.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// How one page stores its pixels.
struct TiffPageFormat {
    Index width = 0, height = 0, samples = 1, bits = 1;
    int sample_format = SAMPLEFORMAT_UINT;
    bool planar = false;

    bool operator==(const TiffPageFormat&) const = default;
};

inline float half_to_float(std::uint16_t half) {
    const int exponent = (half >> 10) & 31, fraction = half & 1023;
    float size = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)),
                            std::max(exponent, 1) - 25);
    if (exponent == 31)
        size = fraction == 0 ? std::numeric_limits<float>::infinity()
                             : std::numeric_limits<float>::quiet_NaN();
    return half >= 0x8000 ? -size : size;
}

/// Turns `count` samples as libtiff decodes them into values of `type`.
inline void widen_tiff_samples(const char* from, Index count, const TiffPageFormat& format,
                               PixelType type, char* to) {
    const auto each = [&]<class From>(From sample, const auto& widen) {
        for (Index i = 0; i < count; ++i) {
            std::memcpy(&sample, from + i * sizeof sample, sizeof sample);
            const auto value = widen(sample);
            std::memcpy(to + i * sizeof value, &value, sizeof value);
        }
    };
    const auto to_double = [](auto whole) { return static_cast<double>(whole); };
    const Index size = bytes_per_pixel(type);
    if (format.bits == 64 && format.sample_format == SAMPLEFORMAT_INT)
        return each(std::int64_t{}, to_double);
    if (format.bits == 64 && format.sample_format == SAMPLEFORMAT_UINT)
        return each(std::uint64_t{}, to_double);
    if (format.bits == 16 && type == PixelType::float32)
        return each(std::uint16_t{}, half_to_float);
    if (format.bits == 8 * size) {
        std::copy_n(from, count * size, to);
        return;
    }
    for (Index i = 0, bit = 0; i < count; ++i) {  // Packed, with the highest bit first.
        std::uint16_t value = 0;
        for (const Index end = bit + format.bits; bit < end; ++bit)
            value =
                (value << 1) | ((static_cast<unsigned char>(from[bit / 8]) >> (7 - bit % 8)) & 1);
        if (size == 1)
            to[i] = static_cast<char>(value);
        else
            std::memcpy(to + 2 * i, &value, 2);
    }
}

/// An open TIFF file, at one of its pages. What libtiff would print goes into our errors.
class TiffPages {
public:
    explicit TiffPages(const std::filesystem::path& path) : name_(path.string()) {
        const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
            TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), limits::array_bytes);
        TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_message, &error_);
        TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_message, &warning_);
        tiff_.reset(TIFFOpenExt(name_.c_str(), "rm", options.get()));
        if (!tiff_) fail();
        file_bytes_ = static_cast<Index>(std::filesystem::file_size(path));
    }
    TiffPages(const TiffPages&) = delete;
    TiffPages& operator=(const TiffPages&) = delete;
    ~TiffPages() = default;

    TIFF* handle() const { return tiff_.get(); }
    Index file_bytes() const { return file_bytes_; }

    /// A tag with one value of exactly the type `T`.
    template <class T>
    T tag(std::uint32_t id, T fallback = {}) const {
        TIFFGetField(handle(), id, &fallback);
        return fallback;
    }

    int compression() const { return tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE); }

    TiffPageFormat format() const {
        const Index samples = tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1);
        const int kind = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
        return {tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                samples,
                tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1),
                kind == SAMPLEFORMAT_VOID ? SAMPLEFORMAT_UINT : kind,
                samples > 1 && tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE};
    }

    /// Where each page lies, without thumbnails. They must all be like the first.
    std::vector<std::uint64_t> list() {
        const TiffPageFormat first = format();
        std::vector<std::uint64_t> offsets{TIFFCurrentDirOffset(handle())};
        while (TIFFLastDirectory(handle()) == 0) {
            error_.clear();
            if (TIFFReadDirectory(handle()) == 0) fail();
            if ((tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0 &&
                format() != first)
                continue;
            if (format() != first)
                throw FileError(concat("Page ", offsets.size() + 1, " of ", name_, " differs from ",
                                       "the first in size or type, so they make no stack. Save ",
                                       "each image to a file of its own."));
            offsets.push_back(TIFFCurrentDirOffset(handle()));
        }
        go_to(offsets[0]);
        return offsets;
    }

    void go_to(std::uint64_t offset) {
        if (TIFFCurrentDirOffset(handle()) != offset && TIFFSetSubDirectory(handle(), offset) == 0)
            fail();
    }

    /// Decodes this page into `image.bytes` from `start` on. They grow only as data arrive, so a
    /// damaged header costs no memory.
    void decode(StoredImage& image, Index start) {
        const TiffPageFormat page = format();
        prepare_codec();
        const bool tiled = TIFFIsTiled(handle()) != 0;
        const Index width = tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
        const Index height = std::min<Index>(
            tag(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, ~std::uint32_t{0}), page.height);
        if (width < 1 || height < 1) throw damaged_file(name_, "its strips or tiles are empty");
        const Index samples = page.planar ? 1 : page.samples;
        const Index pixel_bytes = samples * bytes_per_pixel(image.type);
        const Index row_bytes = ceil_div(width * samples * page.bits, 8);
        require_memory(static_cast<double>(row_bytes) * height, concat("A tile of ", name_));
        if (compression() == COMPRESSION_NONE && row_bytes * height > file_bytes_)
            throw damaged_file(name_, "it is shorter than its pixels");
        const std::unique_ptr<char[]> block(new char[row_bytes * height]);
        const auto read = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        const Index3 blocks{page.samples / samples, ceil_div(page.height, height),
                            ceil_div(page.width, width)};
        std::uint32_t number = 0;
        for_each_voxel({{}, blocks}, [&](const Index3& at) {
            const Index top = at.y * height, rows = std::min(height, page.height - top);
            const Index left = at.x * width, columns = std::min(width, page.width - left);
            error_.clear();
            if (read(handle(), number++, block.get(), row_bytes * height) < rows * row_bytes)
                fail();
            const auto offset = [&](Index row) {
                return start + (at.z * page.height + top + row) * page.width * pixel_bytes;
            };
            if (std::ssize(image.bytes) < offset(rows)) image.bytes.resize(offset(rows));
            for (Index row = 0; row < rows; ++row)
                widen_tiff_samples(block.get() + row * row_bytes, columns * samples, page,
                                   image.type, &image.bytes[offset(row) + left * pixel_bytes]);
        });
    }

private:
    struct Closer {
        void operator()(TIFF* tiff) const { TIFFClose(tiff); }
    };

    static int keep_message(TIFF*, void* kept, const char*, const char* format, va_list arguments) {
        std::array<char, 200> text{};
        std::vsnprintf(text.data(), text.size(), format, arguments);
        auto& message = *static_cast<std::string*>(kept);
        if (message.empty()) message = text.data();
        return 1;  // Keeps it from the global handlers.
    }

    [[noreturn]] void fail() const {
        throw damaged_file(name_, !error_.empty() ? error_ : "its pages cannot be read");
    }

    void prepare_codec() const {
        const bool luma = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR;
        if (TIFFIsCODECConfigured(compression()) == 0 ||
            (luma && compression() != COMPRESSION_JPEG))
            throw FileError(concat(name_, " uses an encoding that fauxscope does not read (TIFF ",
                                   "compression ", compression(), luma ? ", YCbCr" : "",
                                   "). Open it in Fiji and save it as TIFF."));
        if (luma) TIFFSetField(handle(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }

    std::string name_, error_, warning_;
    std::unique_ptr<TIFF, Closer> tiff_;
    Index file_bytes_ = 0;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
