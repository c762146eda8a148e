#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <fauxscope/core/geometry.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA::math {

/// Fills `orders` with the Bessel functions J0(x), J1(x) and so on, to about 1e-12, for `x` from 0
/// up. It runs Miller's recurrence downwards, so its time grows with `x`.
inline void bessel_j(double x, std::span<double> orders) {
    std::fill(orders.begin(), orders.end(), 0.0);
    if (x < 1e-12) {
        orders[0] = 1;
        return;
    }
    const double top = std::max<double>(x, std::ssize(orders)), per_x = 2 / x;
    double above = 0, value = 1e-100, sum = 0;  // 1 = J0 + 2 (J2 + J4 + ...) sets the scale.
    for (auto n = static_cast<Index>(top + 12 + 5 * std::sqrt(top)); n >= 0; --n) {
        if (n < std::ssize(orders)) orders[n] = value;
        if (n % 2 == 0) sum += n == 0 ? value : 2 * value;
        const double below = n * per_x * value - above;
        above = value;
        value = below;
        if (std::abs(value) < 1e100) continue;
        for (double* each : {&above, &value, &sum}) *each *= 1e-100;
        for (double& each : orders) each *= 1e-100;
    }
    for (double& each : orders) each /= sum;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA::math
FAUXSCOPE_EXACT_END
