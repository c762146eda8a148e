#pragma once

#include <fauxscope/imgproc/contour.hpp>

namespace fauxscope::testing {

/// A ring round the origin whose radius swings by the share `swing`, `arms` times.
inline Contour star_contour(double radius, double swing = 0, int arms = 5, int points = 80) {
    Contour contour;
    for (int i = 0; i < points; ++i)
        contour.push_back(heading(1.0 * i / points) *
                          (radius * (1 + swing * heading(1.0 * i * arms / points).x)));
    return contour;
}

}  // namespace fauxscope::testing
