#pragma once

#include <string_view>

#include <fauxscope/analysis/method.hpp>

namespace cli {

/// `fauxscope::Methods::find`, so that the methods are compiled once, in analyse.cpp.
fauxscope::Method find_method(std::string_view name);

}  // namespace cli
