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

/// Asks for `count` cache lines, `stride` floats apart, ahead of their use. Tiles are walked in
/// runs too many or too short for the processor to foresee.
FAUXSCOPE_INLINE void prefetch_lines([[maybe_unused]] const float* first,
                                     [[maybe_unused]] Index count, [[maybe_unused]] Index stride) {
#if defined(__GNUC__)
    for (Index i = 0; i < count; ++i) __builtin_prefetch(first + i * stride);
#endif
}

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
        along_z(scratch.data(), {{}, shape_}, &FftPlan::forward);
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
        along_z(scratch, {{}, shape_}, &FftPlan::forward);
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
        along_z(scratch, {{0, wanted.begin.y, first_x}, wanted.end}, &FftPlan::inverse);
    }

private:
    static constexpr Index lanes = simd::lanes;

    bool flat() const { return shape_.z == 1; }
    FftLines lines_at(float* re, Index stride) const { return {re, re + half_, stride}; }
    /// Where a vector's worth of rows is turned on its side, real and imaginary vectors in turn.
    float* line_of(float* scratch) const { return scratch + 2 * half_; }
    Index line_floats() const { return 2 * lanes * shape_.x; }

    /// Transforms the lines along z that pass through `box`.
    void along_z(float* tile, const Box& box,
                 void (FftPlan::*transform)(const FftLines&) const) const {
        if (flat()) return;
        const Index width = round_up(box.shape().x, tile_lanes);
        for (Index y = box.begin.y; y < box.end.y; ++y) {
            for (Index x = box.begin.x; x < box.end.x; x += lanes) {
                float* const lines = tile + y * row_stride_ + x;
                Index ahead = 2 * tile_lanes;
                if (x + ahead >= box.begin.x + width) ahead += row_stride_ - width;
                if (x % tile_lanes == 0) prefetch_lines(lines + ahead, shape_.z, plane_stride_);
                (z_.*transform)(lines_at(lines, plane_stride_));
            }
        }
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

/// A length that a tile might have along one axis.
struct TileSide {
    Index size;
    double tiles;  ///< How many cover the region.
    double cost;   ///< Of the transform's passes, for each voxel.
};

inline std::vector<TileSide> tile_sides(Index kernel, Index region, Index multiple) {
    std::vector<TileSide> sides;
    const Index longest = std::clamp<Index>(8 * kernel, 512, 2 * limits::side);
    for (Index size = kernel; size <= longest; ++size) {
        size = multiple * fft_size(ceil_div(size, multiple));
        double cost = 0;
        for (Index rest = size; rest > 1; rest /= fft_radix(rest))
            cost += 4 + 1.2 * fft_radix(rest);
        sides.push_back({size, static_cast<double>(ceil_div(region, size - kernel + 1)), cost});
    }
    return sides;
}

/// The tile shape that should convolve a region of `shape` soonest. It decides the result's bits,
/// so nothing about this machine enters: the costs are a fixed fit to timings.
inline Index3 choose_tile(const Index3& kernel, const Index3& shape) {
    const bool flat = kernel.z == 1;
    const auto depths = flat ? std::vector<TileSide>{{1, static_cast<double>(shape.z), 0}}
                             : tile_sides(kernel.z, shape.z, 2);
    const auto heights = tile_sides(kernel.y, shape.y, flat ? 2 * tile_lanes : tile_lanes);
    const auto widths = tile_sides(kernel.x, shape.x, tile_lanes);
    Index3 best;
    double least = std::numeric_limits<double>::infinity();
    for (const TileSide& z : depths) {
        for (const TileSide& y : heights) {
            for (const TileSide& x : widths) {
                const double voxels = static_cast<double>(z.size) * y.size * x.size;
                const double copying = 25 + 800.0 / x.size;
                // This never levels off, which also keeps the tiles of large kernels in bounds.
                const double cache_misses = std::min(voxels * 3e-5, 9.0) + voxels * 5e-6;
                const double tiles = z.tiles * y.tiles * x.tiles + 1;  // One is the kernel's.
                const double cost =
                    tiles * voxels * (z.cost + y.cost + x.cost + copying + cache_misses);
                if (cost >= least) continue;
                least = cost;
                best = {z.size, y.size, x.size};
            }
        }
    }
    require_memory(2 * sizeof(float) * best.as<double>().product(),
                   concat("Convolving with a kernel of ", kernel));
    return best;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
