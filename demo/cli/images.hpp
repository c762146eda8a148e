#pragma once

#include <optional>
#include <string>

#include <fauxscope/core/settings.hpp>

namespace cli {

/// `fauxscope::load_assets`, so that the image readers are compiled once, in images.cpp.
void load_images(const fauxscope::Settings& settings);
/// One channel of an image file; with none given, its channels must be alike.
fauxscope::Image<float> load_image(const std::string& path,
                                   std::optional<fauxscope::Index> channel);

}  // namespace cli
