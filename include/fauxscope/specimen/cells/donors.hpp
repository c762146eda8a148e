#pragma once

#include <vector>

#include <fauxscope/specimen/cells/library.hpp>
#include <fauxscope/specimen/cells/survey.hpp>
#include <fauxscope/specimen/learning/cut_out.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A real cell, cut out. It has no outline if it is of no use.
struct DonorCut {
    Index survey = 0;
    const RegionStats* region = nullptr;
    Contour outline{};  ///< In the pixels of `light`.
    Volume<float> light{};
    double brightness = 0, margin = 0;
};

/// The mask's outline with `points` points, free of the pixels' steps and with the mask's area.
/// Empty if that many points cannot follow it without crossing.
FAUXSCOPE_LAZY Contour mask_outline(View<const std::uint8_t> mask, Index points) {
    const Contour steps = traced(largest_component(mask));
    for (const Index passes : {2, 8, 32}) {
        const Contour smooth = resampled(smoothed(steps, passes), points);
        const double lost = (area_of(steps) + 0.5 - area_of(smooth)) / perimeter_of(smooth);
        Contour outline = smooth;
        for (Index i = 0; i < points; ++i) outline[i] = smooth[i] + outward_at(smooth, i) * lost;
        if (area_of(outline) > 2 && !crosses_itself(outline)) return outline;
    }
    return {};
}

/// Takes the light that touching neighbours spill across the edge out of the mask. The new cell's
/// own neighbours will add theirs.
FAUXSCOPE_LAZY void remove_spill(CutOut& cut, const CellSurvey& survey, Label id,
                                 const SmoothField& glow) {
    Volume<float> spill(cut.box.shape());
    bool any = false;
    for_each_voxel(cut.box & survey.image.box(), [&](const Index3& p) {
        const Label other = survey.objects.ids[p];
        if (other == 0 || other == id) return;
        const Vec3 at = (p.as<double>() - glow.lattice.origin_um) / glow.lattice.step_um;
        spill[p - cut.box.begin] = std::max(survey.image[p] - interpolate(glow.values, at), 0.0f);
        any = true;
    });
    if (!any) return;
    gaussian_blur(spill, spill, {0, 1.1, 1.1}, Border::zero);
    for (Index i = 0; i < spill.size(); ++i)
        if (float& light = cut.light.values()[i]; cut.mask.values()[i] != 0)
            light = std::max(light - spill.values()[i], light / 2);
}

FAUXSCOPE_LAZY void cut_donor(DonorCut& donor, const CellSurvey& survey, const SmoothField& glow,
                              const CameraParams& camera, Index points) {
    const auto margin = static_cast<Index>(std::clamp(0.4 * survey.diameter, 6.0, 24.0));
    CutOut cut =
        cut_out(survey.image, survey.objects.ids, *donor.region, {0, margin, margin}, camera, glow);
    remove_spill(cut, survey, donor.region->id, glow);
    // The texture ends in two dark pixels, which is where `cubic_at` stops.
    const Box padded = cut.light.box().grown({0, 2, 2});
    donor.light.reset(padded.shape());
    donor.light.view().crop(cut.light.box().from(padded.begin)).assign(cut.light);
    donor.outline = moved(mask_outline(cut.mask, points), {0, 1}, {2, 2});
    donor.brightness = cut.brightness;
    donor.margin = static_cast<double>(margin);
}

/// The donor's outline as the shape models take it.
FAUXSCOPE_LAZY ShapeSample shape_of(const DonorCut& donor, const Vec3& pixel_um) {
    Contour outline = moved(donor.outline, {0, 1}, centroid_of(donor.outline) * -1);
    for (Vec2& p : outline) p = {p.y * pixel_um.y, p.x * pixel_um.x};
    const double diameter = diameter_for(area_of(outline));
    return {moved(outline, {0, 1 / diameter}), math::log(diameter)};
}

/// The donor's light over `unit`, upside down if it was mirrored.
FAUXSCOPE_LAZY Image<float> donor_texture(const DonorCut& donor, bool mirrored, double unit,
                                          const Vec3& pixel_um) {
    Image<float> texture(donor.light.view(), {0, pixel_um.y, pixel_um.x});
    const Index last = donor.light.shape().y - 1;
    for_each_voxel(donor.light.box(), [&](const Index3& p) {
        texture.view()[p] =
            static_cast<float>(donor.light(0, mirrored ? last - p.y : p.y, p.x) / unit);
    });
    return texture;
}

/// Fits the shape models and stores all as `DonorLibrary` reads it. `unit` is the brightness, in
/// counts, that becomes 1. Donors come in the order of their surveys.
FAUXSCOPE_LAZY Arrays donor_arrays(const std::vector<DonorCut>& donors,
                                   const std::vector<CellSurvey>& surveys, double unit) {
    std::vector<ShapeSample> samples;
    for (const DonorCut& donor : donors)
        samples.push_back(shape_of(donor, surveys[donor.survey].pixel_um));
    const Index count = std::ssize(donors), points = std::ssize(donors[0].outline);
    Volume<float> modes({group_shapes(samples), shape_modes, 2 * points});
    for (Index group = 0; group < modes.shape().z; ++group) {
        const std::vector<PrincipalComponent> model = fit_shape_model(samples, group);
        for (Index k = 0; k < shape_modes; ++k)
            std::copy(model[k].direction.begin(), model[k].direction.end(),
                      modes.row(group, k).begin());
    }
    Arrays arrays;
    Volume<float> table({1, count, donor_columns}), outlines({count, points, 2});
    for (Index i = 0, image = 0; i < count; ++i) {
        const DonorCut& donor = donors[i];
        const ShapeSample& sample = samples[i];
        const Vec3& pixel_um = surveys[donor.survey].pixel_um;
        const double diameter = math::exp(sample.log_size);
        const Contour outline = moved(renumbered(sample.shape, sample.match), {0, diameter});
        for (Index k = 0; k < points; ++k) {
            outlines(i, k, 0) = static_cast<float>(outline[k].y);
            outlines(i, k, 1) = static_cast<float>(outline[k].x);
        }
        Vec2 centre = centroid_of(donor.outline);
        if (sample.match.mirrored) centre.y = donor.light.shape().y - 1 - centre.y;
        image += i > 0 && donor.survey != donors[i - 1].survey;
        std::vector<double> row{static_cast<double>(image),
                                static_cast<double>(sample.group),
                                diameter,
                                donor.brightness / unit,
                                donor.margin * pixel_um.x,
                                centre.y,
                                centre.x,
                                sample.match.turn.y,
                                sample.match.turn.x};
        row.insert(row.end(), sample.scores.begin(), sample.scores.end());
        std::copy(row.begin(), row.end(), table.row(0, i).begin());
        arrays.emplace(concat("cells/", i, "/light"),
                       donor_texture(donor, sample.match.mirrored, unit, pixel_um));
    }
    arrays.emplace("cells/table", Image<float>(table.view()));
    arrays.emplace("cells/outlines", Image<float>(outlines.view()));
    arrays.emplace("cells/modes", Image<float>(modes.view()));
    return arrays;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
