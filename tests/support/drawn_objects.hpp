#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <fauxscope/core/image.hpp>
#include <fauxscope/imgproc/maxima.hpp>
#include <fauxscope/math/random.hpp>

/// Images whose truth is plain geometry, for the segmenters and detectors.
namespace fauxscope::drawn {

/// One point in each cube of side `pitch`, up to `jitter` from its middle.
inline std::vector<Vec3> scattered(const Index3& shape, Index pitch, double jitter) {
    std::vector<Vec3> points;
    const Index3 cells{std::max<Index>(shape.z / pitch, 1), shape.y / pitch, shape.x / pitch};
    std::vector<float> draws(3 * cells.product());
    fill_uniform(Stream(Seed{1}, "drawn.points"), 0, draws);
    for_each_voxel({{}, cells}, [&](const Index3& cell) {
        const float* const draw = &draws[3 * points.size()];
        const Vec3 shift = (Vec3{draw[0], draw[1], draw[2]} * 2 - Vec3::all(1)) * jitter;
        points.push_back((cell.as<double>() + Vec3::all(0.5)) * static_cast<double>(pitch) + shift);
        if (shape.z == 1) points.back().z = 0;
    });
    return points;
}

/// `level` with normal noise of standard deviation `sd`.
inline Image<float> background(const Index3& shape, float level, float sd) {
    Image<float> image(ImageInfo{.shape = shape});
    fill_normal(Stream(Seed{1}, "drawn.noise"), 0, image.values());
    for (float& value : image.values()) value = level + sd * value;
    return image;
}

/// Gaussian spots on a background of 100.
inline Image<float> spots(const Index3& shape, const std::vector<Vec3>& points, double sigma,
                          double height, float sd) {
    Image<float> image = background(shape, 100, sd);
    for (const Vec3& point : points)
        for_each_voxel(
            detail::box_about(point.as<Index>(), Vec3::all(5 * sigma)) & image.view().box(),
            [&](const Index3& p) {
                const Vec3 d = (p.as<double>() - point) * (1 / sigma);
                image.view()[p] += static_cast<float>(height * std::exp(-dot(d, d) / 2));
            });
    return image;
}

/// Discs or balls. Where two overlap, the nearer centre has the voxel.
inline Image<Label> balls(const Index3& shape, const std::vector<Vec3>& centres, double radius) {
    Image<Label> labels(ImageInfo{.shape = shape});
    for (Label id = 1; id <= centres.size(); ++id)
        for_each_voxel(detail::box_about(centres[id - 1].as<Index>(), Vec3::all(radius + 1)) &
                           labels.view().box(),
                       [&](const Index3& p) {
                           Label& own = labels.view()[p];
                           const double rival =
                               own == 0 ? radius : length(p.as<double>() - centres[own - 1]);
                           if (length(p.as<double>() - centres[id - 1]) < rival) own = id;
                       });
    return labels;
}

/// Objects 100 above a background of 100.
inline Image<float> lit(const Image<Label>& labels, float sd) {
    Image<float> image = background(labels.shape(), 100, sd);
    for (std::size_t i = 0; i < image.values().size(); ++i)
        image.values()[i] += labels.values()[i] != 0 ? 100 : 0;
    return image;
}

}  // namespace fauxscope::drawn
