#pragma once

#include <array>

#include <fauxscope/math/ellipsoid.hpp>
#include <fauxscope/math/ripples.hpp>
#include <fauxscope/scene/scene.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// Some of a patch's points, from several rows, packed into full vectors. A body with a long
/// formula takes them through it in a few short loops: the processor overlaps the turns of a short
/// loop, where it would wait out each turn of a long one.
class PointBatch {
public:
    static constexpr Index capacity = 512;
    /// One value for each point.
    using Column = std::array<float, capacity + simd::lanes>;

    /// Calls `use(batch)` until all points of `patch` that lie in `reach`, about `centre_um`, have
    /// been in one. A few just outside are too; which ones does not depend on the patch's extent.
    template <class Use>
    static void cover(const Patch& patch, const Vec3& centre_um, const Ellipsoid& reach,
                      const Use& use) {
        const Lattice& lattice = patch.lattice;
        const double per_um = 1 / lattice.step_um.x,
                     middle = (centre_um.x - lattice.origin_um.x) * per_um;
        const double per_xx = per_um / reach.xx;
        const auto anchor = static_cast<Index>(middle);
        const auto step = static_cast<float>(lattice.step_um.x);
        const auto shift = static_cast<float>((anchor - middle) * lattice.step_um.x);
        PointBatch batch;
        batch.z_um_ = static_cast<float>(lattice.position_um(patch.box.begin).z - centre_um.z);
        for (Index y = patch.box.begin.y; y < patch.box.end.y; ++y) {
            const Vec3 row{batch.z_um_, lattice.position_um({0, y, 0}).y - centre_um.y, 0};
            const double slant = reach.zx * row.z + reach.yx * row.y;
            const double room = slant * slant - reach.xx * (reach.form(row) - 1);
            if (room <= 0) continue;
            const double half = std::sqrt(room);
            Index x = std::max(static_cast<Index>(std::ceil(middle - (slant + half) * per_xx)),
                               patch.box.begin.x);
            const Index end = std::min(
                static_cast<Index>(std::ceil(middle - (slant - half) * per_xx)), patch.box.end.x);
            while (x < end) {
                const Index count = std::min(end - x, capacity - batch.size_);
                batch.runs_[batch.run_count_++] = {y - patch.box.begin.y, x - patch.box.begin.x,
                                                   count};
                for (Index i = 0; i < count; i += simd::lanes) {
                    simd::store(&batch.y_um_[batch.size_ + i],
                                simd::splat(static_cast<float>(row.y)));
                    simd::store(&batch.x_um_[batch.size_ + i],
                                counting_from(x + i - anchor) * step + shift);
                }
                x += count;
                batch.size_ += count;
                if (batch.size_ == capacity || batch.run_count_ == most_runs) batch.flush(use);
            }
        }
        if (batch.size_ > 0) batch.flush(use);
    }

    /// Calls `step(i)` with the first point of each vector. The last may hold spare points.
    template <class Step>
    FAUXSCOPE_INLINE void for_each_vector(const Step& step) const {
        for (Index i = 0; i < size_; i += simd::lanes) step(i);
    }
    /// In µm from the centre.
    FAUXSCOPE_INLINE Points offsets(Index i) const {
        return {simd::splat(z_um_), simd::load(&y_um_[i]), simd::load(&x_um_[i])};
    }
    /// `plane = formula(plane, columns...)` at the batch's points; `plane` goes with the patch.
    template <class Formula, class... Columns>
    FAUXSCOPE_INLINE void write(View<float> plane, const Formula& formula,
                                const Columns&... columns) const {
        for (Index r = 0, i = 0; r < run_count_; i += runs_[r++].count) {
            float* at = &plane(0, runs_[r].y, runs_[r].x);
            map_row({at, static_cast<std::size_t>(runs_[r].count)}, formula, at, &columns[i]...);
        }
    }

private:
    struct Run {
        Index y, x, count;
    };
    static constexpr Index most_runs = 64;

    template <class Use>
    void flush(const Use& use) {
        simd::store(&y_um_[size_], simd::Floats{});
        simd::store(&x_um_[size_], simd::Floats{});
        use(*this);
        size_ = run_count_ = 0;
    }

    float z_um_ = 0;
    Index size_ = 0, run_count_ = 0;
    alignas(64) Column y_um_, x_um_;
    std::array<Run, most_runs> runs_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
