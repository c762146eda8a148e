#pragma once

#include <array>
#include <vector>

#include <fauxscope/specimen/learning/background.hpp>
#include <fauxscope/specimen/learning/least_squares.hpp>
#include <fauxscope/specimen/spheroid/learn_culture.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The light of a real stack that belongs to no one nucleus.
struct StrayLight {
    double dark = 0;    ///< The counts far from the culture.
    HazeParams haze{};  ///< Its share is of all the specimen's light.
    SmoothField field;  ///< The counts of both, on a lattice that counts in voxels.
};

/// Explains the voxels between and round the nuclei as a constant, an even glow in the tissue, and
/// a blurred copy of the nuclei's light.
class HazeFit {
public:
    /// `coarse` and `near`, which is 1 on and near nuclei, share a lattice that counts in voxels.
    FAUXSCOPE_LAZY HazeFit(const SmoothField& coarse, View<const std::uint8_t> near,
                           const Vec3& extent, const Vec3& voxel_um, const CultureOutline& tissue)
        : extent_(extent), voxel_um_(voxel_um) {
        Volume<float> part(near.shape());
        for_each_voxel(part.box(), [&](const Index3& p) { part[p] = near[p]; });
        const Vec3 cell = extent * 0.3 / coarse.lattice.step_um;
        near_ = coarsened(part, cell).values;
        map_voxels(
            part.view(), [](auto w, auto v) { return w * v; }, part.view(), coarse.values.view());
        near_counts_ = coarsened(part, cell).values;
        counts_ = coarsened(coarse.values, cell);
        const Lattice& inner = counts_.lattice;
        counts_.lattice = {inner.step_um * coarse.lattice.step_um,
                           coarse.lattice.origin_um + inner.origin_um * coarse.lattice.step_um};
        for_each_voxel(near_.box(), [&](const Index3& p) {
            if (near_[p] < 0.01f)
                gaps_.push_back({p, tissue.holds(counts_.lattice.position_um(p) * voxel_um)});
        });
    }

    /// Where nuclei leave no gaps, all is taken for their own light above `offset`.
    FAUXSCOPE_LAZY StrayLight best(double offset) const {
        const double dark = std::min<double>(offset, quantile(counts_.values.values(), 0));
        Trial best{{dark, {}, {counts_.lattice, Volume<float>(near_.shape(), dark)}}};
        if (gaps_.size() < 50) return best.light;
        best = tried(best.light, 0.6, 1);
        for (const double factor : {1.6, 1.6, 1.25, 1.12}) {
            const StrayLight before = best.light;
            best = tried(before, best.lateral, best.axial);
            for (const double by : {factor, 1 / factor}) {
                for (const bool lateral : {true, false}) {
                    Trial trial = tried(before, std::max(best.lateral * (lateral ? by : 1), 0.3),
                                        std::max(best.axial * (lateral ? 1 : by), 0.5));
                    if (trial.error < best.error) best = std::move(trial);
                }
            }
        }
        return best.light;
    }

private:
    struct Gap {
        Index3 at;
        bool in_tissue;
    };
    struct Trial {
        StrayLight light;
        double lateral = 0, axial = 0;  ///< The σ, in extents of a nucleus.
        double error = 0;
    };

    /// The nuclei's own light is what `before` leaves of theirs.
    FAUXSCOPE_LAZY Trial tried(const StrayLight& before, double lateral, double axial) const {
        const Vec3 extent_um = extent_ * voxel_um_;
        const double lateral_um = lateral * (extent_um.y + extent_um.x) / 2;
        const Vec3 sigma_um{axial * extent_um.z, lateral_um, lateral_um};
        Volume<float> wide(near_.shape());
        map_voxels(
            wide.view(), [](auto counts, auto share, auto stray) { return counts - share * stray; },
            near_counts_.view(), near_.view(), before.field.values.view());
        gaussian_blur(wide, wide, sigma_um / voxel_um_ / counts_.lattice.step_um, Border::nearest);
        LightRegression regression(2);
        for (const Gap& gap : gaps_)
            regression.add(std::array<double, 3>{wide[gap.at], gap.in_tissue ? 1.0 : 0.0,
                                                 counts_.values[gap.at]});
        const LightRegression::Fit fit = regression.solve();
        const double ratio = std::min(fit.amounts[0], 3.0);
        for (float& value : wide.values()) value = static_cast<float>(fit.constant + ratio * value);
        return {{fit.constant,
                 {ratio / (1 + ratio), lateral_um, sigma_um.z},
                 {counts_.lattice, std::move(wide)}},
                lateral,
                axial,
                fit.error};
    }

    Vec3 extent_, voxel_um_;
    SmoothField counts_;
    Volume<float> near_, near_counts_;  ///< The share of each cell near nuclei, and its light.
    std::vector<Gap> gaps_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
