#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include <fauxscope/core/volume.hpp>
#include <fauxscope/math/fft_plan.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The least size, from `size` up, that `fft` takes: one with no prime factor above 5.
inline Index fft_size(Index size) {
    if (size > limits::side)
        throw LimitError(concat("A Fourier transform of ", size, " values is past the limit of ",
                                limits::side, " along one axis. Make it smaller."));
    for (size = std::max<Index>(size, 1);; ++size) {
        Index rest = size;
        while (const Index radix = detail::fft_radix(rest)) rest /= radix;
        if (rest == 1) return size;
    }
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Whether two views have a voxel in common. They may interleave, as crops of one volume do.
inline bool share_voxels(View<const float> a, View<const float> b) {
    if (a.size() == 0 || b.size() == 0) return false;
    // Walks both views' rows in order of address.
    const auto start = [](View<const float> view, Index row) {
        const Index height = view.shape().y;
        return reinterpret_cast<std::uintptr_t>(view.row(row / height, row % height).data());
    };
    const Index a_rows = a.shape().z * a.shape().y, b_rows = b.shape().z * b.shape().y;
    for (Index i = 0, j = 0; i < a_rows && j < b_rows;) {
        if (start(a, i) + a.shape().x * sizeof(float) <= start(b, j))
            ++i;
        else if (start(b, j) + b.shape().x * sizeof(float) <= start(a, i))
            ++j;
        else
            return true;
    }
    return false;
}

/// Up to a vector's worth of lines, of one part of a volume.
struct StridedLines {
    float* data;
    Index count;
    Index along, across;  ///< Strides within a line, and from one line to the next.
};

/// Copies `size` elements of `lines` into consecutive vectors.
inline void gather_lines(const StridedLines& lines, Index size, float* vectors) {
    constexpr Index lanes = simd::lanes;
    Index i = 0;
    if (lines.across == 1) {
        for (; i < size; ++i)
            simd::store(vectors + i * lanes, simd::load(lines.data + i * lines.along, lines.count));
    } else if (lines.along == 1 && lines.count == lanes) {
        for (; i + lanes <= size; i += lanes)
            simd::transpose(lines.data + i, lines.across, vectors + i * lanes, lanes);
    }
    for (; i < size; ++i) {
        simd::store(vectors + i * lanes, simd::Floats{});
        for (Index line = 0; line < lines.count; ++line)
            vectors[i * lanes + line] = lines.data[i * lines.along + line * lines.across];
    }
}

/// The reverse of `gather_lines`.
inline void scatter_lines(const float* vectors, Index size, const StridedLines& lines) {
    constexpr Index lanes = simd::lanes;
    Index i = 0;
    if (lines.across == 1) {
        for (; i < size; ++i)
            simd::store(lines.data + i * lines.along, simd::load(vectors + i * lanes), lines.count);
    } else if (lines.along == 1 && lines.count == lanes) {
        for (; i + lanes <= size; i += lanes)
            simd::transpose(vectors + i * lanes, lanes, lines.data + i, lines.across);
    }
    for (; i < size; ++i)
        for (Index line = 0; line < lines.count; ++line)
            lines.data[i * lines.along + line * lines.across] = vectors[i * lanes + line];
}

inline void fft_along(int axis, View<float> re, View<float> im, float scale) {
    constexpr Index lanes = simd::lanes;
    const Index3 shape = re.shape();
    const Index size = shape[axis];
    const int across = axis == 2 ? 1 : 2, outer = 3 - axis - across;
    const FftPlan plan(size);
    const AlignedFloats buffer(3 * size * lanes);
    float* const parts[] = {buffer.data(), buffer.data() + size * lanes};
    float* const ordered = buffer.data() + 2 * size * lanes;
    Index3 first;
    const auto lines_of = [&](int part) {
        const View<float>& view = part == 0 ? re : im;
        const Index3 strides{view.plane_stride(), view.row_stride(), 1};
        return StridedLines{&view[first], std::min(lanes, shape[across] - first[across]),
                            strides[axis], strides[across]};
    };
    for (; first[outer] < shape[outer]; ++first[outer]) {
        for (first[across] = 0; first[across] < shape[across]; first[across] += lanes) {
            for (int part = 0; part < 2; ++part) gather_lines(lines_of(part), size, parts[part]);
            plan.forward({parts[0], parts[1], lanes});
            for (int part = 0; part < 2; ++part) {
                for (Index i = 0; i < size; ++i)
                    simd::store(ordered + plan.frequency(i) * lanes,
                                simd::load(parts[part] + i * lanes) * scale);
                scatter_lines(ordered, size, lines_of(part));
            }
        }
    }
}

inline void fft_all_axes(View<float> re, View<float> im, bool normalised, std::string_view caller) {
    require_same_shape(re, im, caller);
    const Index3 shape = re.shape();
    if (re.size() == 0) return;
    const Index3 supported{fft_size(shape.z), fft_size(shape.y), fft_size(shape.x)};
    if (supported != shape)
        throw InputError(concat(caller, " got a shape of ", shape, ", but needs sides with no ",
                                "prime factor above 5. Pad it to ", supported, " (see fft_size)."));
    if (share_voxels(re, im))
        throw InputError(concat(caller, " got real and imaginary parts that overlap in memory. ",
                                "Give each its own array."));
    for (int axis = 0; axis < 3; ++axis)
        if (shape[axis] > 1) fft_along(axis, re, im, normalised ? 1.0f / shape[axis] : 1);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The discrete Fourier transform of `re + i im` along every axis, in place, with the sign, order
/// and scale of NumPy's `fftn`. Each side must be a size that `fft_size` gives.
inline void fft(View<float> re, View<float> im) { detail::fft_all_axes(re, im, false, "fft"); }

/// Undoes `fft`, so it divides by the number of voxels, like NumPy's `ifftn`.
inline void inverse_fft(View<float> re, View<float> im) {
    detail::fft_all_axes(im, re, true, "inverse_fft");  // Swapping the parts flips the sign.
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
