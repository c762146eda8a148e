#pragma once

#include <string_view>

#include <fauxscope/pipeline/model.hpp>

namespace cli {

fauxscope::Model find_model(std::string_view name);

}  // namespace cli
