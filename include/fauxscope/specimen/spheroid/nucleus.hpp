#pragma once

#include <memory>

#include <fauxscope/scene/point_batch.hpp>
#include <fauxscope/specimen/spheroid/database.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Where a variant is, and which of the eight flips and swaps of y and x it has.
struct NucleusPose {
    Vec3 centre_um;
    float flip_y = 1, flip_x = 1;
    bool swapped = false;

    /// Between an offset from the centre and the variant's own axes.
    template <class T>
    FAUXSCOPE_INLINE Zyx<T> to_variant(const Zyx<T>& p) const {
        const T y = p.y * flip_y, x = p.x * flip_x;
        return {p.z, swapped ? x : y, swapped ? y : x};
    }
    template <class T>
    FAUXSCOPE_INLINE Zyx<T> to_offset(const Zyx<T>& p) const {
        return {p.z, (swapped ? p.x : p.y) * flip_y, (swapped ? p.y : p.x) * flip_x};
    }
    Ellipsoid to_offset(const Ellipsoid& e) const {
        return {e.zz,
                swapped ? e.xx : e.yy,
                swapped ? e.yy : e.xx,
                (swapped ? e.zx : e.zy) * flip_y,
                (swapped ? e.zy : e.zx) * flip_x,
                e.yx * flip_y * flip_x};
    }
    Bounds to_world(const Bounds& bounds) const {
        const Vec3 a = to_offset(bounds.low) + centre_um, b = to_offset(bounds.high) + centre_um;
        return {{a.z, std::min(a.y, b.y), std::min(a.x, b.x)},
                {b.z, std::max(a.y, b.y), std::max(a.x, b.x)}};
    }
};

/// A variant in place. It takes the place of whatever dye was there.
class SpheroidNucleus final : public Body {
public:
    SpheroidNucleus(std::shared_ptr<const NucleusVariant> variant, const NucleusPose& pose,
                    double brightness, double edge_um)
        : variant_(std::move(variant)),
          pose_(pose),
          brightness_(static_cast<float>(brightness)),
          edge_um_(edge_um) {}

    Bounds bounds_um() const override {
        return pose_.to_world(variant_->bounds())
            .grown(variant_->spill_um() + Vec3::all(2.3 * edge_um_));
    }

    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        // The edge widens to a sample's cell where that is coarser, or it would show as steps.
        const Vec3& step = patch.lattice.step_um;
        const double lateral = std::max(step.y, step.x);
        const auto level_width =
            static_cast<float>(5 * std::max(edge_um_ * edge_um_, lateral * lateral / 8));
        const auto upright_width = static_cast<float>(5 * step.z * step.z / 12);
        const NucleusVariant& variant = *variant_;
        const float spill = variant.fades() ? brightness_ : 0;
        const double reach_um = std::sqrt(level_width + upright_width) +
                                std::max(variant.spill_um().z, variant.spill_um().x);
        PointBatch::cover(
            patch, pose_.centre_um, pose_.to_offset(variant.hull()).grown(reach_um),
            [&](const PointBatch& batch) {
                PointBatch::Column cover, level, density;
                look_up(batch, cover, level);
                batch.for_each_vector([&](Index i) {
                    const Points p = batch.offsets(i);
                    const simd::Floats upright = p.z * p.z / (squared_length(p) + 1e-9f);
                    simd::store(&cover[i],
                                smooth_edge(simd::load(&cover[i]) /
                                            simd::sqrt(level_width + upright * upright_width)));
                });
                batch.for_each_vector([&](Index i) {
                    simd::store(&density[i], variant.density(simd::load(&level[i])));
                });
                const auto paint = [&](auto old, auto share, auto stored, auto own) {
                    const simd::Floats outside = old + variant.raw_density(stored) * spill;
                    // Blurred light adds up, so a real nucleus keeps the glow and halos that were
                    // there, though not the body of one that it displaces.
                    const simd::Floats kept = simd::min(old, own * (0.3f * spill));
                    return outside + (own * brightness_ + kept - outside) * share;
                };
                batch.write(dyes[0], paint, cover, level, density);
            });
    }

    void inside(const Patch& patch, Index, View<float> depth_um) const override {
        depth_um.fill(0);
        PointBatch::cover(patch, pose_.centre_um, pose_.to_offset(variant_->hull()),
                          [&](const PointBatch& batch) {
                              PointBatch::Column depth, level;
                              look_up(batch, depth, level);
                              batch.write(depth_um, [](auto, auto value) { return value; }, depth);
                          });
    }

private:
    void look_up(const PointBatch& batch, PointBatch::Column& inside_um,
                 PointBatch::Column& level) const {
        PointBatch::Column z, y, x;
        batch.for_each_vector([&](Index i) {
            const Points p = variant_->warp(pose_.to_variant(batch.offsets(i)));
            simd::store(&z[i], p.z);
            simd::store(&y[i], p.y);
            simd::store(&x[i], p.x);
        });
        batch.for_each_vector([&](Index i) {
            const auto values =
                variant_->look_up({simd::load(&z[i]), simd::load(&y[i]), simd::load(&x[i])});
            simd::store(&inside_um[i], values.inside_um);
            simd::store(&level[i], values.level);
        });
    }

    std::shared_ptr<const NucleusVariant> variant_;
    NucleusPose pose_;
    float brightness_;
    double edge_um_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
