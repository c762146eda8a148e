#include <numeric>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/math/gather_runs.hpp>

namespace fauxscope::gather_runs_test {

TEST_CASE("each lane gets the four values from its index on") {
    std::vector<std::int32_t> table(200);
    std::iota(table.begin(), table.end(), 0);
    const simd::Ints index = (simd::iota() * 37 + 5) & 127;
    const auto runs = simd::gather_runs(table.data(), index);
    for (int k = 0; k < 4; ++k) CHECK(simd::all(runs[k] == index + k));
}

}  // namespace fauxscope::gather_runs_test
