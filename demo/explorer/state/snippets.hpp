#pragma once

#include <string>

#include "engine/messages.hpp"

/// A described recipe and seed as code that makes the same bits elsewhere.
namespace fauxscope::explorer {

/// For a POSIX shell.
std::string command_line(const engine::Description& description);
/// A whole program.
std::string cpp_code(const engine::Description& description);
/// A module for Node or a browser; for Node alone if it reads files.
std::string javascript_code(const engine::Description& description);

/// The files that the recipe reads.
std::vector<std::string> files_named(const engine::Description& description);

}  // namespace fauxscope::explorer
