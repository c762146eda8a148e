#pragma once

#include <vector>

#include <fauxscope/pipeline/model.hpp>

namespace fauxscope::engine {

/// `Models::all()`, from the one file that pays to compile it.
std::vector<Model> all_models();

/// The C++ name of a model's recipe, such as `fauxscope::CellsRecipe`.
std::string recipe_type(std::string_view model);

}  // namespace fauxscope::engine
