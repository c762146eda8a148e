#pragma once

#include <cstdint>

#include <fauxscope/core/volume.hpp>

namespace fauxscope::test {

/// Seeded shapes and voxels for property tests.
class Draws {
public:
    explicit Draws(std::uint64_t seed) : state_(seed) {}

    Index3 within(const Box& box) {
        const Index3 shape = box.shape();
        return box.begin + Index3{next() % shape.z, next() % shape.y, next() % shape.x};
    }
    /// Values from -1 to 1.
    Volume<float> volume(const Index3& shape) {
        Volume<float> volume(shape);
        for (float& value : volume.values()) value = static_cast<float>(next()) * 0x1p-23f - 1;
        return volume;
    }

private:
    Index next() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<Index>(state_ >> 40);
    }

    std::uint64_t state_;
};

}  // namespace fauxscope::test
