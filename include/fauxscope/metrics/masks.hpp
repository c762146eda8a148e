#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <fauxscope/metrics/challenge.hpp>
#include <fauxscope/metrics/hausdorff.hpp>
#include <fauxscope/metrics/overlaps.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// Sums over the objects of one side, each weighted by its voxels, of the Dice index and the
/// Hausdorff distance to its partner.
struct WeightedObjectSums {
    double voxels = 0, dice = 0;
    double hausdorff = 0, hausdorff_voxels = 0;  ///< Of images where neither side is empty.

    WeightedObjectSums& operator+=(const WeightedObjectSums& other) {
        voxels += other.voxels;
        dice += other.dice;
        hausdorff += other.hausdorff;
        hausdorff_voxels += other.hausdorff_voxels;
        return *this;
    }
};

/// Add these up to pool frames or images. docs/measures.md defines each measure.
struct MaskScore {
    static constexpr int levels = 18, half = 8;
    /// The IoU threshold of a level: 0.1, 0.15 and so on to 0.95. That of `half` is 0.5.
    static constexpr double threshold(int level) { return (level + 2) / 20.0; }

    std::array<MatchCounts, levels> at{};
    double iou_sum = 0;  ///< Of the hits at 0.5.
    double panoptic_iou_sum = 0, seg_sum = 0, shared_voxels = 0;
    WeightedObjectSums truth, result;
    ChallengeErrors errors;

    /// At an IoU of 0.5.
    const MatchCounts& counts() const { return at[half]; }
    double f1() const { return counts().f1(); }
    /// Cellpose's average precision, averaged over the thresholds from 0.5 to 0.95.
    FAUXSCOPE_LAZY double mean_average_precision() const {
        double sum = 0;
        for (int level = half; level < levels; ++level) sum += at[level].jaccard();
        return sum / (levels - half);
    }
    FAUXSCOPE_LAZY double panoptic_quality() const {
        return counts().share(2 * panoptic_iou_sum, counts().n_truth() + counts().n_result());
    }
    FAUXSCOPE_LAZY double combined_jaccard() const {
        return counts().share(iou_sum, counts().n_truth() + counts().false_finds);
    }
    FAUXSCOPE_LAZY double dice() const {
        return counts().share(2 * shared_voxels, truth.voxels + result.voxels);
    }
    FAUXSCOPE_LAZY double object_dice() const {
        return (counts().share(truth.dice, truth.voxels) +
                counts().share(result.dice, result.voxels)) /
               2;
    }
    /// In voxels; NaN if a side is empty.
    double object_hausdorff() const {
        if (truth.hausdorff_voxels == 0) return undefined_measure;
        return (truth.hausdorff / truth.hausdorff_voxels +
                result.hausdorff / result.hausdorff_voxels) /
               2;
    }
    /// NaN if the truth is empty, as is `det`.
    double seg() const {
        return errors.vertices > 0 ? seg_sum / errors.vertices : undefined_measure;
    }
    double det() const { return errors.det(); }

    MaskScore& operator+=(const MaskScore& other) {
        for (int level = 0; level < levels; ++level) at[level] += other.at[level];
        iou_sum += other.iou_sum;
        panoptic_iou_sum += other.panoptic_iou_sum;
        seg_sum += other.seg_sum;
        shared_voxels += other.shared_voxels;
        truth += other.truth;
        result += other.result;
        errors += other.errors;
        return *this;
    }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The object measures of the GlaS contest (Sirinukunwattana et al. 2017), where an object's
/// partner is that which overlaps it most.
FAUXSCOPE_LAZY void add_weighted_objects(const MaskOverlaps& overlaps, MaskScore& score) {
    const LabelObjects* const objects[] = {&overlaps.truth, &overlaps.result};
    const HausdorffShapes<> shapes[] = {HausdorffShapes<>(overlaps.truth),
                                        HausdorffShapes<>(overlaps.result)};
    std::vector<double> known(overlaps.pairs.size(), -1);
    for (const int side : {0, 1}) {
        WeightedObjectSums& sums = side == 0 ? score.truth : score.result;
        std::vector<Index> best(objects[side]->ids.size(), -1);
        for (Index k = 0; k < std::ssize(overlaps.pairs); ++k) {
            const SharedVoxels& pair = overlaps.pairs[k];
            Index& own = best[side == 0 ? pair.truth : pair.result];
            if (own < 0 || pair.voxels > overlaps.pairs[own].voxels) own = k;
        }
        for (Index i = 0; i < objects[side]->size(); ++i) {
            const auto weight = static_cast<double>(objects[side]->voxels[i]);
            sums.voxels += weight;
            if (objects[1 - side]->size() == 0) continue;
            sums.hausdorff_voxels += weight;
            if (best[i] < 0) {
                sums.hausdorff += weight * std::sqrt(shapes[side].to_nearest(i, shapes[1 - side]));
                continue;
            }
            const SharedVoxels& pair = overlaps.pairs[best[i]];
            double& squared = known[best[i]];
            if (squared < 0) squared = shapes[0].between(pair.truth, shapes[1], pair.result);
            sums.hausdorff += weight * std::sqrt(squared);
            sums.dice += weight * (2.0 * pair.voxels / (overlaps.union_voxels(pair) + pair.voxels));
        }
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY MaskScore score_masks(const MaskOverlaps& overlaps) {
    MaskScore score;
    Matching matching;
    for (int level = 0; level <= MaskScore::half; ++level) {
        matching = match_masks(overlaps, MaskScore::threshold(level));
        score.at[level] = matching.counts();
    }
    const std::vector<Index> covering = covering_objects(overlaps);
    for (const SharedVoxels& pair : overlaps.pairs) {
        const double iou = overlaps.iou(pair);
        score.shared_voxels += pair.voxels;
        if (matching.truth[pair.truth] == pair.result) score.iou_sum += iou;
        if (covering[pair.truth] == pair.result) score.seg_sum += iou;
        // Above 0.5 an object has one candidate at most, so there is nothing to assign.
        if (iou <= 0.5) continue;
        score.panoptic_iou_sum += iou;
        for (int level = MaskScore::half + 1; level < MaskScore::levels; ++level)
            score.at[level].hits += iou >= MaskScore::threshold(level) ? 1 : 0;
    }
    for (MatchCounts& counts : score.at) {
        counts.misses = overlaps.truth.size() - counts.hits;
        counts.false_finds = overlaps.result.size() - counts.hits;
    }
    score.errors = detection_errors(covering, overlaps.result.size());
    detail::add_weighted_objects(overlaps, score);
    return score;
}

/// Every measure of two label images of one shape, in 2D or 3D. Ids are any numbers but 0.
FAUXSCOPE_LAZY MaskScore score_masks(View<const Label> truth, View<const Label> result) {
    return score_masks(mask_overlaps(truth, result));
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
