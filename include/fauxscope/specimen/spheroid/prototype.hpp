#pragma once

#include <bit>
#include <utility>
#include <vector>

#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/math/ripples.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// One nucleus in voxels, procedural or cut from a real stack, with a margin round its mask.
struct NucleusPrototype {
    Vec3 voxel_um;
    Volume<float> inside_um;  ///< Distance to its surface, positive inside.
    Volume<float> density;    ///< Not negative; about 1 on average inside.
    /// Whether `density` fades out by itself, as real light does round an outline. If not, it goes
    /// on past the surface and is cut off there.
    bool fades = false;
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Points with an array for each axis, padded to 16 with repeats of the first.
class PointCloud {
public:
    PointCloud() = default;
    explicit PointCloud(const std::vector<Vec3>& points) {
        for (Index i = 0; i < round_up(std::ssize(points), 16); ++i)
            for (int axis = 0; axis < 3; ++axis)
                axes_[axis].push_back(static_cast<float>(points[i % std::ssize(points)][axis]));
    }

    Index size() const { return std::ssize(axes_.x); }
    Vec3 point(Index i) const { return {axes_.z[i], axes_.y[i], axes_.x[i]}; }
    Points load(Index i) const {
        return {simd::load(&axes_.z[i]), simd::load(&axes_.y[i]), simd::load(&axes_.x[i])};
    }
    void store(Index i, const Points& p) {
        for (int axis = 0; axis < 3; ++axis) simd::store(&axes_[axis][i], p[axis]);
    }

private:
    Zyx<std::vector<float>> axes_;
};

/// The measures of a prototype's mask. Positions are in µm from its centroid.
struct PrototypeShape {
    Vec3 centroid;  ///< In voxels.
    double diameter_um = 0;
    Vec3 margin_um;       ///< The most that the volume reaches past the mask.
    PointCloud surface;   ///< About a twelfth of the diameter apart.
    PointCloud interior;  ///< Evenly spread.
};

/// One point where the surface cuts a voxel's edge for each cube of `spacing_um` that it meets.
inline std::vector<Vec3> surface_points(const NucleusPrototype& prototype, const Vec3& centroid,
                                        double spacing_um) {
    const Volume<float>& inside = prototype.inside_um;
    const Vec3 per_voxel = prototype.voxel_um * (1 / spacing_um);
    Volume<std::uint8_t> taken((inside.shape().as<double>() * per_voxel).as<Index>() +
                               Index3::all(1));
    const Index strides[] = {inside.view().plane_stride(), inside.view().row_stride(), 1};
    std::vector<Vec3> points;
    const Index width = inside.shape().x - 1;
    for_each_voxel({{}, {inside.shape().z - 1, inside.shape().y - 1, 1}}, [&](const Index3& row) {
        const float* here = &inside[row];
        for (int axis = 0; axis < 3; ++axis) {
            const float* next = here + strides[axis];
            for (Index x = 0; x < width; x += simd::lanes) {
                unsigned cut = simd::lane_bits((simd::load(here + x, width - x) > 0.0f) ^
                                               (simd::load(next + x, width - x) > 0.0f));
                for (; cut != 0; cut &= cut - 1) {
                    const Index i = x + std::countr_zero(cut);
                    Vec3 at = Index3{row.z, row.y, i}.as<double>();
                    at[axis] += here[i] / (here[i] - next[i]);
                    if (std::exchange(taken[(at * per_voxel).as<Index>()], 1) == 0)
                        points.push_back((at - centroid) * prototype.voxel_um);
                }
            }
        }
    });
    return points;
}

inline PrototypeShape measure_prototype(const NucleusPrototype& prototype) {
    const Volume<float>& inside = prototype.inside_um;
    Index voxels = 0;
    Index3 sum;
    Box mask;
    for_each_voxel({{}, {inside.shape().z, inside.shape().y, 1}}, [&](const Index3& row) {
        const float* values = &inside[row];
        Index first = -1, last = -1, count = 0;
        for (Index x = 0; x < inside.shape().x; ++x) {
            if (values[x] <= 0) continue;
            if (count++ == 0) first = x;
            sum.x += last = x;
        }
        sum = sum + row * count;
        voxels += count;
        if (count > 0) mask = mask | Box{{row.z, row.y, first}, {row.z + 1, row.y + 1, last + 1}};
    });
    if (voxels == 0 || !inside.box().grown(Index3::all(-1)).contains(mask))
        throw InputError("A nucleus prototype's mask is empty or has no margin round it.");
    PrototypeShape shape;
    shape.centroid = sum.as<double>() * (1.0 / voxels);
    shape.diameter_um = math::cbrt(6 / std::numbers::pi * voxels * prototype.voxel_um.product());
    for (int axis = 0; axis < 3; ++axis)
        shape.margin_um[axis] = std::max(mask.begin[axis], inside.shape()[axis] - mask.end[axis]) *
                                prototype.voxel_um[axis];
    shape.surface = PointCloud(surface_points(prototype, shape.centroid, shape.diameter_um / 11));

    // Roberts's R3 sequence spreads any number of points evenly.
    constexpr Vec3 stride{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    std::vector<Vec3> interior;
    for (Index i = 0; interior.size() < 128 && i < 1 << 16; ++i) {
        const Vec3 turns = stride * static_cast<double>(i) + Vec3::all(0.5);
        const Vec3 at = (turns - turns.as<Index>().as<double>()) * mask.shape().as<double>() +
                        mask.begin.as<double>() - Vec3::all(0.5);
        if (interpolate(inside, at) > 0)
            interior.push_back((at - shape.centroid) * prototype.voxel_um);
    }
    if (interior.empty()) interior.emplace_back();
    shape.interior = PointCloud(interior);
    return shape;
}

/// A prototype's depth and density, packed into one word a voxel so that a lookup gathers once.
class NucleusVoxels {
public:
    struct Values {
        simd::Floats inside_um;
        simd::Floats level;  ///< Density as a share of `peak()`.
    };

    NucleusVoxels(const NucleusPrototype& prototype, View<const float> density,
                  const Vec3& centroid)
        : words_(density.shape()),
          per_um_((Vec3::all(1) / prototype.voxel_um).as<float>()),
          voxel_um_(prototype.voxel_um.as<float>()),
          centroid_(centroid.as<float>()),
          last_((density.shape().as<double>() - Vec3::all(1.001)).as<float>()),
          unit_um_(static_cast<float>(length(density.shape().as<double>() * prototype.voxel_um) /
                                      32767)) {
        const Index size = words_.size();
        simd::Floats peaks = simd::splat(1e-20f);
        for (Index i = 0; i < size; i += simd::lanes)
            peaks = simd::max(peaks, simd::load(density.data() + i, size - i));
        peak_ = greatest_lane(peaks);
        for (Index i = 0; i < size; i += simd::lanes) {
            const auto depth = simd::clamp(
                simd::load(prototype.inside_um.values().data() + i, size - i) / unit_um_, -32767,
                32767);
            const auto level =
                simd::clamp(simd::load(density.data() + i, size - i) * (65535 / peak_), 0, 65535);
            const auto word = simd::convert<simd::Ints>(simd::round(depth)) * 65536 +
                              simd::convert<simd::Ints>(simd::round(level));
            simd::store(words_.values().data() + i, word, size - i);
        }
    }

    float peak() const { return peak_; }

    /// Trilinear values at `p`, in µm from the centroid. Depth keeps falling outside the volume.
    FAUXSCOPE_INLINE Values at(const Points& p) const {
        using namespace simd;
        Zyx<Ints> cell;
        Points share, past;
        const auto locate = [&](int axis) {
            const Floats index = p[axis] * per_um_[axis] + centroid_[axis],
                         held = clamp(index, 0, last_[axis]);
            cell[axis] = convert<Ints>(held);
            share[axis] = held - convert<Floats>(cell[axis]);
            past[axis] = (index - held) * voxel_um_[axis];
        };
        locate(0);
        locate(1);
        locate(2);
        const auto row = static_cast<std::int32_t>(words_.shape().x),
                   plane = row * static_cast<std::int32_t>(words_.shape().y);
        const Ints first = cell.z * plane + cell.y * row + cell.x;
        const auto mix = [](const Values& a, const Values& b, const Floats& t) {
            return Values{a.inside_um + (b.inside_um - a.inside_um) * t,
                          a.level + (b.level - a.level) * t};
        };
        const auto unpack = [](const Ints& word) {
            return Values{convert<Floats>(word >> 16), convert<Floats>(word & 0xffff)};
        };
        const auto along_x = [&](Index offset) {
            const std::int32_t* words = words_.values().data() + offset;
            return mix(unpack(gather(words, first)), unpack(gather(words + 1, first)), share.x);
        };
        const Values raw = mix(mix(along_x(0), along_x(row), share.y),
                               mix(along_x(plane), along_x(plane + row), share.y), share.z);
        return {raw.inside_um * unit_um_ - sqrt(squared_length(past)), raw.level * (1.0f / 65535)};
    }

private:
    Volume<std::int32_t> words_;
    Zyx<float> per_um_, voxel_um_, centroid_, last_;
    float unit_um_, peak_ = 0;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
