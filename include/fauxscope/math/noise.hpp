#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numbers>

#include <fauxscope/math/elementary.hpp>
#include <fauxscope/math/random_scalar.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Gradient noise (Perlin 1985, with the quintic fade of Perlin 2002) on the endless lattice of
/// whole numbers, where it is 0. Its mean is 0 and its standard deviation 1; bright and dark
/// patches are each about 0.7 wide. Each `key` gives another pattern.
FAUXSCOPE_INLINE simd::Floats perlin_noise(std::uint32_t key, const simd::Floats& y,
                                           const simd::Floats& x) {
    using simd::Floats, simd::Ints, simd::Words;
    constexpr float far = 0x1p30f;
    constexpr std::uint32_t down = 0x9e3779b1U, across = 0x85ebca77U;
    const Floats py = simd::clamp(y, -far, far), px = simd::clamp(x, -far, far);
    const Floats top = simd::floor(py), left = simd::floor(px), v = py - top, u = px - left;
    const Words row = simd::bits_as<Words>(simd::convert<Ints>(top)) * down + key;
    const Words column = simd::bits_as<Words>(simd::convert<Ints>(left)) * across + (key >> 11U);
    // Two fields of a corner's hash are the components of its gradient.
    const auto ramp = [](const Words& corner, const Floats& dy, const Floats& dx) {
        const Words hash = (corner ^ (corner >> 15U)) * 0x2c1b3c6dU;
        return simd::convert<Floats>(simd::bits_as<Ints>(hash)) * dy +
               simd::convert<Floats>(simd::bits_as<Ints>(hash << 10U)) * dx;
    };
    const auto fade = [](const Floats& t) { return t * t * t * (10.0f + t * (t * 6.0f - 15.0f)); };
    const Floats a = ramp(row ^ column, v, u), b = ramp(row ^ (column + across), v, u - 1.0f);
    const Floats c = ramp((row + down) ^ column, v - 1.0f, u);
    const Floats d = ramp((row + down) ^ (column + across), v - 1.0f, u - 1.0f);
    const Floats s = fade(u), upper = a + (b - a) * s, lower = c + (d - c) * s;
    constexpr float unit_variance = 5.67771f;
    return (upper + (lower - upper) * fade(v)) * (unit_variance * 0x1p-31f);
}

/// A sum of octaves of Perlin noise, as a pure function of position, with mean 0 and standard
/// deviation 1. Each octave is half as wide as the one before, and is turned and shifted at random
/// so that no lattice shows. It is small and cheap to make: one for each object will do.
class FractalNoise {
public:
    static constexpr int most_octaves = 8;

    /// 0 everywhere.
    FractalNoise() = default;
    /// `spacing` is that of the first octave's lattice, in the unit of the positions. Each octave's
    /// amplitude is `persistence` times that of the one before.
    FractalNoise(const Stream& stream, double spacing, int octaves = 1, double persistence = 0.5)
        : count_(std::clamp(octaves, 0, most_octaves)) {
        Rng rng(stream);
        double frequency = 1 / spacing, weight = 1, power = 0;
        for (int i = 0; i < count_; ++i, frequency *= 2, weight *= persistence) {
            const auto turn = math::sincos(rng.uniform(0, 2 * std::numbers::pi));
            octaves_[i] = {rng.bits(),
                           static_cast<float>(turn.cos * frequency),
                           static_cast<float>(turn.sin * frequency),
                           static_cast<float>(rng.uniform()),
                           static_cast<float>(rng.uniform()),
                           static_cast<float>(weight)};
            power += weight * weight;
        }
        for (int i = 0; i < count_; ++i) octaves_[i].weight /= static_cast<float>(std::sqrt(power));
    }

    FAUXSCOPE_INLINE simd::Floats operator()(const simd::Floats& y, const simd::Floats& x) const {
        simd::Floats sum{};
        for (int i = 0; i < count_; ++i) {
            const Octave& o = octaves_[i];
            sum += perlin_noise(o.key, y * o.cos + x * o.sin + o.y, x * o.cos - y * o.sin + o.x) *
                   o.weight;
        }
        return sum;
    }
    /// Without the octaves that samples `step` apart would turn into noise.
    FractalNoise resolved_at(double step) const {
        FractalNoise kept = *this;
        const auto too_fine = [&](const Octave& o) {
            return (o.cos * o.cos + o.sin * o.sin) * step * step > 1;
        };
        while (kept.count_ > 0 && too_fine(octaves_[kept.count_ - 1])) --kept.count_;
        return kept;
    }
    /// The same bits as a lane of a vector of positions.
    float operator()(double y, double x) const {
        return (*this)(simd::splat(static_cast<float>(y)), simd::splat(static_cast<float>(x)))[0];
    }

private:
    struct Octave {
        std::uint32_t key;
        float cos, sin, y, x, weight;
    };

    std::array<Octave, most_octaves> octaves_{};
    int count_ = 0;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
