#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/fft.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Rows and columns of a tile come in multiples of the widest vector, whatever this machine's is.
inline constexpr Index tile_lanes = 16;

/// Convolves one real tile with a kernel, so that all but the first `kernel - 1` voxels on each
/// axis are right. The tile is cut in two across z (or y, if it is flat) and its halves are the
/// real and imaginary parts of one transform that wraps round with a factor of i. That is the
/// "right-angle" convolution of Crandall and Fagin (1994): half the work of a complex one, with no
/// untangling.
class TileConvolver {
public:
    TileConvolver(View<const float> kernel, const Index3& shape)
        : shape_(shape),
          // An odd number of cache lines spreads a column over all of the cache's sets.
          row_stride_(shape.x | tile_lanes),
          plane_stride_(shape.y * row_stride_ | tile_lanes),
          z_(flat() ? 1 : shape.z / 2, FftWrap::i),
          y_(flat() ? shape.y / 2 : shape.y, flat() ? FftWrap::i : FftWrap::one),
          x_(shape.x),
          half_(flat() ? y_.size() * row_stride_ : z_.size() * plane_stride_),
          spectrum_(shape.product()) {
        const AlignedFloats scratch(scratch_floats());
        cleared(scratch.data()).crop(kernel.box()).assign(kernel);
        const auto scale = static_cast<float>(2.0 / shape.product());
        float *const line = line_of(scratch.data()), *spectrum = spectrum_.data();
        forward_z(scratch.data());
        for (Index z = 0; z < z_.size(); ++z) {
            float* const plane = scratch.data() + z * plane_stride_;
            forward_y(plane);
            for (Index y = 0; y < y_.size(); y += lanes) {
                forward_x(plane + y * row_stride_, line);
                for (Index i = 0; i < line_floats(); i += lanes, spectrum += lanes)
                    simd::store(spectrum, simd::load(line + i) * scale);
            }
        }
    }

    const Index3& shape() const { return shape_; }
    Index scratch_floats() const { return 2 * half_ + 2 * tile_lanes * shape_.x; }

    /// The tile within `scratch`, set to 0.
    View<float> cleared(float* scratch) const {
        std::fill_n(scratch, 2 * half_, 0.0f);
        return {scratch, shape_, row_stride_, plane_stride_};
    }

    /// Convolves the tile in place. Only the voxels in `wanted` are finished.
    void convolve(float* scratch, const Box& wanted) const {
        const Index first_x = wanted.begin.x / lanes * lanes;
        float* const line = line_of(scratch);
        const float* spectrum = spectrum_.data();
        forward_z(scratch);
        for (Index z = 0; z < z_.size(); ++z) {
            float* const plane = scratch + z * plane_stride_;
            forward_y(plane);
            for (Index y = 0; y < y_.size(); y += lanes, spectrum += line_floats()) {
                forward_x(plane + y * row_stride_, line);
                multiply(line, spectrum);
                inverse_x(line, plane + y * row_stride_, first_x, wanted.end.x);
            }
            for (Index x = first_x; x < wanted.end.x; x += lanes)
                y_.inverse(lines_at(plane + x, row_stride_));
        }
        if (flat()) return;
        for (Index y = wanted.begin.y; y < wanted.end.y; ++y)
            for (Index x = first_x; x < wanted.end.x; x += lanes)
                z_.inverse(lines_at(scratch + y * row_stride_ + x, plane_stride_));
    }

private:
    static constexpr Index lanes = simd::lanes;

    bool flat() const { return shape_.z == 1; }
    FftLines lines_at(float* re, Index stride) const { return {re, re + half_, stride}; }
    /// Where a vector's worth of rows is turned on its side, real and imaginary vectors in turn.
    float* line_of(float* scratch) const { return scratch + 2 * half_; }
    Index line_floats() const { return 2 * lanes * shape_.x; }

    void forward_z(float* tile) const {
        if (flat()) return;
        for (Index y = 0; y < shape_.y; ++y)
            for (Index x = 0; x < shape_.x; x += lanes)
                z_.forward(lines_at(tile + y * row_stride_ + x, plane_stride_));
    }
    void forward_y(float* plane) const {
        for (Index x = 0; x < shape_.x; x += lanes) y_.forward(lines_at(plane + x, row_stride_));
    }
    void forward_x(const float* rows, float* line) const {
        for (Index x = 0; x < shape_.x; x += lanes) {
            simd::transpose(rows + x, row_stride_, line + 2 * lanes * x, 2 * lanes);
            simd::transpose(rows + half_ + x, row_stride_, line + 2 * lanes * x + lanes, 2 * lanes);
        }
        x_.forward({line, line + lanes, 2 * lanes});
    }
    void multiply(float* line, const float* spectrum) const {
        for (Index i = 0, end = line_floats(); i < end; i += 2 * lanes) {
            const ComplexLanes product =
                ComplexLanes{simd::load(line + i), simd::load(line + i + lanes)} *
                ComplexLanes{simd::load(spectrum + i), simd::load(spectrum + i + lanes)};
            simd::store(line + i, product.re);
            simd::store(line + i + lanes, product.im);
        }
    }
    void inverse_x(float* line, float* rows, Index first_x, Index end_x) const {
        x_.inverse({line, line + lanes, 2 * lanes});
        for (Index x = first_x; x < end_x; x += lanes) {
            simd::transpose(line + 2 * lanes * x, 2 * lanes, rows + x, row_stride_);
            simd::transpose(line + 2 * lanes * x + lanes, 2 * lanes, rows + half_ + x, row_stride_);
        }
    }

    Index3 shape_;
    Index row_stride_, plane_stride_;
    FftPlan z_, y_, x_;
    Index half_;  ///< From a real part to its imaginary part.
    AlignedFloats spectrum_;
};

/// The tile shape that should convolve a region of `shape` soonest. It decides the result's bits,
/// so nothing about this machine enters.
inline Index3 choose_tile(const Index3& kernel, const Index3& shape) {
    struct Side {
        Index size;
        double covered, passes;
    };
    const bool flat = kernel.z == 1;
    const Index3 multiple{flat ? 1 : 2, flat ? 2 * tile_lanes : tile_lanes, tile_lanes};
    std::vector<Side> sides[3];
    for (int axis = 0; axis < 3; ++axis) {
        const Index longest = std::min(std::max<Index>(8 * kernel[axis], 512), limits::side);
        for (Index size = kernel[axis]; size <= longest; ++size) {
            size = multiple[axis] * fft_size(ceil_div(size, multiple[axis]));
            const Index tiles = ceil_div(shape[axis], size - kernel[axis] + 1);
            double passes = 0;
            for (Index rest = size; rest > 1; rest /= fft_radix(rest))
                passes += 1 + 0.25 * fft_radix(rest);
            sides[axis].push_back({size, static_cast<double>(tiles) * size, passes});
            if (flat && axis == 0) break;
        }
    }
    Index3 best;
    double least = std::numeric_limits<double>::infinity();
    for (const Side& z : sides[0])
        for (const Side& y : sides[1])
            for (const Side& x : sides[2]) {
                const double plane = static_cast<double>(y.size) * x.size, voxels = plane * z.size;
                const double each = 8 + z.passes + y.passes + x.passes + 4000 / voxels +
                                    std::min(plane / 30e3, 10.0) + std::sqrt(voxels / 1e5);
                const double cost = z.covered * y.covered * x.covered * each;
                if (cost >= least) continue;
                least = cost;
                best = {z.size, y.size, x.size};
            }
    require_memory(2 * sizeof(float) * best.as<double>().product(),
                   concat("Convolving with a kernel of ", kernel));
    return best;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
