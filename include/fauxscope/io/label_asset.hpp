#pragma once

#include <cmath>
#include <memory>

#include <fauxscope/core/parameters.hpp>

FAUXSCOPE_EXACT_BEGIN
// Assets hold floats, which are exact only to 2^24. So a label asset's "image" has each id's low 24
// bits and, if any id needs them, its "high" has the rest.
namespace fauxscope::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY Asset label_asset(const Image<Label>& labels) {
    const auto arrays = std::make_shared<Arrays>();
    const std::span<const Label> ids = labels.values();
    const std::span<float> low = ((*arrays)["image"] = Image<float>(labels.info())).values();
    std::span<float> high;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        low[i] = static_cast<float>(ids[i] & 0xffffff);
        if (ids[i] >> 24 == 0) continue;
        if (high.empty()) high = ((*arrays)["high"] = Image<float>(labels.info())).values();
        high[i] = static_cast<float>(ids[i] >> 24);
    }
    return {.arrays = arrays};
}

/// The ids in one frame of a `label_asset`, or of a plain image of whole numbers. Throws
/// `FileError` for any other value.
FAUXSCOPE_LAZY Volume<Label> asset_labels(const Asset& asset, Index frame) {
    const View<const float> low = asset.image().view(frame);
    const Image<float>* high = asset.find("high");
    Volume<Label> labels(low.shape());
    for (Index i = 0; i < labels.size(); ++i) {
        const float value = low.data()[i];
        if (!(value >= 0 && value < 0x1p24f && value == std::floor(value)))
            throw FileError(concat(asset.path.empty() ? "A label image" : asset.path, " holds ",
                                   value, ", which is not an id."));
        labels.values()[i] =
            static_cast<Label>(value) |
            (high == nullptr ? 0 : static_cast<Label>(high->view(frame).data()[i]) << 24);
    }
    return labels;
}

FAUXSCOPE_LAZY Label largest_label(const Asset& asset) {
    Label largest = 0;
    for (Index frame = 0; frame < asset.image().info().frames; ++frame) {
        const Volume<Label> labels = asset_labels(asset, frame);
        for (const Label id : labels.values()) largest = std::max(largest, id);
    }
    return largest;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
