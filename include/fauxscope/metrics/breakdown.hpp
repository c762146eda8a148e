#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include <fauxscope/metrics/scores.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// What only a simulator knows of an object, by which scores are broken down.
struct ObjectFacts {
    enum Number { depth, plane, defocus, overlap, size, snr, numbers };
    static constexpr double unknown = undefined_measure;

    std::array<double, numbers> values{unknown, unknown, unknown, unknown, unknown, unknown};
    std::string class_name{};
    double id = unknown;
};

/// A true object, with the false finds that lie nearer to it than to any other.
struct ObjectOutcome {
    ObjectFacts facts;
    double quality = 0;
    Index false_finds = 0, false_positives = 0;
    bool hit = false, covered = false, merged = false;
};

/// The true objects of one class, or of one range of a number.
struct BreakdownBin {
    std::string name{};
    double low = 0, high = 0, sum = 0;  ///< Of the number.
    MatchCounts counts{};
    ChallengeErrors errors{};
    double quality_sum = 0;

    double middle() const { return sum / counts.n_truth(); }
    /// The mean IoU or distance of the hits.
    double quality() const {
        return counts.hits > 0 ? quality_sum / counts.hits : undefined_measure;
    }
    void add(const ObjectOutcome& object) {
        counts += {object.hit, !object.hit, object.false_finds};
        errors += {1, 0, object.merged, !object.covered, object.false_positives};
        if (object.hit) quality_sum += object.quality;
    }
};

struct Breakdown {
    std::string_view key, title;
    std::vector<BreakdownBin> bins;
};

/// A hit counts for a class if the truth and the result both give it that.
struct ClassScore {
    std::string name;
    Index n_truth = 0, n_result = 0;
    double iou_sum = 0;

    double panoptic_quality() const { return 2 * iou_sum / (n_truth + n_result); }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The entry with this name in a list sorted by name; it is added if need be.
template <class Entry>
Entry& entry_named(std::vector<Entry>& entries, const std::string& name) {
    const auto at = std::partition_point(entries.begin(), entries.end(),
                                         [&](const Entry& entry) { return entry.name < name; });
    if (at != entries.end() && at->name == name) return *at;
    if (entries.size() >= 1000)
        throw LimitError(
            "The objects are of over 1000 classes. Check that the classes are not ids.");
    return *entries.insert(at, Entry{name});
}

/// Up to six ranges with about as many objects each. Equal values stay together.
FAUXSCOPE_LAZY std::vector<BreakdownBin> bins_by_number(std::span<const ObjectOutcome> objects,
                                                        int number) {
    std::vector<std::pair<double, Index>> order;
    for (Index i = 0; i < std::ssize(objects); ++i)
        if (const double value = objects[i].facts.values[number]; !std::isnan(value))
            order.emplace_back(value, i);
    std::sort(order.begin(), order.end());
    std::vector<BreakdownBin> bins;
    const Index count = std::ssize(order), most = std::clamp<Index>(count / 10, 2, 6);
    for (Index k = 0, end = 0; k < count; ++k) {
        const auto [value, i] = order[k];
        if (bins.empty() || (k >= end && value > bins.back().high)) {
            end = k + std::max(ceil_div(count - k, most - std::ssize(bins)), count / 20);
            bins.push_back({.low = value});
        }
        bins.back().high = value;
        bins.back().sum += value;
        bins.back().add(objects[i]);
    }
    for (BreakdownBin& bin : bins)
        bin.name = rounded(bin.low) + (bin.high > bin.low ? " to " + rounded(bin.high) : "");
    return bins;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Appends the true objects of a frame. `facts` has an entry for each; the plane comes from the
/// verdict, as does a size that is missing.
FAUXSCOPE_LAZY void add_outcomes(const FrameVerdict& verdict, std::vector<ObjectFacts> facts,
                                 std::vector<ObjectOutcome>& outcomes) {
    const std::size_t first = outcomes.size();
    std::vector<bool> covers(verdict.result.centres.size());
    for (std::size_t i = 0; i < facts.size(); ++i) {
        facts[i].values[ObjectFacts::plane] = verdict.truth.centres[i].z;
        if (double& size = facts[i].values[ObjectFacts::size];
            std::isnan(size) && !verdict.truth.voxels.empty())
            size = verdict.truth.voxels[i];
        const Index cover = verdict.covering.empty() ? -1 : verdict.covering[i];
        outcomes.push_back({std::move(facts[i]), verdict.quality[i], 0, 0,
                            verdict.matching.truth[i] >= 0, cover >= 0,
                            cover >= 0 && covers[cover]});
        if (cover >= 0) covers[cover] = true;
    }
    std::vector<detail::NumberedPoint> centres = detail::numbered_points(verdict.truth.centres);
    const detail::BoxTree<detail::NumberedPoint> tree(centres);
    for (std::size_t j = 0; j < covers.size() && !centres.empty(); ++j) {
        const bool false_find = verdict.matching.result[j] < 0;
        const bool false_positive = verdict.scores.has_det && !covers[j];
        if (!false_find && !false_positive) continue;
        ObjectOutcome& nearest =
            outcomes[first + detail::nearest_point(tree, verdict.result.centres[j]).number];
        nearest.false_finds += false_find;
        nearest.false_positives += false_positive;
    }
}

/// One breakdown for each fact in which the objects differ.
FAUXSCOPE_LAZY std::vector<Breakdown> break_down(std::span<const ObjectOutcome> objects) {
    std::vector<Breakdown> all{
        {"depth", "Depth (µm)", {}}, {"plane", "Plane", {}}, {"defocus", "Defocus (µm)", {}},
        {"overlap", "Overlap", {}},  {"size", "Size", {}},   {"snr", "SNR", {}},
        {"class", "Class", {}}};
    for (int number = 0; number < ObjectFacts::numbers; ++number)
        all[number].bins = detail::bins_by_number(objects, number);
    for (const ObjectOutcome& object : objects)
        if (!object.facts.class_name.empty())
            detail::entry_named(all.back().bins, object.facts.class_name).add(object);
    std::erase_if(all, [](const Breakdown& by) { return by.bins.size() < 2; });
    return all;
}

/// Adds a frame of masks, with facts for each object of each side, to a list sorted by class.
FAUXSCOPE_LAZY void add_class_scores(const FrameVerdict& verdict,
                                     std::span<const ObjectFacts> truth,
                                     std::span<const ObjectFacts> result,
                                     std::vector<ClassScore>& classes) {
    for (const ObjectFacts& found : result)
        if (!found.class_name.empty()) ++detail::entry_named(classes, found.class_name).n_result;
    for (std::size_t i = 0; i < truth.size(); ++i) {
        if (truth[i].class_name.empty()) continue;
        ClassScore& score = detail::entry_named(classes, truth[i].class_name);
        ++score.n_truth;
        if (verdict.quality[i] > 0.5 && result[verdict.matching.truth[i]].class_name == score.name)
            score.iou_sum += verdict.quality[i];
    }
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
