#include "engine/models.hpp"

#include <fauxscope/pipeline/models.hpp>

namespace fauxscope::engine {

std::vector<Model> all_models() { return Models::all(); }

}  // namespace fauxscope::engine
