#pragma once

#include <string>

#include <fauxscope/core/image.hpp>

namespace fauxscope {

/// A real image with its labels, which have the same frames and shape, and one channel.
struct LabelledImage {
    std::string name;  ///< For messages.
    Image<float> image;
    Image<Label> labels;
};

}  // namespace fauxscope
