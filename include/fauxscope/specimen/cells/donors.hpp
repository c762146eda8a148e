#pragma once

#include <vector>

#include <fauxscope/imgproc/distance.hpp>
#include <fauxscope/specimen/cells/library.hpp>
#include <fauxscope/specimen/cells/survey.hpp>
#include <fauxscope/specimen/learning/denoise.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// A real cell, cut out. It has no outline if it is of no use.
struct DonorCut {
    Index survey = 0;
    const RegionStats* region = nullptr;
    Contour outline{};  ///< In the pixels of `light`.
    Volume<float> light{};
    double brightness = 0, margin = 0, contact = 0;
};

/// The mask's outline with `points` points, free of the pixels' steps and with the mask's area.
/// Empty if that many points cannot follow it without crossing.
FAUXSCOPE_LAZY Contour mask_outline(View<const std::uint8_t> mask, Index points) {
    const Contour steps = traced(largest_component(mask));
    for (const Index passes : {6, 32}) {
        const Contour smooth = resampled(smoothed(steps, passes), points);
        const double lost = (area_of(steps) + 0.5 - area_of(smooth)) / perimeter_of(smooth);
        Contour outline = smooth;
        for (Index i = 0; i < points; ++i) outline[i] = smooth[i] + outward_at(smooth, i) * lost;
        if (area_of(outline) > 2 && !crosses_itself(outline)) return outline;
    }
    return {};
}

/// About how `light` looks through the microscope: a sharp core and a halo.
FAUXSCOPE_LAZY Volume<float> with_halo(Volume<float> light, double edge_sigma, double halo_sigma) {
    Volume<float> halo(light.shape());
    gaussian_blur(light, halo, {0, halo_sigma, halo_sigma}, Border::zero);
    gaussian_blur(light, light, {0, edge_sigma, edge_sigma}, Border::zero);
    add_scaled(light, halo, 0.15f);
    return light;
}

/// Leaves each pixel of `light`, which covers `box` of the survey, the share that is due to the
/// cell rather than to its neighbours. A new cell's own neighbours will add theirs. Unlike a fitted
/// halo, this keeps the faint margins and processes that the label left out.
FAUXSCOPE_LAZY void keep_own_light(Volume<float>& light, const Box& box, const CellSurvey& survey,
                                   Label id, double margin) {
    Volume<float> own(light.shape()), others(light.shape());
    for_each_voxel(light.box(), [&](const Index3& p) {
        const Label at = survey.objects.ids[p + box.begin];
        if (at != 0 || survey.strays[p + box.begin] != 0)
            (at == id ? own : others)[p] =
                std::max(light[p], static_cast<float>(0.05 * survey.brightness));
    });
    own = with_halo(std::move(own), survey.edge_sigma, margin / 3);
    others = with_halo(std::move(others), survey.edge_sigma, margin / 3);
    map_voxels(
        light.view(),
        [](auto all, auto mine, auto theirs) {
            return all * (mine + 1e-20f) / (mine + theirs + 1e-20f);
        },
        light.view(), own.view(), others.view());
}

/// Noise survives denoising next to a strong edge, and would ring the new cell with grain. So faint
/// light outside the labels is smoothed.
FAUXSCOPE_LAZY void calm_halo(Volume<float>& light, const Box& box, const CellSurvey& survey) {
    Volume<float> smooth(light.shape());
    gaussian_blur(light, smooth, {0, 1, 1});
    const double faint = 3 * std::sqrt(survey.noise) + 1e-30;
    for_each_voxel(light.box(), [&](const Index3& p) {
        if (survey.objects.ids[p + box.begin] == 0)
            light[p] += (smooth[p] - light[p]) *
                        static_cast<float>(std::clamp(2 - smooth[p] / faint, 0.0, 1.0));
    });
}

/// Cuts the cell out without noise, background or neighbours. Its light fades across a margin, and
/// ends in two dark pixels, which is where `cubic_at` stops.
FAUXSCOPE_LAZY void cut_donor(DonorCut& donor, const CellSurvey& survey, const SmoothField& glow,
                              const CameraParams& camera, Index points) {
    const RegionStats& region = *donor.region;
    const auto margin = static_cast<Index>(std::clamp(0.45 * survey.diameter, 6.0, 32.0));
    const Box box = region.box.grown({0, margin + 2, margin + 2}), seen = box & survey.image.box();
    donor.margin = static_cast<double>(margin);
    const LabelBorder border = label_border(survey, region);
    donor.contact = border.shared / border.sides;
    Volume<float> light = without_noise(survey.image.crop(seen), camera);
    add_scaled(
        light,
        resample(glow.values, glow.lattice, {Vec3::all(1), seen.begin.as<double>()}, seen.shape()),
        -1);
    calm_halo(light, seen, survey);
    keep_own_light(light, seen, survey, region.id, donor.margin);

    Volume<std::uint8_t> mask(box.shape());
    for_each_voxel(region.box, [&](const Index3& p) {
        mask[p - box.begin] = survey.objects.ids[p] == region.id;
    });
    donor.outline = mask_outline(mask, points);
    donor.light = signed_distance(mask, Vec3::all(1));
    for_each_voxel(box, [&](const Index3& p) {
        // Past the image's border, the light falls away from its last value.
        const Index3 last{0, std::clamp(p.y, seen.begin.y, seen.end.y - 1),
                          std::clamp(p.x, seen.begin.x, seen.end.x - 1)};
        const double past = static_cast<double>(std::abs(p.y - last.y) + std::abs(p.x - last.x));
        float& value = donor.light[p - box.begin];
        const double left = std::clamp(1.7 * (1 + value / donor.margin), 0.0, 1.0);
        value = static_cast<float>(light[last - seen.begin] / (1 + past) * left * left *
                                   (3 - 2 * left));
        if (mask[p - box.begin] != 0)
            donor.brightness += value / static_cast<double>(region.voxels);
    });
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
    samples.reserve(donors.size());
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
                                donor.contact,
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

/// The donors of `earlier`, then those of `added`, whose outlines have as many points. Each keeps
/// its own picture and shape model.
FAUXSCOPE_LAZY Arrays joined_donors(const DonorLibrary& earlier, const DonorLibrary& added) {
    Arrays arrays = *earlier.asset().arrays;
    const auto append = [&](const char* name, const Index3& shape) {
        const auto first = earlier.asset().image(name).values();
        const auto second = added.asset().image(name).values();
        Volume<float> both(shape);
        std::copy(second.begin(), second.end(),
                  std::copy(first.begin(), first.end(), both.view().data()));
        return (arrays[name] = Image<float>(both.view())).view();
    };
    const Index count = earlier.size() + added.size();
    append("cells/outlines", {count, added.points(), 2});
    append("cells/modes", {earlier.groups() + added.groups(), shape_modes, 2 * added.points()});
    const View<float> table = append("cells/table", {1, count, donor_columns});
    for (Index i = earlier.size(); i < count; ++i) {
        table(0, i, static_cast<Index>(DonorColumn::image)) += static_cast<float>(earlier.images());
        table(0, i, static_cast<Index>(DonorColumn::group)) += static_cast<float>(earlier.groups());
        arrays[concat("cells/", i, "/light")] = added.light(i - earlier.size());
    }
    return arrays;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
