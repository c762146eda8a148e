#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "state/explorer.hpp"

namespace fauxscope::explorer {

/// What only the window knows.
struct Probe {
    std::string read_out{};
    bool drawing = false;  ///< Input or a change awaits a frame.
    int frames = 0;        ///< Drawn so far.
    std::vector<std::pair<std::string, std::array<float, 4>>> widgets{};  ///< x, y, width, height.
};

/// The state as tests read it.
std::string probe_json(const Explorer& explorer, const Probe& probe);

}  // namespace fauxscope::explorer
