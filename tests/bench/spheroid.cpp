// Whole `fauxscope simulate spheroid --preset paper` commands, with their files.
#include <chrono>
#include <filesystem>
#include <string>

#include "bench/bench.hpp"
#include "support/program.hpp"

namespace {

namespace fs = std::filesystem;
using fauxscope::concat;

struct Cost {
    double cpu_s = 1e9, wall_s = 1e9, peak_mib = 0;
};

/// The least times and the greatest memory of five runs.
Cost measure(const std::string& shape, int threads) {
    const fs::path folder = fs::temp_directory_path() / concat("fauxscope-bench-", getpid());
    Cost cost;
    for (int run = 0; run < 5; ++run) {
        if (!fs::create_directory(folder)) throw fauxscope::Error(folder.string() + " is in use.");
        const auto start = std::chrono::steady_clock::now();
        const Outcome outcome = Program(folder, concat("simulate spheroid --preset paper --shape ",
                                                       shape, " --threads ", threads, " --out a"))
                                    .wait();
        const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start;
        fs::remove_all(folder);
        if (outcome.status != 0) throw fauxscope::Error(outcome.err);
        cost = {std::min(cost.cpu_s, outcome.cpu_s), std::min(cost.wall_s, wall.count()),
                std::max(cost.peak_mib, outcome.peak_mib)};
    }
    return cost;
}

}  // namespace

int main() {
    const Cost small = measure("64x256x256", 1);
    bench::report_limit("spheroid 64x256x256, one core", small.cpu_s, "CPU-s", 0.85);
    bench::report_limit("spheroid 64x256x256, peak memory", small.peak_mib, "MiB", 200);

    const Cost one = measure("120x1024x1024", 1), two = measure("120x1024x1024", 2);
    bench::print_row("spheroid 120x1024x1024, one core", fauxscope::rounded(one.cpu_s) + " CPU-s",
                     true);
    bench::report_limit("spheroid 120x1024x1024, two cores", two.wall_s, "s", 15);
    bench::report_limit("spheroid 120x1024x1024, two cores, peak memory", two.peak_mib, "MiB",
                        1536);
    bench::report_ratio("spheroid 120x1024x1024, speed-up on two cores", two.wall_s, "one core",
                        one.wall_s, "s", 1.7);
}
