#pragma once

#include <initializer_list>
#include <string>

#include <doctest/doctest.h>

inline void check_mentions(const std::string& text, std::initializer_list<std::string> parts) {
    for (const std::string& part : parts)
        CHECK_MESSAGE(text.find(part) != std::string::npos, "'", part, "' is not in: ", text);
}

/// Checks that `job` throws an `Expected` whose message holds each of `parts`.
template <class Expected, class Job>
void check_refusal(const Job& job, std::initializer_list<std::string> parts) {
    std::string message = "(nothing was thrown)";
    try {
        job();
    } catch (const Expected& error) {
        message = error.what();
    }
    check_mentions(message, parts);
}
