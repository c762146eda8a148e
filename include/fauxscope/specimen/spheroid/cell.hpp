#pragma once

#include <memory>

#include <fauxscope/scene/point_batch.hpp>
#include <fauxscope/specimen/spheroid/database.hpp>
#include <fauxscope/specimen/spheroid/walls.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The nucleus of one cell.
struct CellNucleus {
    std::shared_ptr<const NucleusVariant> variant{};
    LinearMap to_variant{};  ///< From an offset to the cell's centre.
    Walls walls{};
    double edge_um = 0;
    float brightness = 1;
};

/// What lies round the nucleus: the part of a ball that its walls leave.
struct CellBody {
    double reach_um = 0;  ///< The ball's radius; 0 if only the nucleus is drawn.
    Walls walls{};
    Index membrane_dye = -1;  ///< Below 0 for none.
    double membrane_um = 0;
    float membrane = 1;
    Ripples mottle{};
    Ripples sway{};  ///< Bends the walls. It is the same for all cells, so they still fit together.
};

/// The dye of a cell's population, and its density in each compartment.
struct CellMarker {
    Index dye = -1;
    float nucleus = 0, cytoplasm = 0;
};

/// The half width of an edge, for `smooth_edge`, as a function of the offset from a round body's
/// centre. It widens to a sample's cell where that is coarser, or it would show as steps.
class EdgeWidth {
public:
    EdgeWidth(double sigma_um, const Vec3& step_um, double cell_share)
        : level_(static_cast<float>(
              5 * std::max(sigma_um * sigma_um, std::max(step_um.y, step_um.x) *
                                                    std::max(step_um.y, step_um.x) * cell_share))),
          upright_(static_cast<float>(5 * step_um.z * step_um.z * cell_share * 2 / 3)) {}

    double most_um() const { return std::sqrt(level_ + upright_); }
    FAUXSCOPE_INLINE simd::Floats at(const Points& p) const {
        return simd::sqrt(level_ + p.z * p.z / (squared_length(p) + 1e-9f) * upright_);
    }

private:
    float level_, upright_;
};

/// One cell of a spheroid. Layer 0 is its nucleus, which takes the place of whatever dye was
/// there, and layer 1 the whole cell.
class SpheroidCell final : public Body {
public:
    SpheroidCell(const Vec3& centre_um, CellNucleus nucleus, CellBody body,
                 const CellMarker& marker)
        : centre_um_(centre_um),
          nucleus_(std::move(nucleus)),
          body_(std::move(body)),
          marker_(marker),
          hull_(nucleus_.variant->hull().before(nucleus_.to_variant)),
          scale_(static_cast<float>(1 / math::cbrt(std::abs(nucleus_.to_variant.determinant())))) {
        for (int axis = 0; axis < 3; ++axis)
            rows_[axis] = nucleus_.to_variant.rows[axis].as<float>();
    }

    Bounds bounds_um() const override {
        Vec3 half = hull_.half_size() + nucleus_.variant->spill_um() * scale_ +
                    Vec3::all(2.3 * nucleus_.edge_um);
        for (int axis = 0; axis < 3; ++axis)
            half[axis] = std::max(half[axis], body_.reach_um + 5 * body_.membrane_um);
        return Bounds{centre_um_, centre_um_}.grown(half);
    }

    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        if (body_.membrane_dye >= 0 || marker_.cytoplasm > 0) deposit_body(patch, dyes);
        deposit_nucleus(patch, dyes);
    }

    void inside(const Patch& patch, Index layer, View<float> depth_um) const override {
        depth_um.fill(0);
        // In its own nucleus, a cell lies deeper than any other can.
        const float lead_um = layer == 0 ? 0 : static_cast<float>(body_.reach_um);
        const auto nuclear = [=](auto, auto depth) {
            return simd::select(depth > 0.0f, depth + lead_um, depth);
        };
        const auto deepest = [](auto old, auto depth) { return simd::max(old, depth); };
        PointBatch::Column depth, level;
        PointBatch::cover(patch, centre_um_, hull_, [&](const PointBatch& batch) {
            look_up(batch, depth, level);
            batch.write(depth_um, nuclear, depth);
        });
        if (layer == 0) return;
        PointBatch::cover(patch, centre_um_, Ellipsoid::ball(body_.reach_um),
                          [&](const PointBatch& batch) {
                              body_depth(batch, depth);
                              batch.write(depth_um, deepest, depth);
                          });
    }

private:
    FAUXSCOPE_LAZY void look_up(const PointBatch& batch, PointBatch::Column& inside_um,
                                PointBatch::Column& level) const {
        const NucleusVariant& variant = *nucleus_.variant;
        PointBatch::Column z, y, x;
        batch.for_each_vector([&](Index i) {
            const Points offset = batch.offsets(i);
            const Points p =
                variant.warp({dot(offset, rows_[0]), dot(offset, rows_[1]), dot(offset, rows_[2])});
            simd::store(&z[i], p.z);
            simd::store(&y[i], p.y);
            simd::store(&x[i], p.x);
        });
        batch.for_each_vector([&](Index i) {
            const auto values =
                variant.look_up({simd::load(&z[i]), simd::load(&y[i]), simd::load(&x[i])});
            simd::store(&inside_um[i], values.inside_um * scale_);
            simd::store(&level[i], values.level);
        });
        if (nucleus_.walls.all.empty()) return;
        batch.for_each_vector([&](Index i) {
            const simd::Floats free = simd::load(&inside_um[i]),
                               pressed = nucleus_.walls.press(batch.offsets(i), free);
            simd::store(&inside_um[i], pressed);
            // Light that fades out by itself must also end where a wall cuts the nucleus off.
            // It is half at the wall, as at a blurred edge, and stays where no wall is near.
            if (!variant.fades()) return;
            const simd::Floats left = (smooth_edge(pressed) + 0.02f) / (smooth_edge(free) + 0.02f);
            simd::store(&level[i], simd::load(&level[i]) * left);
        });
    }

    FAUXSCOPE_LAZY void deposit_nucleus(const Patch& patch,
                                        std::span<const View<float>> dyes) const {
        const NucleusVariant& variant = *nucleus_.variant;
        const EdgeWidth width(nucleus_.edge_um, patch.lattice.step_um, 1.0 / 8);
        const float brightness = nucleus_.brightness, spill = variant.fades() ? brightness : 0;
        const auto paint = [&](auto old, auto share, auto stored, auto own) {
            const simd::Floats outside = old + variant.raw_density(stored) * spill;
            // Blurred light adds up, so a real nucleus keeps the glow and halos that were there,
            // though not the body of one that it displaces.
            const simd::Floats kept = simd::min(old, own * (0.3f * spill));
            return outside + (own * brightness + kept - outside) * share;
        };
        const auto mark = [&](auto old, auto share, auto own) {
            return old + ((0.6f + own * 0.4f) * marker_.nucleus - old) * share;
        };
        const double reach_um =
            width.most_um() + std::max(variant.spill_um().z, variant.spill_um().x) * scale_;
        PointBatch::cover(patch, centre_um_, hull_.grown(reach_um), [&](const PointBatch& batch) {
            PointBatch::Column cover, level, density;
            look_up(batch, cover, level);
            batch.for_each_vector([&](Index i) {
                simd::store(&cover[i],
                            smooth_edge(simd::load(&cover[i]) / width.at(batch.offsets(i))));
            });
            batch.for_each_vector(
                [&](Index i) { simd::store(&density[i], variant.density(simd::load(&level[i]))); });
            batch.write(dyes[0], paint, cover, level, density);
            if (marker_.dye >= 0) batch.write(dyes[marker_.dye], mark, cover, density);
        });
    }

    FAUXSCOPE_LAZY void body_depth(const PointBatch& batch, PointBatch::Column& depth_um) const {
        const auto reach_um = static_cast<float>(body_.reach_um);
        const Zyx<float> at = centre_um_.as<float>();
        const Points centre{simd::splat(at.z), simd::splat(at.y), simd::splat(at.x)};
        batch.for_each_vector([&](Index i) {
            const Points p = batch.offsets(i);
            const Points bent = body_.sway.displace(p + centre, 0.03f * reach_um) - centre;
            simd::store(&depth_um[i],
                        body_.walls.press(bent, reach_um - simd::sqrt(squared_length(p))));
        });
    }

    /// Two cells that touch each give half of the membrane between them.
    FAUXSCOPE_LAZY void deposit_body(const Patch& patch, std::span<const View<float>> dyes) const {
        const EdgeWidth width(body_.membrane_um, patch.lattice.step_um, 1.0 / 4);
        const auto thickness =
            static_cast<float>(std::sqrt(5.0) * body_.membrane_um * body_.membrane);
        const auto add = [](auto old, auto own) { return old + own; };
        PointBatch::cover(
            patch, centre_um_, Ellipsoid::ball(body_.reach_um + width.most_um()),
            [&](const PointBatch& batch) {
                PointBatch::Column depth, membrane, cytoplasm;
                body_depth(batch, depth);
                batch.for_each_vector([&](Index i) {
                    const Points p = batch.offsets(i);
                    const simd::Floats per_um = 1.0f / width.at(p),
                                       t = simd::load(&depth[i]) * per_um;
                    const simd::Floats mottle = body_.mottle.value(p), cover = smooth_edge(t);
                    const simd::Floats sheet =
                        simd::max(1.0f - t * t, simd::Floats{}) * per_um * thickness;
                    simd::store(&membrane[i], sheet * (0.7f + mottle * 0.13f) +
                                                  cover * (0.045f + mottle * 0.012f));
                    simd::store(&cytoplasm[i], cover * (1.0f + mottle * 0.2f) * marker_.cytoplasm);
                });
                if (body_.membrane_dye >= 0) batch.write(dyes[body_.membrane_dye], add, membrane);
                if (marker_.cytoplasm > 0) batch.write(dyes[marker_.dye], add, cytoplasm);
            });
    }

    Vec3 centre_um_;
    CellNucleus nucleus_;
    CellBody body_;
    CellMarker marker_;
    Ellipsoid hull_;
    float scale_;
    std::array<Zyx<float>, 3> rows_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
