#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <fauxscope/metrics/challenge.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// A line of the Cell Tracking Challenge's track files. Both frames are included; parent 0 is none.
struct CellTrack {
    Label id = 0;
    Index first = 0, last = 0;
    Label parent = 0;
};

/// What TRA needs of a frame: the ids of `MaskOverlaps`, and its `covering_objects`.
struct CoveredFrame {
    Index frame = 0;
    std::vector<Label> truth, result;
    std::vector<Index> covering;
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// An object has one edge at most that leads to it. `from` is 0 if it has none.
struct IncomingEdge {
    Label from = 0;
    Index frame = 0;
    bool parental = false;
};

/// Tracks that are checked against the masks that they describe.
template <class = void>
class CellForest {
public:
    CellForest(std::vector<CellTrack> tracks, std::string_view name,
               std::span<const CoveredFrame> frames, std::vector<Label> CoveredFrame::* side)
        : tracks_(std::move(tracks)) {
        std::sort(tracks_.begin(), tracks_.end(),
                  [](const CellTrack& a, const CellTrack& b) { return a.id < b.id; });
        const auto refuse = [&](Label id, const std::string& fault) {
            throw InputError(concat("In ", name, ", label ", id, " ", fault, "."));
        };
        std::vector<Index> seen(tracks_.size());
        for (const CoveredFrame& frame : frames)
            for (const Label id : frame.*side) {
                const CellTrack* track = find(id);
                if (!track || frame.frame < track->first || frame.frame > track->last)
                    refuse(id, concat("is not listed for frame ", frame.frame,
                                      ", whose mask has it. Mend its line"));
                ++seen[track - tracks_.data()];
            }
        for (const CellTrack& track : tracks_) {
            if (find(track.id) != &track) refuse(track.id, "has two lines. Keep one");
            if (seen[&track - tracks_.data()] != track.last - track.first + 1)
                refuse(track.id, concat("is listed for frames ", track.first, " to ", track.last,
                                        ", but not all their masks have it. After a gap, go on ",
                                        "with a new label whose parent is the old one"));
            const CellTrack* parent = find(track.parent);
            if (track.parent != 0 && (!parent || parent->last >= track.first))
                refuse(track.id, concat("has the parent ", track.parent, ", which must be a ",
                                        "track that ends before frame ", track.first));
        }
    }

    IncomingEdge edge_to(Label id, Index frame) const {
        const CellTrack& track = *find(id);
        if (frame > track.first) return {id, frame - 1, false};
        if (track.parent == 0) return {};
        return {track.parent, find(track.parent)->last, true};
    }

private:
    const CellTrack* find(Label id) const {
        const auto found = std::partition_point(
            tracks_.begin(), tracks_.end(), [id](const CellTrack& track) { return track.id < id; });
        return found != tracks_.end() && found->id == id ? &*found : nullptr;
    }

    std::vector<CellTrack> tracks_;
};

/// For each found object, the id of the true one that it alone matches, or 0.
FAUXSCOPE_LAZY std::vector<Label> sole_matches(const CoveredFrame& frame) {
    std::vector<Label> sole(frame.result.size());
    std::vector<Index> covered(frame.result.size());
    for (std::size_t i = 0; i < frame.truth.size(); ++i)
        if (const Index j = frame.covering[i]; j >= 0)
            sole[j] = ++covered[j] == 1 ? frame.truth[i] : 0;
    return sole;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The edges and their errors, which TRA adds to each frame's `detection_errors`. `frames` are in
/// rising order. Throws `InputError`, with one of the names, if tracks contradict their masks.
FAUXSCOPE_LAZY ChallengeErrors
linking_errors(std::span<const CoveredFrame> frames, std::vector<CellTrack> true_tracks,
               std::vector<CellTrack> found_tracks, std::string_view truth_name = "the true tracks",
               std::string_view result_name = "the result's tracks") {
    const detail::CellForest<> truth(std::move(true_tracks), truth_name, frames,
                                     &CoveredFrame::truth),
        result(std::move(found_tracks), result_name, frames, &CoveredFrame::result);
    ChallengeErrors errors;
    std::vector<std::vector<Label>> sole;
    for (const CoveredFrame& frame : frames) {
        sole.push_back(detail::sole_matches(frame));
        for (const Label id : frame.truth) errors.edges += truth.edge_to(id, frame.frame).from != 0;
        for (std::size_t j = 0; j < frame.result.size(); ++j) {
            const detail::IncomingEdge found = result.edge_to(frame.result[j], frame.frame);
            if (found.from == 0 || sole.back()[j] == 0) continue;
            const auto before = std::partition_point(
                frames.begin(), frames.end(), [&](auto& f) { return f.frame < found.frame; });
            const std::vector<Label>& ids = before->result;
            const Label start =
                sole[before - frames.begin()]
                    [std::lower_bound(ids.begin(), ids.end(), found.from) - ids.begin()];
            if (start == 0) continue;
            const detail::IncomingEdge real = truth.edge_to(sole.back()[j], frame.frame);
            const bool same = real.from == start && real.frame == found.frame;
            errors.edges_to_delete += !same;
            errors.edges_to_add -= same;
            errors.edges_to_change += same && real.parental != found.parental;
        }
    }
    errors.edges_to_add += errors.edges;
    return errors;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
