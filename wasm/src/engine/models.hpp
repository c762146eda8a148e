#pragma once

#include <vector>

#include <fauxscope/pipeline/model.hpp>

namespace fauxscope::engine {

/// `Models::all()`, from the one file that pays to compile it.
std::vector<Model> all_models();

}  // namespace fauxscope::engine
