// What the single header costs a user's build.
#include <sys/resource.h>

#include "bench.hpp"

namespace {

double seconds_in_children() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// The least processor time of three runs of `compiler` on the program that `source` prints.
double compile_seconds(const std::string& compiler, const std::string& source) {
    const std::string command =
        fauxscope::concat("cd '", FAUXSCOPE_SOURCE_DIR, "' && ", source, " | ", compiler,
                          " -std=c++20 -O2 -Isingle_include -x c++ -c - -o /dev/null");
    double best = std::numeric_limits<double>::infinity();
    for (int run = 0; run < 3; ++run) {
        const double start = seconds_in_children();
        if (std::system(command.c_str()) != 0) throw fauxscope::Error("This failed: " + command);
        best = std::min(best, seconds_in_children() - start);
    }
    return best;
}

}  // namespace

int main() {
    for (const std::string compiler : {"g++", "clang++"}) {
        bench::report_limit(compiler + " -O2: the single header alone",
                            compile_seconds(compiler, "echo '#include <fauxscope/fauxscope.hpp>'"),
                            "s", 3);
        bench::report_limit(compiler + " -O2: demo/examples/drop_in.cpp",
                            compile_seconds(compiler, "cat demo/examples/drop_in.cpp"), "s", 15);
    }
}
