#pragma once

#include <string>

namespace fauxscope::explorer {

/// The one message on show. A newer one takes its place.
struct Notice {
    std::string text{};
    bool error = false;  ///< An error stays until it is dismissed or mended; the rest fade.
    double shown_at_s = -1;
};

}  // namespace fauxscope::explorer
