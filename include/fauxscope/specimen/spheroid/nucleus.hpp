#pragma once

#include <memory>

#include <fauxscope/scene/scene.hpp>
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
        const float spill = variant.fades() ? 1 : 0;
        const double reach_um = std::sqrt(level_width + upright_width) +
                                std::max(variant.spill_um().z, variant.spill_um().x);
        update(patch, reach_um, dyes[0], [&](const Points& p, const simd::Floats& old) {
            const auto [inside, level] = variant.at(pose_.to_variant(p));
            const simd::Floats upright = p.z * p.z / (squared_length(p) + 1e-9f);
            const simd::Floats cover =
                smooth_edge(inside / simd::sqrt(level_width + upright * upright_width));
            if (!variant.fades() && !simd::any(cover > 0.0f)) return old;
            const simd::Floats outside = old + variant.raw_density(level) * (spill * brightness_);
            return outside + (variant.density(level) * brightness_ - outside) * cover;
        });
    }

    void inside(const Patch& patch, Index, View<float> depth_um) const override {
        depth_um.fill(0);
        update(patch, 0, depth_um,
               [&](const Points& p, auto) { return variant_->at(pose_.to_variant(p)).inside_um; });
    }

private:
    /// `values = formula(offset from the centre, values)` within `reach_um` of the outer sphere.
    template <class Formula>
    void update(const Patch& patch, double reach_um, View<float> values,
                const Formula& formula) const {
        const Lattice& lattice = patch.lattice;
        const double radius = variant_->outer_um() + reach_um, per_um = 1 / lattice.step_um.x;
        const double middle = (pose_.centre_um.x - lattice.origin_um.x) * per_um;
        const auto anchor = static_cast<Index>(middle);
        const auto step = static_cast<float>(lattice.step_um.x),
                   shift = static_cast<float>((anchor - middle) * lattice.step_um.x);
        for (Index y = patch.box.begin.y; y < patch.box.end.y; ++y) {
            const Vec3 row = lattice.position_um({patch.box.begin.z, y, 0}) - pose_.centre_um;
            const double room = radius * radius - row.z * row.z - row.y * row.y;
            if (room <= 0) continue;
            const auto half = static_cast<Index>(std::sqrt(room) * per_um) + 1;
            const Index end = std::min(anchor + half + 1, patch.box.end.x);
            const simd::Floats z_um = simd::splat(static_cast<float>(row.z)),
                               y_um = simd::splat(static_cast<float>(row.y));
            for (Index x = std::max(anchor - half, patch.box.begin.x); x < end; x += simd::lanes) {
                float* at = &values(0, y - patch.box.begin.y, x - patch.box.begin.x);
                const Points p{z_um, y_um, counting_from(x - anchor) * step + shift};
                simd::store(at, formula(p, simd::load(at, end - x)), end - x);
            }
        }
    }

    std::shared_ptr<const NucleusVariant> variant_;
    NucleusPose pose_;
    float brightness_;
    double edge_um_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
