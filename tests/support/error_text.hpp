#pragma once

#include <string>

namespace fauxscope::testing {

/// The message of the `Expected` that `job` throws, or nothing if it throws none.
template <class Expected, class Job>
std::string error_text(const Job& job) {
    try {
        job();
    } catch (const Expected& error) {
        return error.what();
    }
    return "";
}

}  // namespace fauxscope::testing
