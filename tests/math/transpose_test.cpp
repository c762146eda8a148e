#include <numeric>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/math/transpose.hpp>

namespace fauxscope::transpose_test {

TEST_CASE("a transpose swaps rows with columns and writes nothing else") {
    constexpr Index n = simd::lanes, from_stride = n + 3, to_stride = n + 1;
    std::vector<float> from(n * from_stride), to(n * to_stride, -1), expected = to;
    std::iota(from.begin(), from.end(), 0.0f);
    for (Index y = 0; y < n; ++y)
        for (Index x = 0; x < n; ++x) expected[y * to_stride + x] = from[x * from_stride + y];
    simd::transpose(from.data(), from_stride, to.data(), to_stride);
    CHECK(to == expected);
}

}  // namespace fauxscope::transpose_test
