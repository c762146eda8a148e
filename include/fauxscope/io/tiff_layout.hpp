#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fauxscope/core/image.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline constexpr Index classic_tiff_bytes = 0xffffffff;

/// The last convergent of `value` whose terms fit 32 bits, as numerator and denominator.
FAUXSCOPE_LAZY FAUXSCOPE_COLD std::array<Index, 2> tiff_rational(double value) {
    std::array<Index, 2> before{0, 1}, best{1, 0};
    for (double rest = std::clamp(value, 1e-9, 1e9);;) {
        const double whole = std::floor(rest);
        if (whole * std::max(best[0], best[1]) + std::max(before[0], before[1]) >= 0x1p31)
            return best;
        const auto term = static_cast<Index>(whole);
        const std::array<Index, 2> next{term * best[0] + before[0], term * best[1] + before[1]};
        before = best;
        best = next;
        if (rest == whole) return best;
        rest = 1 / (rest - whole);
    }
}

FAUXSCOPE_COLD inline std::string little_endian(Index value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>((value >> (8 * i)) & 0xff);
    return text;
}

/// Where everything lies in an ImageJ hyperstack: the header and the first directory, then all
/// planes back to back in TZC order, then the other directories. ImageJ reads only the first
/// directory, so a stack past 4 GiB goes without the others, as when ImageJ saves it. Only a single
/// plane past 4 GiB needs BigTIFF.
class TiffLayout {
public:
    FAUXSCOPE_LAZY FAUXSCOPE_COLD explicit TiffLayout(const ImageInfo& info)
        : info_(info),
          samples_(info.rgb && info.channels == 3 && info.type == PixelType::uint8 ? 3 : 1),
          word_(plane_bytes() > classic_tiff_bytes - 4096 ? 8 : 4) {
        data_offset_ = round_up(2 * word_ + static_cast<Index>(directory(0, 0, 0).size()), 16);
        directory_bytes_ = static_cast<Index>(directory(1, 0, 0).size());
        const Index end = tail_offset() + (planes() - 1) * directory_bytes_;
        directories_ = word_ == 4 && end > classic_tiff_bytes ? 1 : planes();
    }

    /// The channels that are interleaved in each plane.
    Index samples() const { return samples_; }
    Index planes() const { return info_.frames * info_.shape.z * info_.channels / samples_; }
    Index plane(Index frame, Index z, Index channel) const {
        return ((frame * info_.shape.z + z) * info_.channels + channel) / samples_;
    }
    Index pixel_bytes() const { return samples_ * bytes_per_pixel(info_.type); }
    Index row_bytes() const { return info_.shape.x * pixel_bytes(); }
    Index plane_bytes() const { return info_.shape.y * row_bytes(); }
    Index plane_offset(Index plane) const { return data_offset_ + plane * plane_bytes(); }
    Index tail_offset() const { return round_up(plane_offset(planes()), 2); }

    /// What comes before the planes.
    FAUXSCOPE_LAZY FAUXSCOPE_COLD std::string head() const {
        const std::string magic = word_ == 4 ? little_endian(42, 2) : little_endian(0x8002b, 6);
        return concat("II", magic, little_endian(2 * word_, word_),
                      directory(0, 2 * word_, directory_offset(1)));
    }
    /// What comes at `tail_offset()`.
    FAUXSCOPE_LAZY FAUXSCOPE_COLD std::string tail() const {
        std::string bytes;
        for (Index plane = 1; plane < directories_; ++plane)
            bytes += directory(plane, directory_offset(plane), directory_offset(plane + 1));
        return bytes;
    }

private:
    enum class Kind { ascii = 2, uint16 = 3, uint32 = 4, rational = 5, uint64 = 16 };
    struct Entry {
        int tag;
        Kind kind;
        Index count;
        std::string value;
    };

    bool calibrated() const { return info_.spacing_um.x > 0 && info_.spacing_um.y > 0; }
    Index directory_offset(Index plane) const {
        return plane < directories_ ? tail_offset() + (plane - 1) * directory_bytes_ : 0;
    }

    FAUXSCOPE_COLD std::string description() const {
        const Index channels = info_.channels / samples_;
        std::string text = concat("ImageJ=1.11a\nimages=", planes(), "\n");
        if (channels > 1) text += concat("channels=", channels, "\n");
        if (info_.shape.z > 1) text += concat("slices=", info_.shape.z, "\n");
        if (info_.frames > 1) text += concat("frames=", info_.frames, "\n");
        if (planes() > 1) text += "hyperstack=true\n";
        if (channels > 1) text += "mode=composite\n";
        if (calibrated()) {
            text += "unit=um\n";
            if (info_.spacing_um.z > 0)
                text += concat("spacing=", info_.spacing_um.z, "\n");
            else if (info_.shape.z > 1)
                text += "zunit=pixel\n";
        }
        if (info_.frame_interval_s > 0) text += concat("finterval=", info_.frame_interval_s, "\n");
        return text + '\0';
    }

    FAUXSCOPE_LAZY FAUXSCOPE_COLD std::vector<Entry> entries(Index plane) const {
        std::vector<Entry> list;
        const auto add_shorts = [&](int tag, Index value, Index count = 1) {
            list.push_back({tag, Kind::uint16, count, {}});
            for (Index i = 0; i < count; ++i) list.back().value += little_endian(value, 2);
        };
        const auto add_word = [&](int tag, Index value) {
            const Kind kind = word_ == 4 ? Kind::uint32 : Kind::uint64;
            list.push_back({tag, kind, 1, little_endian(value, word_)});
        };
        const auto add_resolution = [&](int tag, double spacing_um) {
            const auto [pixels, per_um] = tiff_rational(calibrated() ? 1 / spacing_um : 1);
            list.push_back({tag, Kind::rational, 1, little_endian(pixels | (per_um << 32), 8)});
        };
        add_word(256, info_.shape.x);
        add_word(257, info_.shape.y);
        add_shorts(258, 8 * bytes_per_pixel(info_.type), samples_);
        add_shorts(259, 1);                      // No compression.
        add_shorts(262, samples_ == 3 ? 2 : 1);  // RGB, or 0 is black.
        if (plane == 0) {
            const std::string text = description();
            list.push_back({270, Kind::ascii, static_cast<Index>(text.size()), text});
        }
        add_word(273, plane_offset(plane));
        add_shorts(277, samples_);
        add_word(278, info_.shape.y);
        add_word(279, plane_bytes());
        add_resolution(282, info_.spacing_um.x);
        add_resolution(283, info_.spacing_um.y);
        add_shorts(296, 1);  // The description gives the unit.
        const int format = with_pixel_type(info_.type, []<class T>(T) {
            return std::is_floating_point_v<T> ? 3 : std::is_signed_v<T> ? 2 : 1;
        });
        add_shorts(339, format, samples_);
        return list;
    }

    /// The directory of `plane` when it lies at `offset`, followed by its longer values.
    FAUXSCOPE_LAZY FAUXSCOPE_COLD std::string directory(Index plane, Index offset,
                                                        Index next) const {
        const std::vector<Entry> list = entries(plane);
        const auto count = static_cast<Index>(list.size());
        std::string table = little_endian(count, word_ == 4 ? 2 : 8), values;
        const Index values_offset =
            offset + static_cast<Index>(table.size()) + count * (4 + 2 * word_) + word_;
        for (const Entry& entry : list) {
            table += little_endian(entry.tag | (static_cast<int>(entry.kind) << 16), 4);
            table += little_endian(entry.count, word_);
            if (std::ssize(entry.value) <= word_) {
                table.append(entry.value).append(word_ - entry.value.size(), '\0');
            } else {
                table += little_endian(values_offset + std::ssize(values), word_);
                values.append(entry.value).append(entry.value.size() % 2, '\0');
            }
        }
        return concat(table, little_endian(next, word_), values);
    }

    ImageInfo info_;
    Index samples_;
    int word_;  ///< Bytes in an offset.
    Index data_offset_ = 0, directory_bytes_ = 0, directories_ = 1;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
