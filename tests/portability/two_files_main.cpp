// Two source files with different -m flags link, pass data to each other, and agree.
#include "two_files.hpp"

int main() {
    fauxscope::Volume<float> point({5, 9, 41});
    point(2, 4, 20) = 1;
    const fauxscope::Volume<float> blurred = blurred_here(point);
    return blurred(2, 4, 21) > 0 && blurred == blurred_with_wide_vectors(point) ? 0 : 1;
}
