#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <fauxscope/core/image.hpp>
#include <fauxscope/imgproc/rows.hpp>
#include <fauxscope/metrics/matching.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// The voxels of one row from `first` to `last`, both included.
struct LabelRun {
    std::int32_t z, y, first, last;

    Bounds bounds() const {
        return {Zyx<std::int32_t>{z, y, first}.as<double>(),
                Zyx<std::int32_t>{z, y, last}.as<double>()};
    }
};

/// The objects of a label image, by rising id.
struct LabelObjects {
    std::vector<Label> ids;
    std::vector<Index> voxels;
    std::vector<LabelRun> runs;  ///< Those of object `i` start at `first_run[i]`.
    std::vector<Index> first_run;

    Index size() const { return std::ssize(ids); }
    /// The place of `id` in these lists, or -1.
    Index place_of(Label id) const {
        const auto found = std::lower_bound(ids.begin(), ids.end(), id);
        return found != ids.end() && *found == id ? found - ids.begin() : -1;
    }
};

/// The voxels that two objects, given by their places, have in common.
struct SharedVoxels {
    Index truth, result, voxels;
};

/// All that the measures of masks need to know of two label images.
struct MaskOverlaps {
    LabelObjects truth, result;
    std::vector<SharedVoxels> pairs;  ///< By true object, then by found object.

    Index union_voxels(const SharedVoxels& pair) const {
        return truth.voxels[pair.truth] + result.voxels[pair.result] - pair.voxels;
    }
    double iou(const SharedVoxels& pair) const {
        return static_cast<double>(pair.voxels) / static_cast<double>(union_voxels(pair));
    }
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A stable sort by the upper 32 bits, in linear time whatever the ids are.
FAUXSCOPE_LAZY void sort_by_upper_half(std::vector<std::uint64_t>& keys) {
    constexpr int bits = 11;
    constexpr std::uint64_t digit = (1U << bits) - 1;
    std::uint64_t used = 0;
    for (const std::uint64_t key : keys) used |= key;
    std::vector<std::uint64_t> sorted(keys.size());
    for (int shift = 32; shift < 64 && (used >> shift) != 0; shift += bits) {
        std::vector<Index> starts(digit + 2);
        for (const std::uint64_t key : keys) ++starts[((key >> shift) & digit) + 1];
        for (std::size_t i = 0; i < digit; ++i) starts[i + 1] += starts[i];
        for (const std::uint64_t key : keys) sorted[starts[(key >> shift) & digit]++] = key;
        keys.swap(sorted);
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Each value but 0 is one object, whether or not its voxels touch.
FAUXSCOPE_LAZY LabelObjects label_objects(View<const Label> labels) {
    if (labels.size() >= Index{1} << 31)
        throw LimitError(concat("Labels of ", labels.shape(), " have 2^31 voxels or more, too ",
                                "many to score at once. Split them into parts."));
    std::vector<LabelRun> runs;
    std::vector<std::uint64_t> keys;
    for (std::int32_t z = 0; z < labels.shape().z; ++z)
        for (std::int32_t y = 0; y < labels.shape().y; ++y) {
            const std::span<const Label> row = labels.row(z, y);
            for (std::int32_t x = 0, end = 0; x < std::ssize(row); x = end) {
                end = static_cast<std::int32_t>(detail::end_of_equal_values(row, x, row[x]));
                if (row[x] == 0) continue;
                keys.push_back(std::uint64_t{row[x]} << 32 | runs.size());
                runs.push_back({z, y, x, end - 1});
            }
        }
    detail::sort_by_upper_half(keys);
    LabelObjects objects;
    objects.runs.reserve(runs.size());
    for (const std::uint64_t key : keys) {
        const auto id = static_cast<Label>(key >> 32);
        if (objects.ids.empty() || objects.ids.back() != id) {
            objects.ids.push_back(id);
            objects.voxels.push_back(0);
            objects.first_run.push_back(std::ssize(objects.runs));
        }
        const LabelRun& run = objects.runs.emplace_back(runs[static_cast<std::uint32_t>(key)]);
        objects.voxels.back() += run.last - run.first + 1;
    }
    objects.first_run.push_back(std::ssize(objects.runs));
    return objects;
}

/// Throws `InputError` if the shapes differ.
FAUXSCOPE_LAZY MaskOverlaps mask_overlaps(View<const Label> truth, View<const Label> result) {
    require_same_shape(truth, result, "Scoring");
    MaskOverlaps all{label_objects(truth), label_objects(result), {}};
    std::vector<Index> shared(all.result.ids.size()), met;
    for (Index i = 0; i < all.truth.size(); ++i) {
        Index place = -1;
        for (Index r = all.truth.first_run[i]; r < all.truth.first_run[i + 1]; ++r) {
            const LabelRun& run = all.truth.runs[r];
            const std::span<const Label> row = result.row(run.z, run.y).first(run.last + 1);
            for (Index x = run.first, end = 0; x <= run.last; x = end) {
                end = detail::end_of_equal_values(row, x, row[x]);
                if (row[x] == 0) continue;
                if (place < 0 || all.result.ids[place] != row[x])
                    place = all.result.place_of(row[x]);
                if (shared[place] == 0) met.push_back(place);
                shared[place] += end - x;
            }
        }
        std::sort(met.begin(), met.end());
        for (const Index j : met) all.pairs.push_back({i, j, std::exchange(shared[j], 0)});
        met.clear();
    }
    return all;
}

/// Pairs as many objects as can be with at least this intersection over union, and of such
/// matchings takes that with the greatest total. Places are those of `overlaps.truth.ids` and
/// `overlaps.result.ids`.
FAUXSCOPE_LAZY Matching match_masks(const MaskOverlaps& overlaps, double least_iou = 0.5) {
    std::vector<MatchCandidate> candidates;
    for (const SharedVoxels& pair : overlaps.pairs)
        if (const double iou = overlaps.iou(pair); iou >= least_iou)
            candidates.push_back({pair.truth, pair.result, iou});
    return fullest_matching(overlaps.truth.size(), overlaps.result.size(), std::move(candidates));
}

/// For each true object, the place of the found one that covers more than half of it, or -1: the
/// Cell Tracking Challenge's rule, by which one found object may match several.
FAUXSCOPE_LAZY std::vector<Index> covering_objects(const MaskOverlaps& overlaps) {
    std::vector<Index> covering(overlaps.truth.ids.size(), -1);
    for (const SharedVoxels& pair : overlaps.pairs)
        if (2 * pair.voxels > overlaps.truth.voxels[pair.truth]) covering[pair.truth] = pair.result;
    return covering;
}

/// For each point, the place among `objects` of the label in the voxel nearest to it, or -1. This
/// takes the place of `covering_objects` where the truth is centre points.
FAUXSCOPE_LAZY std::vector<Index> objects_at(std::span<const Vec3> points, View<const Label> labels,
                                             const LabelObjects& objects) {
    const Bounds inside{{}, (labels.shape() - Index3::all(1)).as<double>()};
    std::vector<Index> places;
    for (const Vec3& p : points) {
        const Vec3 voxel{std::floor(p.z + 0.5), std::floor(p.y + 0.5), std::floor(p.x + 0.5)};
        places.push_back(inside.meets({voxel, voxel}) ? objects.place_of(labels[voxel.as<Index>()])
                                                      : -1);
    }
    return places;
}

/// Pairs each found object with the first true one that it covers.
FAUXSCOPE_LAZY Matching match_covered(std::vector<Index> covering, Index n_result) {
    Matching matching{std::move(covering), std::vector<Index>(n_result, -1)};
    for (Index i = 0; i < std::ssize(matching.truth); ++i) {
        Index& place = matching.truth[i];
        if (place >= 0 && matching.result[place] >= 0) place = -1;
        if (place >= 0) matching.result[place] = i;
    }
    return matching;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
