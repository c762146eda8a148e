#include "two_files.hpp"

fauxscope::Volume<float> blurred_with_wide_vectors(const fauxscope::Volume<float>& volume) {
    return blurred_here(volume);
}
