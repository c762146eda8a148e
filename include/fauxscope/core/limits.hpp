#pragma once

#include <string_view>

#include <fauxscope/core/error.hpp>
#include <fauxscope/core/geometry.hpp>

/// Jobs past these are refused before they allocate.
namespace fauxscope::limits {

inline constexpr Index side = Index{1} << 17;  ///< Pixels along one axis.
/// Bytes in one array held in memory.
inline constexpr Index array_bytes = Index{1} << (sizeof(void*) < 8 ? 29 : 33);
inline constexpr Index sample_voxels = Index{1} << 36;  ///< In one sample, written by region.
inline constexpr Index objects = 2'000'000;             ///< In one frame.

}  // namespace fauxscope::limits

namespace fauxscope {

/// Throws `LimitError` if `what`, an array of `bytes`, is too large to hold. Sizes are doubles so
/// that their products cannot overflow.
FAUXSCOPE_COLD inline void require_memory(double bytes, std::string_view what) {
    constexpr double gib = 1 << 30;
    if (!(bytes <= limits::array_bytes))
        throw LimitError(concat(what, " needs ", rounded(bytes / gib), " GiB of memory, past the ",
                                "limit of ", limits::array_bytes / gib, " GiB. Make it smaller."));
}

}  // namespace fauxscope
