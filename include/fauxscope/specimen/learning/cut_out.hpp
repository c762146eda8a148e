#pragma once

#include <vector>

#include <fauxscope/imgproc/distance.hpp>
#include <fauxscope/imgproc/regions.hpp>
#include <fauxscope/imgproc/resample.hpp>
#include <fauxscope/imgproc/smooth_field.hpp>
#include <fauxscope/specimen/learning/denoise.hpp>
#include <fauxscope/specimen/learning/least_squares.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// One object as it would look alone, on black and without noise.
struct CutOut {
    Box box;  ///< In the image's voxels; it may reach past the border.
    Volume<std::uint8_t> mask;
    Volume<float> light;    ///< In counts, not negative, and 0 on the faces that have a margin.
    double brightness = 0;  ///< The mean of `light` in the mask.
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The light round an object, as a constant plus blurred copies of the light within it.
class HaloFit {
public:
    /// `usable` marks the voxels of `light` that are in the image and in no label.
    FAUXSCOPE_LAZY HaloFit(const Volume<float>& light, const Volume<std::uint8_t>& mask,
                           const Volume<std::uint8_t>& usable, const Index3& margin) {
        std::vector<float> around;
        const Index stride = light.size() / 12'000 | 1;
        for (Index i = 0; i < light.size(); i += stride) {
            if (usable.values()[i] == 0) continue;
            voxels_.push_back(i);
            around.push_back(light.values()[i]);
        }
        const double dark = around.empty() ? 0 : quantile(around, 0.25);
        Volume<float> own(light.shape());
        for (Index i = 0; i < own.size(); ++i)
            if (mask.values()[i] != 0)
                own.values()[i] = static_cast<float>(std::max(light.values()[i] - dark, 0.0));
        blur_copies(own, margin);
        fit(around, dark);
    }

    double background() const { return fit_.constant; }
    FAUXSCOPE_LAZY double halo(Index voxel) const {
        double sum = 0;
        for (std::size_t k = 0; k < copies_.size(); ++k)
            sum += fit_.amounts[k] * copies_[k].values()[voxel];
        return sum;
    }

private:
    FAUXSCOPE_LAZY void blur_copies(const Volume<float>& own, const Index3& margin) {
        const auto widths = [](Index room) {
            const double widest = std::max(room / 2.8, 0.6);
            return room == 0 ? std::vector{0.0} : std::vector{0.6, std::sqrt(0.6 * widest), widest};
        };
        for (const double lateral : widths(std::min(margin.y, margin.x))) {
            Volume<float> flat(own.shape());
            gaussian_blur(own, flat, {0, lateral, lateral}, Border::zero);
            for (const double axial : widths(margin.z))
                gaussian_blur(flat, copies_.emplace_back(own.shape()), {axial, 0, 0}, Border::zero);
        }
    }

    /// Unlabelled neighbours only ever add light. So voxels far above the fit lose their weight,
    /// measured against the scatter of those below it.
    FAUXSCOPE_LAZY void fit(const std::vector<float>& around, double dark) {
        const Index terms = std::ssize(copies_);
        fit_ = {dark, std::vector<double>(terms)};
        fit_.amounts[0] = 1;
        std::vector<double> row(terms + 1), halos(around.size());
        for (int round = 0; round < 5 && !around.empty(); ++round) {
            std::vector<double> below{0};
            for (std::size_t i = 0; i < around.size(); ++i) {
                halos[i] = halo(voxels_[i]);
                if (const double gap = fit_.constant + halos[i] - around[i]; gap > 0)
                    below.push_back(gap);
            }
            const double scatter = 3 * median(below) + 1e-20;
            LightRegression regression(terms);
            for (std::size_t i = 0; i < around.size(); ++i) {
                for (Index k = 0; k < terms; ++k) row[k] = copies_[k].values()[voxels_[i]];
                row[terms] = around[i];
                const double above = std::max(around[i] - fit_.constant - halos[i], 0.0) /
                                     (scatter + 0.5 * halos[i]);
                regression.add(row, 1 / ((1 + above * above) * (1 + above * above)));
            }
            fit_ = regression.solve();
        }
    }

    std::vector<Index> voxels_;
    std::vector<Volume<float>> copies_;
    LightRegression::Fit fit_;
};

/// Outside the mask, replaces `cut.light` by the fitted halo, which fades to 0 across the margin.
/// The first voxels keep their own light as far as it is plausible, since they hold the edge.
FAUXSCOPE_LAZY void isolate_light(CutOut& cut, const Volume<std::uint8_t>& usable,
                                  const Index3& margin) {
    const HaloFit fit(cut.light, cut.mask, usable, margin);
    Volume<std::uint8_t> outside = cut.mask;
    for (std::uint8_t& value : outside.values()) value = value == 0;
    Vec3 per_margin;
    for (int axis = 0; axis < 3; ++axis) per_margin[axis] = 1.0 / std::max<Index>(margin[axis], 1);
    const Volume<float> voxels_away = distance_to_background(outside, Vec3::all(1));
    const Volume<float> margins_away = distance_to_background(outside, per_margin);
    Index inside = 0;
    for (Index i = 0; i < cut.light.size(); ++i) {
        double light = std::max(cut.light.values()[i] - fit.background(), 0.0);
        if (outside.values()[i] == 0) {
            cut.brightness += light;
            ++inside;
        } else {
            const double halo = fit.halo(i);
            const double trust =
                usable.values()[i] * std::clamp(1.5 - 0.5 * voxels_away.values()[i], 0.0, 1.0);
            const double left = std::clamp(2.5 * (0.999 - margins_away.values()[i]), 0.0, 1.0);
            light = (halo + trust * (std::min(light, 1.5 * halo) - halo)) * left * left *
                    (3 - 2 * left);
        }
        cut.light.values()[i] = static_cast<float>(light);
    }
    cut.brightness /= static_cast<double>(inside);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Cuts `region` of `ids` out of `image`, with `margin` voxels round it: at least 2, but 0 along z
/// in a plane. It removes the camera's noise, the light of neighbours, labelled or not, and the
/// local background. That is taken to be level, after subtracting `uneven` if it has values; the
/// lattice of that field counts in the image's voxels.
FAUXSCOPE_LAZY CutOut cut_out(View<const float> image, View<const Label> ids,
                              const RegionStats& region, const Index3& margin,
                              const CameraParams& camera, const SmoothField& uneven = {}) {
    const Box box = region.box.grown(margin), seen = box & image.box();
    CutOut cut{box, Volume<std::uint8_t>(box.shape()), Volume<float>(box.shape())};
    Volume<std::uint8_t> usable(box.shape());
    Volume<float> light = without_noise(image.crop(seen), camera);
    if (!uneven.empty())
        add_scaled(light,
                   resample(uneven.values, uneven.lattice, {Vec3::all(1), seen.begin.as<double>()},
                            seen.shape()),
                   -1);
    cut.light.view().crop(seen.from(box.begin)).assign(light);
    for_each_voxel(seen, [&](const Index3& p) {
        cut.mask[p - box.begin] = ids[p] == region.id;
        usable[p - box.begin] = ids[p] == 0;
    });
    detail::isolate_light(cut, usable, margin);
    return cut;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
