#pragma once

#include "engine/recipes.hpp"
#include "engine/view_messages.hpp"

namespace fauxscope::engine {

/// Throws `LimitError` if `frames` frames of the recipe's image cannot be held, before any work.
void require_room(const Recipe& recipe, Index frames);

Simulated run(Recipes& recipes, const Simulate& request, const Executor& executor);
Archive run(Recipes& recipes, const Export& request, const Executor& executor);
Thumbnail sketch(Recipes& recipes, const Sketch& request, const Executor& executor);

}  // namespace fauxscope::engine
