#pragma once

#include <set>
#include <span>
#include <string>

#include "state/controls.hpp"
#include "state/explorer.hpp"
#include "ui/kit.hpp"

namespace fauxscope::explorer {

/// The widget that suits a parameter's declaration.
void parameter_widget(Kit& kit, Explorer& explorer, const ParameterInfo& parameter,
                      const std::string& label);

/// The primary parameters, then the rest by group, or those that a search finds.
class ParameterPanel {
public:
    void draw(Kit& kit, Explorer& explorer);

private:
    void draw_search(Kit& kit);
    void draw_group(Kit& kit, Explorer& explorer, std::span<const ParameterInfo> group);

    std::string query_;
    std::set<std::string> open_;
};

}  // namespace fauxscope::explorer
