#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// What a measure gives where it has no meaning.
inline constexpr double undefined_measure = std::numeric_limits<double>::quiet_NaN();

/// Counts of one image, or of many added up. With nothing to find and nothing found, each measure
/// is 1; with only one side empty, each is 0.
struct MatchCounts {
    Index hits = 0, misses = 0, false_finds = 0;

    Index n_truth() const { return hits + misses; }
    Index n_result() const { return hits + false_finds; }
    /// `part / whole`, with the rule for empty sides.
    double share(double part, double whole) const {
        return whole > 0 ? part / whole : misses + false_finds == 0 ? 1 : 0;
    }
    FAUXSCOPE_LAZY double precision() const { return share(hits, n_result()); }
    FAUXSCOPE_LAZY double recall() const { return share(hits, n_truth()); }
    FAUXSCOPE_LAZY double f1() const { return share(2 * hits, n_truth() + n_result()); }
    /// Hits over hits, misses and false finds: Cellpose's average precision, ISBI's JSC.
    FAUXSCOPE_LAZY double jaccard() const { return share(hits, n_truth() + false_finds); }

    MatchCounts& operator+=(const MatchCounts& other) {
        hits += other.hits;
        misses += other.misses;
        false_finds += other.false_finds;
        return *this;
    }
    bool operator==(const MatchCounts&) const = default;
};

/// One-to-one pairs of true and found objects. Each list gives, for each object of its side, the
/// place of its partner in the other list, or -1: a miss in `truth`, a false find in `result`.
struct Matching {
    std::vector<Index> truth, result;

    MatchCounts counts() const {
        Index hits = 0;
        for (const Index partner : truth) hits += partner >= 0 ? 1 : 0;
        return {hits, std::ssize(truth) - hits, std::ssize(result) - hits};
    }
};

/// Two objects that may be paired, and what that is worth: more than 0.
struct MatchCandidate {
    Index truth, result;
    double gain;
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The Hungarian method by shortest augmenting paths (Jonker and Volgenant 1987) on a sparse
/// graph. A search visits only the objects that compete with the new one. Each true object has a
/// column of its own, worth 0, that stands for a miss.
template <class = void>
class SparseAssignment {
public:
    SparseAssignment(Index rows, Index columns, std::span<const MatchCandidate> candidates)
        : candidates_(candidates),
          results_(columns),
          first_(rows + 1),
          column_of_(rows, -1),
          gain_(rows),
          columns_(columns + rows) {
        for (const MatchCandidate& candidate : candidates) ++first_[candidate.truth + 1];
        for (Index row = 0; row < rows; ++row) first_[row + 1] += first_[row];
        for (Index row = 0; row < rows; ++row) add(row);
    }

    Matching matching() const {
        Matching pairs{column_of_, std::vector<Index>(results_)};
        for (Index& column : pairs.truth) column = column < results_ ? column : -1;
        for (Index column = 0; column < results_; ++column)
            pairs.result[column] = columns_[column].row;
        return pairs;
    }

private:
    struct Column {
        Index row = -1, reached_in = -1, settled_in = -1, from_row = -1;
        double price = 0, distance = 0, from_gain = 0;
    };

    void offer(Index search, Index row, Index index, double gain, double base) {
        Column& column = columns_[index];
        const double distance = base + column.price - gain;
        if (column.settled_in == search ||
            (column.reached_in == search && column.distance <= distance))
            return;
        column.reached_in = search;
        column.distance = distance;
        column.from_row = row;
        column.from_gain = gain;
        // Of equals a free column goes first, which keeps searches short on a regular grid.
        heap_.emplace_back(distance, column.row < 0 ? ~index : index);
        std::push_heap(heap_.begin(), heap_.end(), std::greater<>{});
    }

    /// Settles columns by rising distance until one is free, and returns that.
    Index find_free_column(Index search) {
        heap_.clear();
        settled_.clear();
        double base = 0;
        for (Index row = search;;) {
            for (Index i = first_[row]; i < first_[row + 1]; ++i)
                offer(search, row, candidates_[i].result, candidates_[i].gain, base);
            offer(search, row, results_ + row, 0, base);
            Index index = 0;
            do {
                std::pop_heap(heap_.begin(), heap_.end(), std::greater<>{});
                index = std::max(heap_.back().second, ~heap_.back().second);
                heap_.pop_back();
            } while (columns_[index].settled_in == search);
            Column& column = columns_[index];
            if (column.row < 0) return index;
            column.settled_in = search;
            settled_.push_back(index);
            row = column.row;
            base = column.distance + gain_[row] - column.price;
        }
    }

    void add(Index row) {
        Index index = find_free_column(row);
        for (const Index settled : settled_)
            columns_[settled].price += columns_[index].distance - columns_[settled].distance;
        while (index >= 0) {
            Column& column = columns_[index];
            column.row = column.from_row;
            gain_[column.row] = column.from_gain;
            std::swap(index, column_of_[column.row]);
        }
    }

    std::span<const MatchCandidate> candidates_;
    Index results_;
    std::vector<Index> first_, column_of_, settled_;
    std::vector<double> gain_;
    std::vector<Column> columns_;
    std::vector<std::pair<double, Index>> heap_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The pairs with the greatest total gain. `candidates` are in the order of their true objects.
FAUXSCOPE_LAZY Matching richest_matching(Index n_truth, Index n_result,
                                         std::span<const MatchCandidate> candidates) {
    return detail::SparseAssignment<>(n_truth, n_result, candidates).matching();
}

/// As many pairs as there can be, and of such matchings the richest. Gains are at most 1.
FAUXSCOPE_LAZY Matching fullest_matching(Index n_truth, Index n_result,
                                         std::vector<MatchCandidate> candidates) {
    for (MatchCandidate& candidate : candidates) candidate.gain += std::min(n_truth, n_result);
    return richest_matching(n_truth, n_result, candidates);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
