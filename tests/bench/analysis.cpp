#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include <fauxscope/analysis/fpd.hpp>
#include <fauxscope/analysis/objects.hpp>
#include <fauxscope/io/file.hpp>

#include "bench/bench.hpp"
#include "support/drawn_objects.hpp"

namespace {

using namespace fauxscope;

template <class T>
Volume<float> as_floats(const Volume<T>& volume) {
    Volume<float> floats(volume.shape());
    std::copy(volume.values().begin(), volume.values().end(), floats.values().begin());
    return floats;
}

/// The peer's milliseconds on the same arrays, for each of `numbers`.
std::vector<double> peer_ms(const char* job, const std::vector<Volume<float>>& arrays,
                            const char* numbers = "") {
    const std::string path = concat(FAUXSCOPE_PROGRAM, "-bench-arrays");
    std::string bytes;
    for (const Volume<float>& array : arrays)
        bytes.append(reinterpret_cast<const char*>(array.values().data()),
                     array.values().size_bytes());
    write_file(path, bytes);
    std::vector<double> times = bench::python_peer(
        concat("filters.py ", job, " ", arrays[0].shape(), " '", path, "' ", numbers));
    std::filesystem::remove(path);
    return times;
}

template <class Job>
double our_ms(const Job& job) {
    return 1e3 * bench::best_seconds([&] { bench::keep(job()); });
}

void gaussian(const Index3& shape) {
    const Volume<float> image(drawn::background(shape, 100, 10).view());
    Volume<float> out(shape);
    const std::vector<double> theirs = peer_ms("gaussian", {image}, "1 2 3 4 5");
    double our_mean = 1, their_mean = 1;
    for (int sigma = 1; sigma <= 5; ++sigma) {
        const double ours = our_ms([&] {
            gaussian_blur(image, out, Vec3::all(sigma), Border::mirror);
            return out(0, 0, 0);
        });
        our_mean *= std::pow(ours, 0.2);
        their_mean *= std::pow(theirs[sigma - 1], 0.2);
    }
    bench::report_ratio(concat("Gaussian, sigma 1 to 5, ", shape), our_mean, "OpenCV", their_mean,
                        "ms", 2);
}

/// Nuclei of `radius`, many of which touch.
void floods(const Index3& shape, Index radius) {
    const auto r = static_cast<double>(radius);
    const Image<Label> truth =
        drawn::balls(shape, drawn::scattered(shape, radius * 5 / 2, r / 2), r);
    const Volume<float> image = detail::blurred(drawn::lit(truth, 10).view(), Vec3::all(1));
    const Volume<std::uint8_t> mask = detail::mask_above(image, 150);
    const auto row = [&](const char* job, double ours, const char* peer, double theirs,
                         double target) {
        bench::report_ratio(concat(job, ", radius ", radius, ", ", shape), ours, peer, theirs, "ms",
                            target);
    };
    if (shape.z == 1)
        row("Distance", our_ms([&] { return distance_to_background(mask, Vec3::all(1)); }),
            "OpenCV", peer_ms("distance", {as_floats(mask)})[0], 2);
    row("Labelling", our_ms([&] { return connected_components(mask); }), "scikit-image",
        peer_ms("label", {as_floats(mask)})[0], 4);

    const Volume<float> lowered = detail::voxelwise([](auto v) { return v - 20.0f; }, image);
    row("Reconstruction", our_ms([&] { return reconstruct(lowered, image); }), "scikit-image",
        peer_ms("reconstruction", {lowered, image})[0], 4);

    const Volume<float> depths = distance_to_background(mask, Vec3::all(1));
    const Volume<Label> markers = detail::hill_tops(depths, 0.1, 0);
    const Volume<float> relief = detail::voxelwise([](auto v) { return -v; }, depths);
    row("Watershed", our_ms([&] { return watershed(relief, markers, mask); }), "scikit-image",
        peer_ms("watershed", {relief, as_floats(markers), as_floats(mask)})[0], 4);
}

/// trackpy is told the spots' size, so fpd is too.
void feature_points(const Index3& shape) {
    const Image<float> image = drawn::spots(shape, drawn::scattered(shape, 32, 10), 1.5, 70, 10);
    const Method fpd = FpdParams{.sigma_px = 1.5};
    bench::report_ratio(concat("detect fpd, ", shape), our_ms([&] { return fpd.run(image); }),
                        "trackpy", peer_ms("locate", {Volume<float>(image.view())}, "9")[0], "ms",
                        10);
}

}  // namespace

int main() {
    for (const Index side : {512, 1024, 2048}) gaussian({1, side, side});
    floods({1, 1024, 1024}, 12);
    floods({1, 1024, 1024}, 80);
    floods({48, 160, 160}, 8);
    for (const Index side : {512, 1024}) feature_points({1, side, side});
}
