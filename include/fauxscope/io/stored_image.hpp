#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/core/image.hpp>

namespace fauxscope {

/// One axis of a file, with tifffile's letter: T, Z, C, Y, X, S for the samples of a pixel, I for
/// plain pages, and Q where the file does not name it.
struct StoredAxis {
    char letter;
    Index length;

    bool operator==(const StoredAxis&) const = default;
};

/// The product of the lengths, as a double so that it cannot overflow.
FAUXSCOPE_LAZY double count_along(const std::vector<StoredAxis>& axes) {
    double count = 1;
    for (const StoredAxis& axis : axes) count *= static_cast<double>(axis.length);
    return count;
}

/// A decoded file: its values exactly, in the order in which it stores them.
struct StoredImage {
    std::string name;              ///< For messages.
    std::vector<StoredAxis> axes;  ///< The last one runs fastest.
    PixelType type = PixelType::uint8;
    /// NumPy's name for the file's own type where `type` had to widen it, such as `bool`.
    std::string widened_from;
    std::vector<char> bytes;  ///< Values of `type`, in this machine's byte order.
    Vec3 spacing_um{};        ///< 0 where it is not known.
    double frame_interval_s = 0;
    bool rgb = false;    ///< The first three samples are red, green and blue.
    bool alpha = false;  ///< The last sample is opacity.
    bool lossy = false;  ///< Compressed in a way that changes values.
    /// The colours that 8-bit values stand for. Empty if a palette is only a way to show them.
    std::vector<std::array<std::uint8_t, 3>> palette;

    FAUXSCOPE_LAZY double size() const { return count_along(axes); }
    /// `T` is the C++ type of `type`.
    template <class T>
    T value(Index index) const {
        T result;
        std::memcpy(&result, bytes.data() + index * Index{sizeof(T)}, sizeof(T));
        return result;
    }
};

/// Throws `FileError` if `image` has no pixels, and `LimitError` if it is too large to hold.
FAUXSCOPE_LAZY void require_readable_size(const StoredImage& image) {
    std::vector<std::string> lengths;
    lengths.reserve(image.axes.size());
    for (const StoredAxis& axis : image.axes) lengths.push_back(concat(axis.length));
    const std::string what = concat(image.name, ", an image of ", join(lengths, "x"), ",");
    for (const StoredAxis& axis : image.axes) {
        if (axis.length < 1) throw FileError(concat(what, " has no pixels."));
        if (axis.length > limits::side)
            throw LimitError(
                concat(what, " is past the limit of ", limits::side, " along one axis. Crop it."));
    }
    require_memory(image.size() * static_cast<double>(bytes_per_pixel(image.type)), what);
}

}  // namespace fauxscope

namespace fauxscope::detail {

/// `cause` is the decoder's own account, or ours.
inline FileError damaged_file(std::string_view name, std::string_view cause) {
    FileError error(concat(name, " is cut off or damaged (", cause, "). Copy or save it again."));
    return error;
}

}  // namespace fauxscope::detail
