#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <fauxscope/metrics/overlaps.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// The errors that the Cell Tracking Challenge counts (Matula et al. 2015). They add up.
struct ChallengeErrors {
    Index vertices = 0, edges = 0;  ///< Of the truth.
    Index splits_needed = 0, false_negatives = 0, false_positives = 0;
    Index edges_to_delete = 0, edges_to_add = 0, edges_to_change = 0;

    /// NaN if the truth is empty, as is `tra`.
    double det() const { return score(vertex_cost(), 10.0 * vertices); }
    double tra() const {
        return score(vertex_cost() + edges_to_delete + 1.5 * edges_to_add + edges_to_change,
                     10.0 * vertices + 1.5 * edges);
    }

    ChallengeErrors& operator+=(const ChallengeErrors& other) {
        using E = ChallengeErrors;
        for (const auto count :
             {&E::vertices, &E::edges, &E::splits_needed, &E::false_negatives, &E::false_positives,
              &E::edges_to_delete, &E::edges_to_add, &E::edges_to_change})
            this->*count += other.*count;
        return *this;
    }

private:
    double vertex_cost() const {
        return 5 * splits_needed + 10 * false_negatives + false_positives;
    }
    static double score(double cost, double from_nothing) {
        return from_nothing > 0 ? 1 - std::min(cost, from_nothing) / from_nothing
                                : undefined_measure;
    }
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The errors of one frame that DET counts, from `covering_objects` or `objects_at`.
FAUXSCOPE_LAZY ChallengeErrors detection_errors(const std::vector<Index>& covering,
                                                Index n_result) {
    const MatchCounts counts = match_covered(covering, n_result).counts();
    const Index uncovered = std::count(covering.begin(), covering.end(), -1);
    return {.vertices = counts.n_truth(),
            .splits_needed = counts.misses - uncovered,
            .false_negatives = uncovered,
            .false_positives = counts.false_finds};
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
