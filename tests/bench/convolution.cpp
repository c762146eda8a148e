#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <fftw3.h>
#include <fauxscope/imgproc/convolve.hpp>

#include "bench/bench.hpp"
#include "support/random_volume.hpp"

namespace {

using namespace fauxscope;

/// Same-size convolution with a zero border by FFTW: one real transform of the padded image each
/// way, with measured plans. Wrapping may spoil voxels outside the image, so half a kernel of
/// padding is enough.
class FftwConvolver {
public:
    FftwConvolver(View<const float> kernel, const Index3& padded)
        : real_(2 * bins(padded)), spectrum_(2 * bins(padded)), kernel_(2 * bins(padded)) {
        view_ = {real_.data(), padded};
        const auto n = padded.as<int>();
        auto* const spectrum = reinterpret_cast<fftwf_complex*>(spectrum_.data());
        forward_ = fftwf_plan_dft_r2c_3d(n.z, n.y, n.x, real_.data(), spectrum, FFTW_MEASURE);
        inverse_ = fftwf_plan_dft_c2r_3d(n.z, n.y, n.x, spectrum, real_.data(), FFTW_MEASURE);
        view_.fill(0);
        for_each_voxel(kernel.box(), [&](const Index3& p) {
            Index3 at = p - kernel.shape() / Index3::all(2) + padded;
            for (int axis = 0; axis < 3; ++axis) at[axis] %= padded[axis];
            view_[at] = kernel[p] / padded.product();
        });
        fftwf_execute(forward_);
        std::copy_n(spectrum_.data(), 2 * bins(padded), kernel_.data());
    }
    FftwConvolver(const FftwConvolver&) = delete;
    FftwConvolver& operator=(const FftwConvolver&) = delete;
    ~FftwConvolver() {
        fftwf_destroy_plan(forward_);
        fftwf_destroy_plan(inverse_);
    }

    void apply(View<const float> image, View<float> out) const {
        const Index3 n = image.shape(), padded = view_.shape();
        view_.crop(image.box()).assign(image);
        view_.crop({{0, 0, n.x}, {n.z, n.y, padded.x}}).fill(0);
        view_.crop({{0, n.y, 0}, {n.z, padded.y, padded.x}}).fill(0);
        view_.crop({{n.z, 0, 0}, padded}).fill(0);
        fftwf_execute(forward_);
        multiply(std::make_integer_sequence<int, simd::lanes>{});
        fftwf_execute(inverse_);
        out.assign(view_.crop(image.box()));
    }

private:
    static Index bins(const Index3& n) { return round_up(n.z * n.y * (n.x / 2 + 1), simd::lanes); }

    /// Vectorised by hand, since this program is built without the compiler's vectoriser.
    template <int... i>
    void multiply(std::integer_sequence<int, i...>) const {
        using detail::shuffle_lanes;
        float* const data = spectrum_.data();
        for (Index at = 0, end = 2 * bins(view_.shape()); at < end; at += simd::lanes) {
            const simd::Floats a = simd::load(data + at), b = simd::load(kernel_.data() + at);
            const simd::Floats by_re = a * shuffle_lanes<(i & ~1)...>(b, b);
            const simd::Floats by_im =
                shuffle_lanes<(i ^ 1)...>(a, a) * shuffle_lanes<(i | 1)...>(b, b);
            simd::store(data + at,
                        shuffle_lanes<(i + i % 2 * simd::lanes)...>(by_re - by_im, by_re + by_im));
        }
    }

    detail::AlignedFloats real_, spectrum_, kernel_;
    View<float> view_;
    fftwf_plan forward_, inverse_;
};

/// The least even size from `size` up that is a product of powers of `primes`.
Index smooth_size(Index size, std::span<const Index> primes) {
    if (size == 1) return 1;
    for (size += size % 2;; size += 2) {
        Index rest = size;
        for (const Index prime : primes)
            while (rest % prime == 0) rest /= prime;
        if (rest == 1) return size;
    }
}

/// A larger size with smaller factors is often faster, so FFTW gets the best of several.
std::vector<Index3> paddings(const Index3& least) {
    std::vector<Index3> shapes;
    for (const std::vector<Index>& primes : {std::vector<Index>{2, 3, 5, 7}, {2, 3, 5}, {2, 5}}) {
        const Index3 shape{smooth_size(least.z, primes), smooth_size(least.y, primes),
                           smooth_size(least.x, primes)};
        if (std::find(shapes.begin(), shapes.end(), shape) == shapes.end()) shapes.push_back(shape);
    }
    return shapes;
}

/// Reports one job and returns how many times faster than FFTW it ran.
double compare(const Index3& shape, Index side, double target) {
    const std::string wisdom =
        (std::filesystem::temp_directory_path() / "fauxscope-fftw-wisdom").string();
    fftwf_import_wisdom_from_filename(wisdom.c_str());
    test::Draws draws(1);
    const Volume<float> image = draws.volume(shape);
    const Volume<float> kernel = draws.volume({shape.z == 1 ? 1 : side, side, side});
    Volume<float> our_result(shape), their_result(shape);
    const Convolver convolver(kernel, shape);
    const auto source = [&](const Box& box, View<float> values) {
        detail::read_with_border(image, Border::zero, box, values);
        return true;
    };

    const std::vector<Index3> shapes = paddings(shape + kernel.shape() / Index3::all(2));
    double theirs = std::numeric_limits<double>::infinity();
    Index3 best;
    for (const Index3& padded : shapes) {
        const FftwConvolver peer(kernel, padded);
        fftwf_export_wisdom_to_filename(wisdom.c_str());
        const double seconds = bench::best_seconds([&] { peer.apply(image, their_result); });
        if (seconds < theirs) best = padded;
        theirs = std::min(theirs, seconds);
    }
    const double ours =
        bench::best_seconds([&] { convolver.apply(source, image.box(), our_result); });

    const double tolerance = 1e-5 * std::sqrt(kernel.size());
    for_each_voxel(image.box(), [&](const Index3& p) {
        if (!(std::abs(our_result[p] - their_result[p]) < tolerance))
            throw Error(concat("The result differs from FFTW's at ", p, "."));
    });
    const double to_ns = 1e9 / image.size();
    bench::report_ratio(concat("convolve ", shape, " with ", kernel.shape()), ours * to_ns,
                        concat("FFTW at ", best), theirs * to_ns, "ns/voxel", target);
    return theirs / ours;
}

}  // namespace

int main() {
    double log_sum = 0, count = 0;
    for (const Index3& shape :
         {Index3{1, 512, 512}, Index3{1, 1024, 1024}, Index3{1, 2048, 2048}, Index3{1, 4096, 4096},
          Index3{1, 601, 769}, Index3{1, 1999, 1217}}) {
        for (const Index side : {15, 31, 63}) {
            log_sum += std::log(compare(shape, side, 1));
            ++count;
        }
    }
    const double mean = std::exp(log_sum / count);
    bench::print_row("convolve in 2D, geometric mean", concat(rounded(mean), "x (target 2x)"),
                     mean >= 2);
    for (const Index3& shape : {Index3{64, 256, 256}, Index3{101, 333, 301}, Index3{128, 512, 512}})
        for (const Index side : {9, 15, 31}) compare(shape, side, 2);
}
