#pragma once

#include <filesystem>

#include <doctest/doctest.h>

/// The real images that some tests compare with, in `../shared/data` beside the checkout.
inline std::filesystem::path shared_data() {
    return std::filesystem::path(FAUXSCOPE_SOURCE_DIR) / ".." / "shared" / "data";
}

/// Leaves the test, saying so, where those images are absent.
#define REQUIRE_SHARED_DATA()                            \
    if (!std::filesystem::exists(shared_data())) {       \
        MESSAGE("skipped: ../shared/data is not there"); \
        return;                                          \
    }
