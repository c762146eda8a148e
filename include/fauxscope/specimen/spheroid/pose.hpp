#pragma once

#include <fauxscope/imgproc/smooth_field.hpp>
#include <fauxscope/specimen/spheroid/database.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Where a variant is, and which of the eight flips and swaps of y and x it has.
struct NucleusPose {
    Vec3 centre_um;
    float flip_y = 1, flip_x = 1;
    bool swapped = false;

    /// Between an offset from the centre and the variant's own axes.
    template <class T>
    FAUXSCOPE_INLINE Zyx<T> to_variant(const Zyx<T>& p) const {
        const T y = p.y * flip_y, x = p.x * flip_x;
        return {p.z, swapped ? x : y, swapped ? y : x};
    }
    template <class T>
    FAUXSCOPE_INLINE Zyx<T> to_offset(const Zyx<T>& p) const {
        return {p.z, (swapped ? p.x : p.y) * flip_y, (swapped ? p.y : p.x) * flip_x};
    }
    LinearMap as_map() const {
        const Vec3 y{0, flip_y, 0}, x{0, 0, flip_x};
        return {{{1, 0, 0}, swapped ? x : y, swapped ? y : x}};
    }
    Bounds to_world(const Bounds& bounds) const {
        const Vec3 a = to_offset(bounds.low) + centre_um, b = to_offset(bounds.high) + centre_um;
        return {{a.z, std::min(a.y, b.y), std::min(a.x, b.x)},
                {b.z, std::max(a.y, b.y), std::max(a.x, b.x)}};
    }
};

struct PlacedNucleus {
    Index variant = 0;  ///< Its place in the database.
    NucleusPose pose;
};

/// Any of `variants` variants, in any pose, anywhere in `room`.
FAUXSCOPE_LAZY PlacedNucleus draw_nucleus(const Stream& stream, Index variants,
                                          const Bounds& room) {
    Rng rng(stream);
    const Index variant = rng.below(variants);
    const Vec3 share{rng.uniform(), rng.uniform(), rng.uniform()};
    const std::uint32_t bits = rng.bits();
    return {variant,
            {room.low + (room.high - room.low) * share, (bits & 1) != 0 ? -1.0f : 1.0f,
             (bits & 2) != 0 ? -1.0f : 1.0f, (bits & 4) != 0}};
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
