#pragma once

#include <array>
#include <vector>

#include "state/explorer.hpp"
#include "ui/kit.hpp"

namespace fauxscope::explorer {

/// The panel on the right: truth, views, contrast and the tools that measure and compare.
class DisplayPanel {
public:
    void draw(Kit& kit, Explorer& explorer);

private:
    void draw_channels(Kit& kit, Explorer& explorer);
    void draw_histogram(Kit& kit, Display& display, const Picture& picture);

    Index channel_ = 0;
    std::array<Index, 3> counted_{};  ///< The picture, look and channel of `counts_`.
    std::vector<float> counts_;
    Contrast axis_;
    bool holding_high_ = false;
};

}  // namespace fauxscope::explorer
