#pragma once

#include <fauxscope/core/settings.hpp>

namespace cli {

/// `fauxscope::load_assets`, so that the image readers are compiled once, in images.cpp.
void load_images(const fauxscope::Settings& settings);

}  // namespace cli
