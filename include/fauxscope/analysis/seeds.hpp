#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <fauxscope/core/image.hpp>
#include <fauxscope/imgproc/regions.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Whether an image is labels or a mask, and not light: it holds whole numbers from 0 up, and
/// neighbours that are both above 0 are mostly equal.
FAUXSCOPE_LAZY bool looks_like_labels(const Image<float>& image) {
    Index balance = 0;
    float before = 0;
    bool background = false;
    for (const float value : image.values()) {
        if (value < 0 || value != std::floor(value)) return false;
        if (value > 0 && before > 0) balance += value == before ? 1 : -3;
        background = background || value == 0;
        before = value;
    }
    return balance >= 0 && background;
}

/// Labels stay as they are. A mask, which has one id only, gets an id for each connected part.
FAUXSCOPE_LAZY Image<Label> seeds_from_labels(Image<Label> labels) {
    const std::span<const Label> ids = labels.values();
    const Label most = ids.empty() ? 0 : *std::max_element(ids.begin(), ids.end());
    if (std::any_of(ids.begin(), ids.end(), [=](Label id) { return id != 0 && id != most; }))
        return labels;
    for (Index t = 0; t < labels.info().frames; ++t) {
        Volume<std::uint8_t> mask(labels.shape());
        for_each_voxel(mask.box(),
                       [&](const Index3& p) { mask[p] = labels.view(t)[p] != 0 ? 1 : 0; });
        labels.view(t).assign(connected_components(mask));
    }
    return labels;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
