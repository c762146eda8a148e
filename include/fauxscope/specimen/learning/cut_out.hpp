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

/// The light round objects, as a constant plus blurred copies of the light within them.
class HaloFit {
public:
    /// `usable` marks the voxels of `light` that are in the image and in no label; those outside
    /// the image are 0. Labelled neighbours are taken to have halos like that of `mask`.
    FAUXSCOPE_LAZY HaloFit(const Volume<float>& light, const Volume<std::uint8_t>& mask,
                           const Volume<std::uint8_t>& usable, const Index3& margin) {
        std::vector<Index> voxels;
        const Index stride = light.size() / 12'000 | 1;
        for (Index i = 0; i < light.size(); i += stride) {
            if (usable.values()[i] == 0) continue;
            voxels.push_back(i);
            around_.push_back(light.values()[i]);
        }
        const double dark = around_.empty() ? 0 : quantile(around_, 0.25);
        Volume<float> own(light.shape()), labelled(light.shape());
        for (Index i = 0; i < own.size(); ++i) {
            if (usable.values()[i] != 0 || light.values()[i] == 0) continue;
            labelled.values()[i] = static_cast<float>(std::max(light.values()[i] - dark, 0.0));
            if (mask.values()[i] != 0) own.values()[i] = labelled.values()[i];
        }
        fit_.constant = dark;
        for_each_blur(labelled, margin, [&](const Volume<float>& copy) {
            fit_.amounts.push_back(fit_.amounts.empty() ? 1 : 0);
            for (const Index i : voxels) terms_.push_back(copy.values()[i]);
        });
        for (int round = 0; round < 5 && !around_.empty(); ++round) refit();
        halo_.reset(light.shape());
        std::size_t k = 0;
        for_each_blur(own, margin, [&](const Volume<float>& copy) {
            add_scaled(halo_, copy, static_cast<float>(fit_.amounts[k++]));
        });
    }

    double background() const { return fit_.constant; }
    /// That of the object in the mask alone.
    const Volume<float>& halo() const { return halo_; }

private:
    template <class Use>
    static void for_each_blur(const Volume<float>& light, const Index3& margin, const Use& use) {
        const auto width = [](Index room, int step) {
            const double widest = std::max(room / 2.8, 0.45);
            return step == 0 ? 0.45 : step == 1 ? std::sqrt(0.45 * widest) : widest;
        };
        Volume<float> flat(light.shape()), copy(light.shape());
        for (int lateral = 0; lateral < 3; ++lateral) {
            gaussian_blur(light, flat, {0, width(margin.y, lateral), width(margin.x, lateral)},
                          Border::zero);
            for (int axial = 0; axial < (margin.z > 0 ? 3 : 1); ++axial) {
                gaussian_blur(flat, copy, {width(margin.z, axial), 0, 0}, Border::zero);
                use(copy);
            }
        }
    }

    /// Unlabelled neighbours only ever add light. So voxels far above the fit lose their weight,
    /// measured against the scatter of those below it.
    FAUXSCOPE_LAZY void refit() {
        const Index terms = std::ssize(fit_.amounts), count = std::ssize(around_);
        std::vector<double> row(terms + 1), halos(count), below{0};
        for (Index i = 0; i < count; ++i) {
            for (Index k = 0; k < terms; ++k) halos[i] += fit_.amounts[k] * terms_[k * count + i];
            if (const double gap = fit_.constant + halos[i] - around_[i]; gap > 0)
                below.push_back(gap);
        }
        const double scatter = 3 * median(below) + 1e-20;
        LightRegression regression(terms);
        for (Index i = 0; i < count; ++i) {
            for (Index k = 0; k < terms; ++k) row[k] = terms_[k * count + i];
            row[terms] = around_[i];
            const double above =
                std::max(around_[i] - fit_.constant - halos[i], 0.0) / (scatter + 0.5 * halos[i]);
            regression.add(row, 1 / ((1 + above * above) * (1 + above * above)));
        }
        fit_ = regression.solve();
    }

    std::vector<float> around_, terms_;  ///< Sampled voxels, and each blurred copy at them.
    LightRegression::Fit fit_;
    Volume<float> halo_;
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
            const double halo = fit.halo().values()[i];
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
