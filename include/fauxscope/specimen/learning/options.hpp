#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fauxscope/io/labelled_image.hpp>

namespace fauxscope {

// A model that can learn has, beside its recipe `R`,
//     LearnReport learn(R& recipe, std::span<const LabelledImage>, const LearnOptions&, const
//     Executor&)
// which sets the recipe's parameters and fills `recipe.learned`.

struct LearnOptions {
    Vec3 spacing_um{};               ///< Where 0, the images' own.
    std::optional<Index> channel{};  ///< Counted from 0.
    std::string layer{};  ///< What the labels show, for a model with several kinds of object.
};

struct LearnReport {
    std::vector<std::string> lines;  ///< What was used, skipped and found, for the user.
};

}  // namespace fauxscope
