#pragma once

#include <optional>
#include <vector>

#include <fauxscope/scene/bounds_index.hpp>
#include <fauxscope/specimen/spots/habitat.hpp>
#include <fauxscope/specimen/spots/motion.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

struct Spot {
    Vec3 position_um{}, step_um{};  ///< In the image's frame, and how it got there.
    Course course{};
    double size = 1, brightness = 1, defocus_um = 0;
    double unbleached = 1;  ///< The share of its dye that is left.
    double run_um = 0;      ///< How far it has come, which bounds its tail.
    Label id = 0, cell = 0;
    bool present = false, lit = true;
};

/// All spots at one time.
struct Swarm {
    Index frame = 0;
    std::vector<Spot> spots{};
    Vec3 stage_um{};  ///< The drift so far.
    Label last_id = 0;
};

/// What stays the same through a sequence.
struct SwarmRules {
    SpotsRecipe recipe;
    Habitat habitat;
    Stream stream;
    std::vector<MotionLaw> laws{};
};

/// Takes a swarm to its first frame or its next. Spots move one after another, and a step that
/// would leave the habitat or come too near another spot is not taken, which keeps them evenly
/// spread.
template <class = void>
class SwarmMover {
public:
    SwarmMover(const SwarmRules& rules, Swarm& swarm)
        : rules_(rules),
          params_(rules.recipe.spots),
          dye_(rules.recipe.fluorophores),
          habitat_(rules.habitat),
          world_(habitat_.bounds_um()),
          swarm_(swarm),
          interval_s_(rules.recipe.time.interval_s),
          dies_(chance_within(interval_s_, params_.lifetime_s)),
          bleaches_(chance_within(interval_s_, dye_.bleaching_s)),
          lit_share_(dye_.on_s > 0 ? dye_.on_s / (dye_.on_s + dye_.off_s) : 1),
          forgets_(chance_within(interval_s_, dye_.on_s * (1 - lit_share_))) {
        if (params_.spacing_um == 0) return;
        const Vec3 size = world_.high - world_.low;
        near_ = BoundsIndex(world_, std::max(2 * params_.spacing_um,
                                             std::sqrt(size.y * size.x / (params_.count + 1))));
        for (Index i = 0; i < std::ssize(swarm.spots); ++i) note_position(i);
    }

    /// Scatters spots over the habitat until `count` are in the image, or no more fit. Returns how
    /// many are.
    Index start(Label last_id, const Executor& executor) {
        swarm_.last_id = last_id;
        Index shown = 0;
        for (Index draw = 0, outside = 0, idle = 0; shown < params_.count && idle < most_tries;
             ++draw) {
            if (draw % 4096 == 0) executor.throw_if_cancelled();
            Rng rng(rules_.stream.named("start").at(draw));
            swarm_.spots.emplace_back();
            const Index i = std::ssize(swarm_.spots) - 1;
            ++idle;
            if (!try_birth(i, rng) || (!in_view(swarm_.spots[i]) && ++outside > most_outside())) {
                swarm_.spots.pop_back();
                continue;
            }
            note_position(i);
            swarm_.spots[i].run_um = 1e9;
            if (!in_view(swarm_.spots[i])) continue;
            ++shown;
            idle = 0;
        }
        for (Spot& spot : swarm_.spots) number(spot);
        return shown;
    }

    void advance() {
        const Index frame = ++swarm_.frame, count = std::ssize(swarm_.spots);
        const Vec3 drift_um = drift_step();
        swarm_.stage_um = swarm_.stage_um + drift_um;
        std::vector<float> normals(3 * count), chances(3 * count);
        fill_normal(rules_.stream.named("steps").at(frame), 0, normals);
        fill_uniform(rules_.stream.named("events").at(frame), 0, chances);
        const Stream motion = rules_.stream.named("motion").at(frame);
        const Stream changes = rules_.stream.named("changes").at(frame);
        // All drift first, so that the distances between spots stay true while they move.
        if (drift_um != Vec3{}) drift(drift_um);
        for (Index i = 0; i < count; ++i) {
            Spot& spot = swarm_.spots[i];
            const float *normal = &normals[3 * i], *chance = &chances[3 * i];
            if (chance[0] < dies_) spot.present = false;
            if (spot.present) {
                if (chance[1] < law(spot).leaves()) switch_state(spot, changes.at(i, 0));
                move(i, law(spot).step(spot.course,
                                       {habitat_.flat ? 0 : normal[0], normal[1], normal[2]},
                                       motion.at(i)));
                spot.lit = chance[2] < (spot.lit ? 1 - forgets_ : 0) + forgets_ * lit_share_;
                if (bleaches_ > 0) bleach(spot, changes.at(i, 1));
            }
            if (!spot.present) replace(i, changes.at(i, 2));
            spot.step_um = spot.step_um + drift_um;
            note_position(i);
            number(spot);
        }
    }

private:
    static constexpr Index most_tries = 5000;

    const MotionLaw& law(const Spot& spot) const { return rules_.laws[spot.course.state]; }
    Index most_outside() const { return std::min(8 * params_.count, limits::objects / 2); }
    bool in_view(const Spot& spot) const {
        return in_image(spot.position_um / habitat_.pixels.step_um, rules_.recipe.image.shape);
    }
    /// Where the habitat's origin is in the image.
    Vec3 origin_um() const { return habitat_.drifts ? swarm_.stage_um : Vec3{}; }

    /// A track ends when its spot leaves the image, so that no track has a gap.
    void number(Spot& spot) {
        if (!spot.present || spot.unbleached == 0 || !in_view(spot)) {
            spot.id = 0;
        } else if (spot.id == 0) {
            if (++swarm_.last_id == 0)
                throw LimitError(
                    "This sequence has more than 2^32 tracks. Lower time.frames or spots.count.");
            spot.id = swarm_.last_id;
        }
    }

    void note_position(Index i) {
        if (params_.spacing_um == 0) return;
        near_.add({swarm_.spots[i].position_um, swarm_.spots[i].position_um});
        owners_.push_back(i);
    }

    bool crowded(Index i, const Vec3& at_um) const {
        const double least = params_.spacing_um;
        return least > 0 &&
               near_.any_meeting(Bounds{at_um, at_um}.grown(Vec3::all(least)), [&](Index item) {
                   const Spot& other = swarm_.spots[owners_[item]];
                   return owners_[item] != i && other.present &&
                          length(other.position_um - at_um) < least;
               });
    }

    void enter_state(Spot& spot, Index left, Rng& rng) const {
        spot.course.state = draw_state(rules_.laws, left, rng);
        const auto centre = habitat_.centres_um.find(spot.cell);
        Vec3 outward = spot.position_um - origin_um() -
                       (centre == habitat_.centres_um.end() ? (world_.low + world_.high) * 0.5
                                                            : centre->second);
        outward.z = 0;
        law(spot).enter(spot.course, outward, rng);
    }

    void switch_state(Spot& spot, const Stream& stream) const {
        Rng rng(stream);
        enter_state(spot, spot.course.state, rng);
    }

    bool try_birth(Index i, Rng& rng) {
        const std::optional<Vec3> home_um = birthplace(habitat_, rng);
        if (!home_um || crowded(i, *home_um + origin_um())) return false;
        Spot& spot = swarm_.spots[i];
        spot = {.position_um = *home_um + origin_um(),
                .course = {.heading = direction_of(normal_vector(rng, true))},
                .size = spread_factor(rng, params_.size_spread),
                .brightness = spread_factor(rng, params_.brightness_spread),
                .defocus_um = std::clamp(rng.normal(), -3.0, 3.0) * params_.focus_spread_um,
                .cell = habitat_.cell_at(*home_um),
                .present = true,
                .lit = rng.chance(lit_share_)};
        const Vec3 jolt = normal_vector(rng, habitat_.flat);
        enter_state(spot, -1, rng);
        spot.step_um = jolt * law(spot).step_um() +
                       spot.course.heading * (spot.course.speed_um_per_s * interval_s_);
        return true;
    }

    /// Where there is no room now, it tries again in the next frame.
    void replace(Index i, const Stream& stream) {
        Rng rng(stream);
        for (Index tries = 0; tries < 200; ++tries)
            if (try_birth(i, rng)) return;
    }

    Vec3 drift_step() const {
        const DriftParams& drift = rules_.recipe.drift;
        Rng rng(rules_.stream.named("drift").at(swarm_.frame));
        Vec3 step =
            drift.velocity_um_per_s * interval_s_ +
            normal_vector(rng, false) * std::sqrt(2 * drift.diffusion_um2_per_s * interval_s_);
        if (habitat_.flat) step.z = 0;
        return step;
    }

    /// A spot that the drift carries out of a habitat which stays behind is gone.
    void drift(const Vec3& step_um) {
        const bool walled =
            !habitat_.drifts && (habitat_.density || params_.border == SpotBorder::closed);
        for (Index i = 0; i < std::ssize(swarm_.spots); ++i) {
            Spot& spot = swarm_.spots[i];
            const Vec3 at = spot.position_um = spot.position_um + step_um;
            if (walled &&
                !(habitat_.density ? habitat_.allows(at, spot.cell) : world_.meets({at, at})))
                spot.present = false;
            note_position(i);
        }
    }

    void move(Index i, const Vec3& step_um) {
        Spot& spot = swarm_.spots[i];
        const Vec3 from = spot.position_um - origin_um();
        Vec3 to = from + step_um;
        const bool strays = !habitat_.density && !world_.meets({to, to});
        if (strays) bring_back(spot, to);
        if ((habitat_.density && !habitat_.allows(to, spot.cell)) || crowded(i, to + origin_um())) {
            spot.step_um = {};
            if (law(spot).runs()) spot.course.heading = spot.course.heading * -1;
            if (strays || (habitat_.density && law(spot).leads_outward())) spot.present = false;
            return;
        }
        spot.position_um = to + origin_um();
        spot.step_um = step_um;
        spot.run_um += std::abs(spot.course.speed_um_per_s) * interval_s_;
        if (!habitat_.density) spot.cell = habitat_.cell_at(to);
    }

    /// A closed border is a mirror. At an open one, a fresh spot enters on the opposite side.
    void bring_back(Spot& spot, Vec3& at) const {
        const bool mirror = params_.border == SpotBorder::closed;
        for (int axis = habitat_.flat ? 1 : 0; axis < 3; ++axis) {
            const double size = world_.high[axis] - world_.low[axis];
            const double turns = (at[axis] - world_.low[axis]) / size, whole = std::floor(turns);
            if (whole == 0) continue;
            const bool flips = mirror && std::fmod(whole, 2) != 0;
            at[axis] = world_.low[axis] + size * (flips ? 1 - (turns - whole) : turns - whole);
            if (flips) spot.course.heading[axis] *= -1;
        }
        if (mirror) return;
        spot.id = 0;
        spot.unbleached = 1;
        if (law(spot).leads_outward()) spot.present = false;
    }

    void bleach(Spot& spot, const Stream& stream) const {
        if (dye_.per_spot == 0) {
            spot.unbleached *= 1 - bleaches_;
            return;
        }
        Rng rng(stream);
        double left = 0;
        for (auto k = std::lround(spot.unbleached * dye_.per_spot); k > 0; --k)
            left += rng.chance(bleaches_) ? 0 : 1;
        spot.unbleached = left / dye_.per_spot;
    }

    const SwarmRules& rules_;
    const SpotParams& params_;
    const FluorophoreParams& dye_;
    const Habitat& habitat_;
    Bounds world_;
    Swarm& swarm_;
    double interval_s_, dies_, bleaches_, lit_share_;
    double forgets_;  // The chance that a spot's blinking starts afresh in one interval.
    // Every place that a spot has had in this frame, and whose it was.
    BoundsIndex near_;
    std::vector<Index> owners_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
