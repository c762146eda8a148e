#pragma once

#include <filesystem>

#include <fauxscope/core/executor.hpp>

namespace fauxscope::engine {

/// Moves the files below `folder` into a new zip file, by name. Each is removed once it is in, so
/// that a file system in memory holds the data only once.
void move_into_zip(const std::filesystem::path& folder, const std::filesystem::path& zip,
                   const Executor& executor);

}  // namespace fauxscope::engine
