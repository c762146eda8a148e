#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <fauxscope/metrics/points.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A point in pixels, in one frame. Tracks have any numbers from 0 on; -1 is none.
struct TrackPoint {
    Vec3 at{};
    Index frame = 0, track = -1;

    bool operator==(const TrackPoint&) const = default;
};

/// The five measures of the ISBI 2012 particle tracking challenge (Chenouard et al. 2014). Add
/// these up to pool sequences.
struct TrackScore {
    PointScore points;  ///< Within paired tracks.
    MatchCounts tracks;
    /// The distance from the truth to no tracks at all, what the pairs take off it, and the
    /// distance of the unpaired result tracks.
    double empty_distance = 0, gain = 0, spurious_distance = 0;

    FAUXSCOPE_LAZY double alpha() const { return tracks.share(gain, empty_distance); }
    FAUXSCOPE_LAZY double beta() const {
        return tracks.share(gain, empty_distance + spurious_distance);
    }
    FAUXSCOPE_LAZY double jsc() const { return points.counts.jaccard(); }
    FAUXSCOPE_LAZY double jsc_tracks() const { return tracks.jaccard(); }
    double rmse() const { return points.counts.hits > 0 ? points.rmse() : 0; }

    TrackScore& operator+=(const TrackScore& other) {
        points += other.points;
        tracks += other.tracks;
        empty_distance += other.empty_distance;
        gain += other.gain;
        spurious_distance += other.spurious_distance;
        return *this;
    }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

struct TrackSpan {
    Index first, last, points;

    Index frames() const { return last - first + 1; }
};

/// Sorts by track and frame, and leaves out the points with no track.
FAUXSCOPE_LAZY std::vector<TrackPoint> in_track_order(std::span<const TrackPoint> all) {
    std::vector<TrackPoint> points;
    for (const TrackPoint& point : all)
        if (point.track >= 0) points.push_back(point);
    std::sort(points.begin(), points.end(), [](const TrackPoint& a, const TrackPoint& b) {
        return a.track != b.track ? a.track < b.track : a.frame < b.frame;
    });
    for (std::size_t i = 1; i < points.size(); ++i)
        if (points[i].track == points[i - 1].track && points[i].frame == points[i - 1].frame)
            throw InputError(concat("A track has two points in frame ", points[i].frame,
                                    ". Give each branch of a track that splits its own number."));
    return points;
}

FAUXSCOPE_LAZY std::vector<TrackPoint> with_gaps_filled(const std::vector<TrackPoint>& points) {
    std::vector<TrackPoint> filled;
    Index allowed = 1'000'000 + 10 * std::ssize(points);
    for (const TrackPoint& next : points) {
        const TrackPoint last = filled.empty() ? TrackPoint{} : filled.back();
        const Index steps = last.track == next.track ? next.frame - last.frame : 1;
        allowed -= steps - 1;
        if (allowed < 0)
            throw LimitError(
                "The true tracks skip over ten frames for each point. Number the "
                "frames in steps of 1.");
        for (Index step = 1; step < steps; ++step)
            filled.push_back({last.at + (next.at - last.at) * (static_cast<double>(step) / steps),
                              last.frame + step, last.track});
        filled.push_back(next);
    }
    return filled;
}

/// Numbers the tracks from 0, and then sorts their points by frame.
FAUXSCOPE_LAZY std::vector<TrackSpan> span_tracks(std::vector<TrackPoint>& points) {
    std::vector<TrackSpan> spans;
    Index track = -1;
    for (TrackPoint& point : points) {
        if (std::exchange(track, point.track) != point.track) spans.push_back({point.frame, 0, 0});
        spans.back().last = point.frame;
        ++spans.back().points;
        point.track = std::ssize(spans) - 1;
    }
    std::sort(points.begin(), points.end(), [](const TrackPoint& a, const TrackPoint& b) {
        return a.frame != b.frame ? a.frame < b.frame : a.track < b.track;
    });
    return spans;
}

/// Calls `visit(true track, result track, step between them)` for each close pair in each frame.
template <class Visit>
void for_each_track_meeting(const std::vector<TrackPoint>& truth,
                            const std::vector<TrackPoint>& result, double gate,
                            const Visit& visit) {
    for (std::size_t i = 0, j = 0; i < truth.size();) {
        const Index frame = truth[i].frame;
        while (j < result.size() && result[j].frame < frame) ++j;
        const std::size_t first_i = i, first_j = j;
        std::vector<Vec3> here, there;
        for (; i < truth.size() && truth[i].frame == frame; ++i) here.push_back(truth[i].at);
        for (; j < result.size() && result[j].frame == frame; ++j) there.push_back(result[j].at);
        for_each_close_pair(here, there, gate, [&](Index a, Index b, double) {
            visit(truth[first_i + a].track, result[first_j + b].track, there[b] - here[a]);
        });
    }
}

/// The frames of `found` that lie outside those of `real`, which it overlaps.
inline Index frames_outside(const TrackSpan& found, const TrackSpan& real) {
    return std::max<Index>(real.first - found.first, 0) +
           std::max<Index>(found.last - real.last, 0);
}

/// One candidate for each two tracks that meet, and are nearer than the true one is to nothing.
FAUXSCOPE_LAZY std::vector<MatchCandidate> track_candidates(std::vector<MatchCandidate> meetings,
                                                            const std::vector<TrackSpan>& real,
                                                            const std::vector<TrackSpan>& found,
                                                            double gate) {
    std::sort(meetings.begin(), meetings.end(), [](const auto& a, const auto& b) {
        return a.truth != b.truth     ? a.truth < b.truth
               : a.result != b.result ? a.result < b.result
                                      : a.gain < b.gain;
    });
    std::vector<MatchCandidate> pairs;
    for (const auto& [i, j, gain] : meetings) {
        if (pairs.empty() || pairs.back().truth != i || pairs.back().result != j)
            pairs.push_back({i, j, -gate * frames_outside(found[j], real[i])});
        pairs.back().gain += gain;
    }
    std::erase_if(pairs, [](const MatchCandidate& pair) { return pair.gain <= 0; });
    return pairs;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Points may come in any order. Gaps in true tracks are interpolated. Throws `InputError` if a
/// track has two points in a frame.
FAUXSCOPE_LAZY TrackScore score_tracks(std::span<const TrackPoint> true_points,
                                       std::span<const TrackPoint> found_points,
                                       double gate = default_match_radius) {
    std::vector<TrackPoint> truth = detail::with_gaps_filled(detail::in_track_order(true_points));
    std::vector<TrackPoint> result = detail::in_track_order(found_points);
    const auto real = detail::span_tracks(truth), found = detail::span_tracks(result);
    std::vector<MatchCandidate> meetings;
    detail::for_each_track_meeting(truth, result, gate, [&](Index i, Index j, const Vec3& step) {
        meetings.push_back({i, j, gate - length(step)});
    });
    const auto pairs = detail::track_candidates(std::move(meetings), real, found, gate);
    const Matching matching = richest_matching(std::ssize(real), std::ssize(found), pairs);

    TrackScore score{{}, matching.counts(), gate * std::ssize(truth)};
    for (const MatchCandidate& pair : pairs)
        if (matching.truth[pair.truth] == pair.result) score.gain += pair.gain;
    detail::for_each_track_meeting(truth, result, gate, [&](Index i, Index j, const Vec3& step) {
        if (matching.truth[i] == j) score.points += {{1}, length(step), dot(step, step), step};
    });
    MatchCounts& counts = score.points.counts;
    counts.misses = std::ssize(truth) - counts.hits;
    counts.false_finds = -counts.hits;
    // A frame of a result track counts unless it is a gap within the span of its partner.
    for (Index j = 0; j < std::ssize(found); ++j) {
        const Index i = matching.result[j];
        counts.false_finds += i < 0 ? found[j].frames() : detail::frames_outside(found[j], real[i]);
        if (i < 0) score.spurious_distance += gate * found[j].frames();
    }
    for (const TrackPoint& point : result)
        if (const Index i = matching.result[point.track]; i >= 0)
            counts.false_finds += point.frame >= real[i].first && point.frame <= real[i].last;
    return score;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
