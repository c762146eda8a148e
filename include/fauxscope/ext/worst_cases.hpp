#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include <fauxscope/io/display.hpp>
#include <fauxscope/metrics/scores.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// The part of a frame where its errors are thickest.
struct WorstCase {
    enum Fate : std::uint8_t { none, hit, false_find, miss };
    /// In `fates`, added to the fate of a pixel on an object's outline.
    static constexpr std::uint8_t outline = 4;
    struct Point {
        double y, x;  ///< Within the window.
        Fate fate;
    };

    std::string name, image;  ///< `image` is a path, or empty.
    Index frame = 0;
    MatchCounts counts{};
    Box window{};  ///< One plane; of points, the picture is a projection.
    bool projected = false;
    Volume<std::uint8_t> fates{};
    std::vector<Point> points{};
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline Box window_on_errors(const FrameVerdict& verdict, Index3 shape) {
    constexpr Index side = 192;
    const bool bounded = shape.x > 0;
    std::map<std::array<Index, 3>, Index> counts;
    Index3 busiest;
    Index most = 0;
    for (const bool truth : {true, false}) {
        const std::vector<Vec3>& centres = (truth ? verdict.truth : verdict.result).centres;
        for (std::size_t i = 0; i < centres.size(); ++i) {
            const Index3 p = (centres[i] + Vec3::all(0.5)).as<Index>();
            if (!bounded) shape = {1, std::max(shape.y, p.y + 8), std::max(shape.x, p.x + 8)};
            if ((truth ? verdict.matching.truth : verdict.matching.result)[i] >= 0) continue;
            const Index count = ++counts[{bounded ? p.z / 4 : 0, 2 * p.y / side, 2 * p.x / side}];
            if (count > most) busiest = p;
            most = std::max(most, count);
        }
    }
    // Glands need a wider view than nuclei.
    Index wanted = side;
    for (const Index voxels : verdict.truth.voxels)
        while (shape.z == 1 && wanted < 4 * side && wanted * wanted < 6 * voxels) wanted *= 2;
    const Index3 size{1, std::clamp<Index>(shape.y, 1, wanted),
                      std::clamp<Index>(shape.x, 1, wanted)};
    Index3 begin;
    for (int axis = 0; axis < 3; ++axis)
        begin[axis] =
            std::max<Index>(0, std::min(busiest[axis] - size[axis] / 2, shape[axis] - size[axis]));
    return {begin, begin + size};
}

/// Draws the objects of one side that have no partner, and with `hits` the others too.
inline void mark_fates(const FrameObjects& side, const JudgedObjects& objects,
                       const std::vector<Index>& partners, WorstCase::Fate unmatched, bool hits,
                       WorstCase& worst) {
    const auto fate_of = [&](Index i) {
        return partners[i] < 0 ? unmatched : hits ? WorstCase::hit : WorstCase::none;
    };
    for (Index i = 0; i < std::ssize(side.points); ++i) {
        const Vec3 p = side.points[i] - worst.window.begin.as<double>();
        const Vec3 size = worst.window.shape().as<double>();
        if (fate_of(i) != WorstCase::none && (worst.projected || std::abs(p.z) < 3) && p.y > -1 &&
            p.x > -1 && p.y < size.y && p.x < size.x && worst.points.size() < 3000)
            worst.points.push_back({p.y, p.x, fate_of(i)});
    }
    if (!side.masks()) return;
    const View<const Label> labels = side.labels.crop(worst.window);
    Volume<Rgb> outlines(labels.shape());
    draw_outlines(labels, outlines);
    for_each_voxel(labels.box(), [&](const Index3& p) {
        if (labels[p] == 0) return;
        const WorstCase::Fate fate =
            fate_of(std::lower_bound(objects.ids.begin(), objects.ids.end(), labels[p]) -
                    objects.ids.begin());
        if (fate == WorstCase::none) return;
        if (outlines[p] != Rgb{})
            worst.fates[p] = fate | WorstCase::outline;
        else if (worst.fates[p] < WorstCase::outline)
            worst.fates[p] = fate;
    });
}

/// Keeps the six frames with the lowest F1, and of a sequence only its worst two.
inline void keep_if_worst(WorstCase worst, const FrameObjects& truth, const FrameObjects& result,
                          const FrameVerdict& verdict, std::vector<WorstCase>& kept) {
    constexpr Index most = 6;
    worst.counts = verdict.scores.counts;
    const auto at = std::partition_point(kept.begin(), kept.end(), [&](const WorstCase& other) {
        return other.counts.f1() <= worst.counts.f1();
    });
    const auto same = [name = worst.name](const WorstCase& other) { return other.name == name; };
    if (worst.counts.f1() == 1 || at - kept.begin() >= most ||
        std::count_if(kept.begin(), at, same) >= 2)
        return;
    worst.window = window_on_errors(verdict, (truth.masks() ? truth : result).labels.shape());
    worst.projected = !truth.masks() && !result.masks();
    worst.fates.reset(worst.window.shape());
    mark_fates(result, verdict.result, verdict.matching.result, WorstCase::false_find, true, worst);
    mark_fates(truth, verdict.truth, verdict.matching.truth, WorstCase::miss, false, worst);
    kept.insert(at, std::move(worst));
    if (std::count_if(kept.begin(), kept.end(), same) > 2)
        kept.erase(std::find_if(kept.rbegin(), kept.rend(), same).base() - 1);
    if (std::ssize(kept) > most) kept.pop_back();
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
