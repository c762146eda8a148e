#pragma once

#include <string>
#include <vector>

#include "engine/recipes.hpp"

namespace fauxscope::engine {

/// Throws `FileError` if none of the files is of any use.
Inventory inspect(const std::vector<std::string>& paths);
/// The labels are empty if the source has none.
LabelledImage read_source(const Source& source);
Learned run(Recipes& recipes, Learn request, const Executor& executor);

}  // namespace fauxscope::engine
