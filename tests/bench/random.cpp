#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include <unistd.h>

#include <fauxscope/math/random.hpp>

#include "bench.hpp"

namespace {

using namespace fauxscope;
using Values = std::vector<float>;

constexpr Index width = 512, pixels = width * width;

/// Draws an image row by row, each row from its own stream, as a camera does.
template <class Fill>
double ns_per_draw(const Values& parameters, const Fill& fill, Index row = width) {
    constexpr int frames = 16;
    Values out(pixels);
    const auto job = [&] {
        for (int frame = 0; frame < frames; ++frame) {
            const Stream stream(Seed{1}, "bench", frame);
            for (Index start = 0; start < pixels; start += row)
                fill(stream.at(start), 0, std::span(parameters).subspan(start, row),
                     std::span(out).subspan(start, row));
            bench::keep(out);
        }
    };
    return bench::best_seconds(job) * 1e9 / (frames * pixels);
}

double numpy_ns(const std::string& law, const Values& parameters) {
    const auto path = std::filesystem::temp_directory_path() / concat("fauxscope-", getpid());
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(parameters.data()), pixels * sizeof(float));
    const double ns =
        bench::python_peer(concat("numpy_draws.py ", law, " '", path.string(), "'")).at(0);
    std::filesystem::remove(path);
    return ns;
}

void poisson_row(const std::string& name, const Values& means, Index row = width) {
    bench::report_ratio("Poisson, " + name, ns_per_draw(means, fill_poisson, row), "NumPy",
                        numpy_ns("poisson", means), "ns", 10);
}

/// Round blobs of up to `peak` on a flat background.
Values blobs(double background, double peak) {
    Values means;
    for (Index y = 0; y < width; ++y)
        for (Index x = 0; x < width; ++x) {
            const double wave = std::max(0.0, math::sin(0.07 * x) * math::sin(0.09 * y));
            means.push_back(static_cast<float>(background + (peak - background) * wave * wave));
        }
    return means;
}

/// Each mean is drawn on its own, evenly on a log scale.
Values scattered(double low, double high) {
    Rng rng(Stream(Seed{1}, "means"));
    Values means(pixels);
    for (float& mean : means) mean = static_cast<float>(low * math::pow(high / low, rng.uniform()));
    return means;
}

}  // namespace

int main() {
    for (const double mean : {0.1, 0.3, 1.0, 3.0, 7.9, 8.0, 10.0, 30.0, 100.0, 1000.0, 5000.0})
        poisson_row(concat("mean ", mean), Values(pixels, static_cast<float>(mean)));
    poisson_row("blobs of 20 on 0.1", blobs(0.1, 20));
    poisson_row("blobs of 200 on 2", blobs(2, 200));
    poisson_row("blobs of 5000 on 50", blobs(50, 5000));
    poisson_row("scattered means, 0.1 to 5000", scattered(0.1, 5000));
    poisson_row("blobs of 200 on 2, rows of 64", blobs(2, 200), 64);

    const auto normal = [](const Stream& stream, Index first, auto, std::span<float> out) {
        fill_normal(stream, first, out);
    };
    bench::report_ratio("Normal", ns_per_draw(Values(pixels), normal), "NumPy",
                        bench::python_peer("numpy_draws.py normal").at(0), "ns", 8);
    const Values shapes = blobs(1, 200);
    bench::report_ratio("Gamma, blobs of 200 on 1", ns_per_draw(shapes, fill_gamma), "NumPy",
                        numpy_ns("gamma", shapes), "ns", 1);
}
