#pragma once

#include <cstdint>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/random_scalar.hpp>
#include <fauxscope/math/statistics.hpp>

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
        // The second pass sees whole neighbourhoods, and mends the first one's worst joins.
        for (int pass = 0; pass < 2; ++pass)
            for_each_voxel(origins_.box(), [&](const Index3& p) { origins_[p] = choose(p, rng); });
        Volume<float> picture({example_.shape().z, side, side});
        // Each neighbour says what a pixel should be. They differ only at a join, which this
        // softens.
        for_each_voxel(picture.box(), [&](const Index3& p) {
            float sum = 0, weights = 0;
            for_each_voxel({{0, -1, -1}, {1, 2, 2}}, [&](const Index3& offset) {
                const Index3 source = origin_at(p + offset) - offset;
                if (!has(source)) return;
                const auto weight =
                    static_cast<float>((2 - std::abs(offset.y)) * (2 - std::abs(offset.x)));
                sum += weight * example_(p.z, source.y, source.x);
                weights += weight;
            });
            picture[p] = sum / weights;
        });
        for (Index c = 0; c < picture.shape().z; ++c) match_moments(picture.view().plane(c), c);
        return picture;
    }

private:
    struct Neighbour {
        Index3 offset, origin;
        double weight;
    };

    /// Smooth places match best and joins are softened, so a grown texture lacks some contrast.
    void match_moments(View<float> plane, Index channel) const {
        std::vector<float> wanted;
        wanted.reserve(pixels_.size());
        for (const Index3& p : pixels_) wanted.push_back(example_(channel, p.y, p.x));
        const std::span<float> values(plane.data(), plane.size());
        const double from = mean(values), to = mean(wanted),
                     gain = std::min(2.0, std::sqrt(variance(wanted) / (variance(values) + 1e-30)));
        for (float& value : values) value = static_cast<float>(to + (value - from) * gain);
    }

    const Index3& origin_at(const Index3& p) const {
        const Index side = origins_.shape().x;
        return origins_(0, (p.y + side) % side, (p.x + side) % side);
    }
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
        known_.clear();
        for_each_voxel({{0, -3, -3}, {1, 4, 4}}, [&](const Index3& offset) {
            const Index3& origin = origin_at(p + offset);
            const Index square = offset.y * offset.y + offset.x * offset.x;
            if (origin.z == 0 && square > 0 && square <= 10)
                known_.push_back({offset, origin, 1.0 / (2 + square)});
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
        tried_.clear();
        for (const Neighbour& near : known_) {
            const Index3 next = near.origin - near.offset;
            if (!has(next) || std::find(tried_.begin(), tried_.end(), next) != tried_.end())
                continue;
            tried_.push_back(next);
            consider(next);
        }
        // A jump to a new place is worth its join only where little is left to continue.
        for (int i = 0; i < (tried_.empty() ? 40 : 2); ++i)
            consider(pixels_[rng.below(std::ssize(pixels_))]);
        return best;
    }

    View<const float> example_;
    View<const std::uint8_t> usable_;
    Volume<Index3> origins_;
    std::vector<Index3> pixels_, tried_;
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
