#include <atomic>
#include <vector>

#include <doctest/doctest.h>
#include <fauxscope/core/thread_pool.hpp>

namespace fauxscope::thread_pool_test {

TEST_CASE("nested loops run each task once") {
    ThreadPool pool(4);
    const Executor executor = pool.executor();
    std::vector<std::atomic<int>> runs(30 * 20);
    executor.for_each(
        30, [&](Index i) { executor.for_each(20, [&](Index j) { ++runs[i * 20 + j]; }); });
    CHECK(std::all_of(runs.begin(), runs.end(), [](const auto& count) { return count == 1; }));
}

TEST_CASE("the first failing task's error is the one passed on") {
    ThreadPool pool(4);
    const auto fail_from_7 = [](Index i) {
        if (i >= 7) throw Error(concat(i));
    };
    for (int round = 0; round < 20; ++round)
        CHECK_THROWS_WITH(pool.executor().for_each(100, fail_from_7), "7");
}

TEST_CASE("a cancelled loop starts no more tasks") {
    Index done = 0;
    const Executor executor{.cancelled = [&] { return done == 3; }};
    CHECK_THROWS_AS(executor.for_each(10, [&](Index) { ++done; }), Cancelled);
    CHECK(done == 3);
}

}  // namespace fauxscope::thread_pool_test
