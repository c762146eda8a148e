#pragma once

#include <filesystem>

#include <fauxscope/ext/learned_file.hpp>
#include <fauxscope/ext/read_image.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Reads every asset that has a path, as `load_assets` in `ext/learned_file.hpp` describes. Images
/// may be TIFF, PNG, JPEG or BMP.
inline void load_assets(const Settings& settings, const std::filesystem::path& folder = {}) {
    load_assets(settings, folder, &read_image, &read_labels);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
