#pragma once

#include <bit>
#include <cstdint>

#include <fauxscope/core/config.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// O'Neill's (2014) generator PCG-XSH-RR, with 64 bits of state: `pcg32` in her library.
class Pcg32 {
public:
    constexpr Pcg32(std::uint64_t seed, std::uint64_t sequence)
        : increment_(sequence << 1 | 1), state_((seed + increment_) * multiplier + increment_) {}

    /// The next 32 random bits.
    constexpr std::uint32_t bits() {
        const std::uint64_t old = state_;
        state_ = old * multiplier + increment_;
        return std::rotr(static_cast<std::uint32_t>((old ^ old >> 18) >> 27),
                         static_cast<int>(old >> 59));
    }

    /// Skips `count` calls of `bits`, or goes back if it is negative, in logarithmic time.
    constexpr void advance(std::int64_t count) {
        std::uint64_t factor = multiplier, offset = increment_;
        for (auto left = static_cast<std::uint64_t>(count); left != 0; left >>= 1) {
            if ((left & 1) != 0) state_ = state_ * factor + offset;
            offset *= factor + 1;
            factor *= factor;
        }
    }

private:
    static constexpr std::uint64_t multiplier = 6364136223846793005;

    std::uint64_t increment_, state_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
