#pragma once

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <memory>

#include <fauxscope/core/executor.hpp>
#include <fauxscope/core/volume.hpp>
#include <fauxscope/imgproc/border.hpp>
#include <fauxscope/imgproc/convolve_tile.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

FAUXSCOPE_LAZY void check_convolution_kernel(View<const float> kernel) {
    const Index3 shape = kernel.shape();
    if (kernel.box().empty())
        throw InputError(concat("The convolution kernel is empty: its shape is ", shape,
                                ". Give it at least one voxel along each axis."));
    if (std::max({shape.z, shape.y, shape.x}) > limits::side)
        throw LimitError(concat("The convolution kernel's shape is ", shape, ", past the limit of ",
                                limits::side, " along one axis. Crop it."));
    for_each_voxel(kernel.box(), [&](const Index3& p) {
        if (!std::isfinite(kernel[p]))
            throw InputError(concat("The convolution kernel holds ", kernel[p], " at z ", p.z,
                                    ", y ", p.y, ", x ", p.x, ". Make every value finite."));
    });
}

/// Copies `box` of the image, extended by `border`, to `values`, which arrive zeroed.
inline void read_with_border(View<const float> image, Border border, const Box& box,
                             View<float> values) {
    const Index3 shape = image.shape();
    const Box filled = border == Border::zero ? box & image.box() : box;
    const Index inner_begin = std::clamp<Index>(0, filled.begin.x, filled.end.x);
    const Index inner_end = std::clamp(shape.x, inner_begin, filled.end.x);
    for (Index z = filled.begin.z; z < filled.end.z; ++z) {
        for (Index y = filled.begin.y; y < filled.end.y; ++y) {
            const float* const from =
                image.row(border_index(z, shape.z, border), border_index(y, shape.y, border))
                    .data();
            float* const to = values.row(z - box.begin.z, y - box.begin.y).data();
            for (Index x = filled.begin.x; x < inner_begin; ++x)
                to[x - box.begin.x] = from[border_index(x, shape.x, border)];
            std::copy(from + inner_begin, from + inner_end, to + (inner_begin - box.begin.x));
            for (Index x = inner_end; x < filled.end.x; ++x)
                to[x - box.begin.x] = from[border_index(x, shape.x, border)];
        }
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Convolves an endless field with one kernel, by Fourier transforms of overlapping tiles. The
/// tiles lie on a lattice fixed to index 0, so any region has the same bits as that part of a
/// larger one. Rounding errors are about a millionth of the largest values in a tile, and of either
/// sign. Copies share the kernel's spectrum, and any number of threads may use one at once.
class Convolver {
public:
    /// Adds the voxels of `box`, whose indices may be negative, to `values`, which arrive zeroed.
    /// Returns false if there is nothing in the box: that tile then gives exact zeros at no cost.
    /// Called from the executor's threads, for boxes that reach past the region to whole tiles.
    using Source = std::function<bool(const Box& box, View<float> values)>;

    /// The kernel's centre is at index `shape / 2`. Tiles are sized to suit a region of
    /// `typical_shape` that starts at 0, so the result's last bits depend on it.
    FAUXSCOPE_LAZY Convolver(View<const float> kernel, const Index3& typical_shape)
        : overlap_(kernel.shape() - Index3::all(1)),
          reach_back_(overlap_ - kernel.shape() / Index3::all(2)) {
        detail::check_convolution_kernel(kernel);
        if (Box{{}, typical_shape}.empty())
            throw InputError(concat("Convolver's typical_shape is ", typical_shape,
                                    ". Give it at least one voxel along each axis."));
        tile_ = std::make_shared<const detail::TileConvolver>(
            kernel, detail::choose_tile(kernel.shape(), typical_shape));
    }

    /// The lattice's period. A region whose corners are multiples of it wastes no work.
    Index3 step() const { return tile_->shape() - overlap_; }
    /// The scratch memory that `apply` takes on each thread. The spectrum takes as much again,
    /// once.
    Index memory_bytes() const { return tile_->scratch_floats() * Index{sizeof(float)}; }

    /// Writes `region` of the convolved field to `out`, which has its shape. Throws `InputError`
    /// if the source gives a value that is not finite, since that would spoil its whole tile.
    FAUXSCOPE_LAZY void apply(const Source& source, const Box& region, View<float> out,
                              const Executor& executor = {}) const {
        if (region.empty() && out.size() == 0) return;
        require_same_shape(region, out, "Convolver::apply");
        const Index3 period = step();
        Index3 first, count;
        for (int axis = 0; axis < 3; ++axis) {
            first[axis] = floor_div(region.begin[axis], period[axis]);
            count[axis] = ceil_div(region.end[axis], period[axis]) - first[axis];
        }
        // One task for each thread rather than each tile, so that scratch is allocated once.
        const Index tiles = count.product();
        std::atomic<Index> next = 0;
        executor.for_each(std::clamp<Index>(executor.threads, 1, tiles), [&](Index) {
            const detail::AlignedFloats scratch(tile_->scratch_floats());
            for (Index i = next++; i < tiles; i = next++) {
                executor.throw_if_cancelled();
                const Index3 cell{i / count.x / count.y, i / count.x % count.y, i % count.x};
                apply_tile(source, (first + cell) * period, region, out, scratch.data());
            }
        });
    }

private:
    FAUXSCOPE_LAZY void apply_tile(const Source& source, const Index3& corner, const Box& region,
                                   View<float> out, float* scratch) const {
        const Box part = Box{corner, corner + step()} & region;
        const View<float> target = out.crop(part.from(region.begin));
        const Box input{corner - reach_back_, corner - reach_back_ + tile_->shape()};
        if (!source(input, tile_->cleared(scratch))) return target.fill(0);
        tile_->convolve(scratch, part.from(corner - overlap_), target);
        // Every output of a transform depends on every input, so one of them tells.
        if (!std::isfinite(target(0, 0, 0)))
            throw InputError(concat("The image to convolve holds NaN, infinity or a value too ",
                                    "large to sum, in the ", input.shape(), " voxels from z ",
                                    input.begin.z, ", y ", input.begin.y, ", x ", input.begin.x,
                                    ". Replace such values first."));
    }

    Index3 overlap_, reach_back_;
    std::shared_ptr<const detail::TileConvolver> tile_;
};

/// Convolves `image` with a kernel of any size, whose centre is at index `shape / 2`, as
/// `scipy.ndimage.convolve` does. `out` has the image's shape and does not overlap it. To use one
/// kernel many times, keep a `Convolver`.
FAUXSCOPE_LAZY void convolve(View<const float> image, View<const float> kernel, View<float> out,
                             Border border = Border::zero, const Executor& executor = {}) {
    require_same_shape(image, out, "convolve");
    if (detail::share_voxels(image, out))
        throw InputError("convolve cannot write over its own input. Give it a separate output.");
    if (image.size() == 0) return detail::check_convolution_kernel(kernel);
    const auto source = [&](const Box& box, View<float> values) {
        detail::read_with_border(image, border, box, values);
        return true;
    };
    Convolver(kernel, image.shape()).apply(source, image.box(), out, executor);
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
