#pragma once

#include <cstdint>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/random_scalar.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Grows a picture as a map from each of its pixels to one of an example's.
template <class = void>
class TextureGrower {
public:
    TextureGrower(View<const float> example, View<const std::uint8_t> usable, Index side)
        : example_(example), usable_(usable), origins_({1, side, side}, Index3::all(-1)) {
        for_each_voxel(usable.box(), [&](const Index3& p) {
            if (usable[p] != 0) pixels_.push_back(p);
        });
        if (pixels_.empty())
            throw InputError("Texture synthesis needs an example, but no pixel of it is usable.");
        // A neighbour that the example lacks counts as one picked at random.
        const Index count = std::ssize(pixels_);
        for (Index i = 0; i < count; ++i)
            unknown_ += distance(pixels_[i], pixels_[(i + count / 2) % count]) / count;
    }

    Volume<float> grow(Rng& rng) {
        const Index side = origins_.shape().x;
        for_each_voxel(origins_.box(), [&](const Index3& p) { origins_[p] = choose(p, rng); });
        Volume<float> picture({example_.shape().z, side, side});
        for_each_voxel(picture.box(), [&](const Index3& p) {
            const Index3& origin = origins_(0, p.y, p.x);
            picture[p] = example_(p.z, origin.y, origin.x);
        });
        return picture;
    }

private:
    struct Neighbour {
        Index3 offset, origin;
        double weight;
    };

    bool has(const Index3& p) const { return usable_.box().contains(p) && usable_[p] != 0; }
    double distance(const Index3& p, const Index3& q) const {
        double sum = 0;
        for (Index c = 0; c < example_.shape().z; ++c) {
            const double difference = example_(c, p.y, p.x) - example_(c, q.y, q.x);
            sum += difference * difference;
        }
        return sum;
    }

    Index3 choose(const Index3& p, Rng& rng) {
        const Index side = origins_.shape().x;
        known_.clear();
        for_each_voxel({{0, -2, -2}, {1, 3, 4}}, [&](const Index3& offset) {
            const Index3& origin =
                origins_(0, (p.y + offset.y + side) % side, (p.x + offset.x + side) % side);
            if (origin.z == 0)
                known_.push_back(
                    {offset, origin, 1.0 / (offset.y * offset.y + offset.x * offset.x)});
        });
        Index3 best = pixels_[rng.below(std::ssize(pixels_))];
        double least = 1e300;
        const auto consider = [&](const Index3& candidate) {
            // Any match within a tenth of the best may win, as in Efros and Leung's method.
            const double bound = least / rng.uniform(1, 1.1);
            double error = 0;
            for (const Neighbour& near : known_) {
                const Index3 there = candidate + near.offset;
                error += near.weight * (has(there) ? distance(there, near.origin) : unknown_);
                if (error >= bound) return;
            }
            least = error;
            best = candidate;
        };
        for (const Neighbour& near : known_)
            if (has(near.origin - near.offset)) consider(near.origin - near.offset);
        for (int i = 0; i < 12; ++i) consider(pixels_[rng.below(std::ssize(pixels_))]);
        return best;
    }

    View<const float> example_;
    View<const std::uint8_t> usable_;
    Volume<Index3> origins_;
    std::vector<Index3> pixels_;
    std::vector<Neighbour> known_;
    double unknown_ = 0;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// A square picture with the texture of `example`, whose planes are channels, that repeats without
/// a seam. Each pixel is copied from where the example best matches its finished neighbours (Efros
/// and Leung 1999). Only the places that continue a neighbour (Ashikhmin 2001) and a few random
/// ones are tried, so the time does not grow with the example. `usable` is one plane that marks the
/// pixels to draw on. `side` is at least 4.
template <class Lazy = void>
Volume<float> synthesize_texture(View<const float> example, View<const std::uint8_t> usable,
                                 Index side, const Stream& stream) {
    if (side < 4 || usable.shape() != example.box().plane(0).shape())
        throw InputError(
            concat("Texture synthesis needs a side of at least 4 and a mask like one plane of ",
                   example.shape(), ", but got ", side, " and ", usable.shape(), "."));
    Rng rng(stream);
    return detail::TextureGrower<Lazy>(example, usable, side).grow(rng);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
