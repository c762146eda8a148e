#pragma once

#include <vector>

#include <fauxscope/core/executor.hpp>
#include <fauxscope/core/volume.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// One round of messages. `support[k]` ends above 0 if point k is an exemplar.
FAUXSCOPE_LAZY void pass_affinity_messages(View<const float> similarity, View<float> responsibility,
                                           View<float> availability, std::vector<float>& support) {
    constexpr float kept = 0.8f, taken = 1 - kept;
    const Index size = std::ssize(support);
    std::fill(support.begin(), support.end(), 0.0f);
    for (Index i = 0; i < size; ++i) {
        const float *s = similarity.row(0, i).data(), *a = availability.row(0, i).data();
        float* r = responsibility.row(0, i).data();
        float first = -1e30f, second = first;
        Index best = 0;
        for (Index k = 0; k < size; ++k) {
            const float value = a[k] + s[k];
            second = std::max(second, std::min(first, value));
            if (value > first) best = k;
            first = std::max(first, value);
        }
        for (Index k = 0; k < size; ++k) {
            r[k] = kept * r[k] + taken * (s[k] - (k == best ? second : first));
            support[k] += k == i ? r[k] : std::max(r[k], 0.0f);
        }
    }
    for (Index i = 0; i < size; ++i) {
        const float* r = responsibility.row(0, i).data();
        float* a = availability.row(0, i).data();
        for (Index k = 0; k < size; ++k)
            a[k] =
                kept * a[k] + taken * (k == i ? support[k] - r[k]
                                              : std::min(0.0f, support[k] - std::max(r[k], 0.0f)));
    }
    for (Index k = 0; k < size; ++k) support[k] = availability(0, k, k) + responsibility(0, k, k);
}

/// For each point, the most similar of `exemplars`, or itself if it is one.
FAUXSCOPE_LAZY std::vector<Index> nearest_exemplars(View<const float> similarity,
                                                    const std::vector<Index>& exemplars) {
    std::vector<Index> chosen(similarity.shape().y, exemplars[0]);
    for (Index i = 0; i < std::ssize(chosen); ++i)
        for (const Index k : exemplars)
            if (similarity(0, i, k) > similarity(0, i, chosen[i])) chosen[i] = k;
    for (const Index k : exemplars) chosen[k] = k;
    return chosen;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Clusters points without being told how many clusters there are (Frey and Dueck 2007), and
/// returns the exemplar of each. `similarity` is one square plane; its diagonal holds each point's
/// preference, and lower ones give fewer clusters. It stops when 30 rounds have changed nothing,
/// or after 400. If no exemplar has emerged by then, all points form one cluster.
FAUXSCOPE_LAZY std::vector<Index> affinity_propagation(View<const float> similarity,
                                                       const Executor& executor = {}) {
    const Index size = similarity.shape().y;
    if (similarity.shape() != Index3{1, size, size} || size == 0)
        throw InputError(concat("Affinity propagation needs a square of similarities, but got ",
                                similarity.shape(), "."));
    Volume<float> responsibility(similarity.shape()), availability(similarity.shape());
    std::vector<float> support(size);
    std::vector<Index> exemplars;
    for (int round = 0, steady = 0; round < 400 && steady < 30 && size > 1; ++round) {
        executor.throw_if_cancelled();
        detail::pass_affinity_messages(similarity, responsibility, availability, support);
        std::vector<Index> found;
        for (Index k = 0; k < size; ++k)
            if (support[k] > 0) found.push_back(k);
        steady = !found.empty() && found == exemplars ? steady + 1 : 0;
        exemplars = found;
    }
    if (exemplars.empty()) exemplars = {0};
    // Each cluster's exemplar becomes the member that suits the others best.
    const std::vector<Index> chosen = detail::nearest_exemplars(similarity, exemplars);
    std::vector<double> fit(size);
    for (Index i = 0; i < size; ++i)
        for (Index k = 0; k < size; ++k) fit[k] += chosen[i] == chosen[k] ? similarity(0, i, k) : 0;
    for (Index& exemplar : exemplars)
        for (Index k = 0; k < size; ++k)
            if (chosen[k] == chosen[exemplar] && fit[k] > fit[exemplar]) exemplar = k;
    return detail::nearest_exemplars(similarity, exemplars);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
