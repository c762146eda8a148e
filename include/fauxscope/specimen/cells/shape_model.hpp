#pragma once

#include <vector>

#include <fauxscope/imgproc/contour.hpp>
#include <fauxscope/math/linear.hpp>

FAUXSCOPE_EXACT_BEGIN
// Statistical shape models (Cootes et al. 1995), one for each group of like outlines.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline constexpr Index shape_modes = 10;

/// How one contour is best laid on another with as many points.
struct ContourMatch {
    bool mirrored = false;
    Index start = 0;  ///< The point that becomes the first, counted after mirroring.
    Vec2 turn{0, 1};
    double misfit = 0;  ///< The mean squared distance that is left between matching points.
};

/// Tries every start, and the mirror image if `may_mirror`. Both lie round the origin.
FAUXSCOPE_LAZY ContourMatch match_contours(const Contour& moving, const Contour& fixed,
                                           bool may_mirror) {
    const Index n = std::ssize(fixed);
    ContourMatch best;
    double most = 0, squares = 0;
    for (int mirror = 0; mirror <= int{may_mirror}; ++mirror) {
        const Contour points = mirror != 0 ? mirrored(moving) : moving;
        for (Index start = 0; start < n; ++start) {
            Vec2 sum;
            for (Index i = 0, k = start; i < n; ++i, k = k + 1 < n ? k + 1 : 0)
                sum = sum + turned_back(fixed[i], points[k]);
            if (dot(sum, sum) <= most) continue;
            most = dot(sum, sum);
            best = {mirror != 0, start, unit(sum)};
        }
    }
    for (Index i = 0; i < n; ++i) squares += dot(moving[i], moving[i]) + dot(fixed[i], fixed[i]);
    best.misfit = (squares - 2 * std::sqrt(most)) / n;
    return best;
}

/// The contour's points in the order that `match` gives them, mirrored if need be but not turned.
inline Contour renumbered(Contour contour, const ContourMatch& match) {
    if (match.mirrored) contour = mirrored(std::move(contour));
    std::rotate(contour.begin(), contour.begin() + match.start, contour.end());
    return contour;
}

/// A learned outline, and its place in the shape models.
struct ShapeSample {
    Contour shape;  ///< Round its centroid, with a diameter of 1.
    double log_size = 0;
    Index group = 0;
    ContourMatch match{};  ///< Onto its group's mean.
    std::vector<double> scores{};
};

/// The mean of the group's members as they are matched now, with the mean of their sizes.
FAUXSCOPE_LAZY ShapeSample mean_shape(const std::vector<ShapeSample>& samples, Index group) {
    ShapeSample centre{Contour(samples[0].shape.size())};
    double count = 0;
    for (const ShapeSample& sample : samples) {
        if (sample.group != group) continue;
        const Contour points = renumbered(sample.shape, sample.match);
        for (std::size_t i = 0; i < points.size(); ++i)
            centre.shape[i] = centre.shape[i] + turned(points[i], sample.match.turn);
        centre.log_size += sample.log_size;
        ++count;
    }
    return {moved(centre.shape, {0, 1 / count}), centre.log_size / count};
}

/// How unlike two shapes are, given what is left after matching: a size counts as much as the
/// points' moving by half of what it would make them.
inline double shape_unlikeness(double misfit, double log_size_a, double log_size_b) {
    return misfit + (log_size_a - log_size_b) * (log_size_a - log_size_b) / 16;
}

/// Puts each sample in the group of the likest centre, and returns the groups' sizes.
FAUXSCOPE_LAZY std::vector<Index> assign_shapes(std::vector<ShapeSample>& samples,
                                                const std::vector<ShapeSample>& centres) {
    std::vector<Index> sizes(centres.size());
    for (ShapeSample& sample : samples) {
        double least = 1e300;
        for (Index group = 0; group < std::ssize(centres); ++group) {
            const ContourMatch match = match_contours(sample.shape, centres[group].shape, true);
            const double unlike =
                shape_unlikeness(match.misfit, sample.log_size, centres[group].log_size);
            if (unlike >= least) continue;
            least = unlike;
            sample.group = group;
            sample.match = match;
        }
        ++sizes[sample.group];
    }
    return sizes;
}

/// Sorts the samples into groups by k-means, on 24 of their points. A group that is too small for a
/// model is given up. Returns how many there are.
FAUXSCOPE_LAZY Index group_shapes(std::vector<ShapeSample>& samples) {
    const Index count = std::ssize(samples), wanted = std::clamp<Index>(count / 9, 1, 20);
    std::vector<ShapeSample> coarse = samples, centres;
    for (ShapeSample& sample : coarse) sample.shape = resampled(sample.shape, 24);
    for (Index i = 0; i < wanted; ++i) centres.push_back(coarse[i * count / wanted]);
    for (int round = 0;; ++round) {
        const std::vector<Index> sizes = assign_shapes(coarse, centres);
        const Index least = std::min<Index>(4, *std::max_element(sizes.begin(), sizes.end()));
        if (round >= 4 && *std::min_element(sizes.begin(), sizes.end()) >= least) break;
        std::vector<ShapeSample> kept;
        for (Index group = 0; group < std::ssize(sizes); ++group)
            if (sizes[group] >= (round < 2 ? 1 : least))
                kept.push_back(round < 4 ? mean_shape(coarse, group) : centres[group]);
        centres = std::move(kept);
    }
    for (Index i = 0; i < count; ++i) samples[i].group = coarse[i].group;
    return std::ssize(centres);
}

/// Matches a group's members to their mean and gives them their scores. Returns its modes, as y and
/// x for each point.
FAUXSCOPE_LAZY std::vector<PrincipalComponent> fit_shape_model(std::vector<ShapeSample>& samples,
                                                               Index group) {
    std::vector<ShapeSample*> members;
    for (ShapeSample& sample : samples)
        if (sample.group == group) members.push_back(&sample);
    Contour centre = members[0]->shape;
    for (int round = 0; round < 3; ++round) {
        for (ShapeSample* member : members)
            member->match = match_contours(member->shape, centre, true);
        centre = mean_shape(samples, group).shape;
    }
    std::vector<std::vector<double>> rows;
    for (const ShapeSample* member : members) {
        std::vector<double>& row = rows.emplace_back();
        for (const Vec2& p : moved(renumbered(member->shape, member->match), member->match.turn))
            row.insert(row.end(), {p.y, p.x});
    }
    std::vector<PrincipalComponent> modes = principal_components(std::move(rows), shape_modes);
    for (const PrincipalComponent& mode : modes)
        for (std::size_t i = 0; i < members.size(); ++i)
            members[i]->scores.push_back(mode.scores[i]);
    return modes;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
