#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <span>

#include <fauxscope/math/poisson_law.hpp>
#include <fauxscope/math/random_blocks.hpp>

FAUXSCOPE_EXACT_BEGIN
// A Poisson draw is the exact quantile of one random word. Two quick methods in floats settle
// nearly every lane. Each knows a bound on its own error and marks a lane that is too close to
// call, by setting the sign of its count; those few are worked out in doubles. So the choice of
// method, which depends on the neighbours, cannot change a result.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Means below this are searched, and the others expanded.
inline constexpr float poisson_search_limit = 8;

FAUXSCOPE_INLINE simd::Floats marked_in_doubt(const simd::Mask& doubt, const simd::Floats& count) {
    const auto sign = simd::bits_as<simd::Words>(doubt) & 0x80000000U;
    return simd::bits_as<simd::Floats>(simd::bits_as<simd::Words>(count) | sign);
}

/// The Cornish-Fisher expansion of the quantile about the normal one (Giles 2016, Algorithm 955).
FAUXSCOPE_INLINE simd::Floats expand_poisson(const simd::Floats& mean, const simd::Floats& z) {
    using simd::Floats;
    const Floats sd = simd::sqrt(mean), inverse = 1.0f / sd, z2 = z * z;
    // The whole part is kept aside, so that large means lose no digits.
    const Floats whole = (mean + 0x1p23f) - 0x1p23f;
    const Floats second = z2 * (1.0f / 6) - 1.0f / 6;  // Less ½, so that rounding is the floor.
    const Floats third = z * (z2 * (-1.0f / 72) - 1.0f / 36);
    const Floats fourth = z2 * (z2 * (1.0f / 270) + 7.0f / 810) - 8.0f / 405;
    const Floats offset =
        (sd * z + (second + (mean - whole))) + inverse * (third + inverse * fourth);
    // Measured against the incomplete gamma function, the terms left out stay below 0.82 of the
    // cube. The other part covers rounding and the error of `z`.
    const Floats spread = z2 * 0.12f + 0.2f, ratio = spread * inverse;
    const Floats error = ratio * ratio * ratio + spread * (sd * 3e-6f);
    const Floats steps = simd::round(offset);
    return marked_in_doubt(simd::abs(offset - steps) > 0.5f - error, whole + steps);
}

/// Takes the chances of 0, 1, 2 and so on from the level until it is used up. `spare_` counts the
/// steps from then on.
class PoissonSearch {
public:
    /// How many counts to try, so that about one draw in a thousand at most lies beyond them.
    static int steps_for(float mean) {
        return static_cast<int>(mean + 3.4f * std::sqrt(mean) + 2.2f);
    }

    /// `scale` exp(-mean), to within 1.2e-5 of itself.
    static FAUXSCOPE_INLINE simd::Floats chance_of_zero(const simd::Floats& mean) {
        static constexpr std::array sixteenth_root = {128 * 0.999999484f, 128 * -0.0624970188f,
                                                      128 * 0.00195027422f, 128 * -3.97103966e-05f,
                                                      128 * 4.93603398e-07f};
        simd::Floats chance = elementary::polynomial(mean, sixteenth_root);
        chance *= chance;
        chance *= chance;
        chance *= chance;
        return chance * chance;
    }

    /// Has tried the count 0.
    FAUXSCOPE_INLINE PoissonSearch(const simd::Floats& mean, const simd::Floats& zero_chance,
                                   const simd::Words& words)
        : mean_(simd::select(mean > faint, mean, simd::Floats{})),
          chance_(zero_chance),
          left_((simd::convert<simd::Floats>(simd::bits_as<simd::Ints>(words >> 8U)) *
                     (0x1p-24f * scale) +
                 error) -
                zero_chance),
          closest_(simd::bits_as<simd::Words>(left_)),
          spare_(closest_ >> 31U) {}

    FAUXSCOPE_INLINE void try_count(int count) {
        static constexpr auto reciprocals =
            elementary::series<simd::Floats, 20>([](int i) { return 1.0 / (i + 1); });
        chance_ *= mean_ * reciprocals[count - 1];
        left_ -= chance_;
        // As unsigned numbers negative floats are the largest, so this keeps the least positive.
        closest_ = simd::min(closest_, simd::bits_as<simd::Words>(left_));
        spare_ += simd::bits_as<simd::Words>(left_) >> 31U;
    }

    FAUXSCOPE_INLINE simd::Floats counts(int steps) const {
        const auto spare = simd::bits_as<simd::Ints>(spare_);
        const simd::Mask close = simd::abs(simd::bits_as<simd::Floats>(closest_)) < 2 * error;
        return marked_in_doubt(close | (spare == 0), simd::convert<simd::Floats>(steps - spare));
    }

private:
    // Subnormal numbers are slow on many processors. None arise, as the chances are scaled up and
    // a faint mean tries only the count 0.
    static constexpr float scale = 0x1p112f, faint = 8e-4f;
    static constexpr float error = 1.6e-5f * scale;

    simd::Floats mean_, chance_, left_;
    simd::Words closest_, spare_;
};

/// One vector on its way through the methods.
struct PoissonLanes {
    simd::Floats mean, count, scratch;
    simd::Words word;
};
using PoissonList = std::span<PoissonLanes* const>;

FAUXSCOPE_INLINE void expand_poisson_list(PoissonList list) {
    for (PoissonLanes* v : list) v->scratch = tail_depth(signed_tails(v->word));
    for (PoissonLanes* v : list) v->scratch = normal_quantile(signed_tails(v->word), v->scratch);
    for (PoissonLanes* v : list)
        v->count = expand_poisson(simd::clamp(v->mean, poisson_search_limit, largest_poisson_mean),
                                  v->scratch);
}

/// Leaves the lanes with larger means as they are.
FAUXSCOPE_INLINE void search_poisson_list(PoissonList list) {
    const auto if_small = [](const PoissonLanes* v, const simd::Floats& a, const simd::Floats& b) {
        return simd::select(v->mean < poisson_search_limit, a, b);
    };
    simd::Floats most{};
    for (PoissonLanes* v : list) {
        const simd::Floats mean = if_small(v, v->mean, simd::Floats{});
        most = simd::max(most, mean);
        v->scratch = PoissonSearch::chance_of_zero(mean);
    }
    const int steps = PoissonSearch::steps_for(simd::largest(most));
    // Two at once, as each step waits on the one before.
    for (std::size_t i = 0; i < list.size(); i += 2) {
        PoissonLanes *const a = list[i], *const b = list[std::min(i + 1, list.size() - 1)];
        PoissonSearch first(if_small(a, a->mean, simd::Floats{}), a->scratch, a->word);
        PoissonSearch second(if_small(b, b->mean, simd::Floats{}), b->scratch, b->word);
        for (int count = 1; count < steps; ++count) {
            first.try_count(count);
            second.try_count(count);
        }
        a->count = if_small(a, first.counts(steps), a->count);
        b->count = if_small(b, second.counts(steps), b->count);
    }
}

/// Replaces the counts of the lanes in `doubts` with exact ones.
inline void settle_poisson(PoissonLanes& v, unsigned doubts) {
    for (; doubts != 0; doubts &= doubts - 1) {
        const int lane = std::countr_zero(doubts);
        const double mean = v.mean[lane], guess = std::abs(v.count[lane]);
        const double level = (v.word[lane] + 0.5) * 0x1p-32;
        // Beyond 2^24 a float cannot tell one count from the next.
        v.count[lane] =
            static_cast<float>(mean > 0x1p24 ? guess : poisson_quantile(level, mean, guess));
    }
}

/// The Poisson quantiles of a block's words. A vector goes through each method that any of its
/// lanes needs.
template <class Block>
void draw_poisson(const Block block, const float* means, float* out) {
    DrawBlock::Buffer<PoissonLanes> vectors;
    DrawBlock::Buffer<PoissonLanes*> searched, expanded;
    std::size_t searches = 0, expansions = 0;
    for (int v = 0; v < block.vectors(); ++v) {
        const simd::Floats mean = simd::max(block.load(means, v), simd::Floats{});
        vectors[v].mean = vectors[v].count = mean;
        vectors[v].word = block.words(v);
        searched[searches] = expanded[expansions] = &vectors[v];
        searches += simd::any(mean < poisson_search_limit) ? 1 : 0;
        expansions += simd::any(mean >= poisson_search_limit) ? 1 : 0;
    }
    if (expansions > 0) expand_poisson_list({expanded, expansions});
    if (searches > 0) search_poisson_list({searched, searches});
    for (int v = 0; v < block.vectors(); ++v) {
        const unsigned doubts = simd::lane_bits(simd::bits_as<simd::Ints>(vectors[v].count) < 0);
        if (doubts != 0) [[unlikely]]
            settle_poisson(vectors[v], doubts);
        block.store(out, v, vectors[v].count);
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
