#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <vector>

#include <fauxscope/imgproc/convolve.hpp>
#include <fauxscope/optics/pixel_filter.hpp>
#include <fauxscope/optics/psf.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// Light on the endless fine lattice. It adds the samples of `box` to `channels`, which arrive as
/// zeros and stand for the channels from `first` on, or returns false if the box is dark.
using LightSource =
    std::function<bool(const Box& box, Index first, std::span<const View<float>> channels)>;

/// Where along z a stack starts, nearest the objective, and where it ends.
struct DepthSpan {
    double near_um = 0, far_um = 1;
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The share of PSF `k` of `count` in the light from `z_um`. The stack is cut into 2 count - 1
/// slabs: even ones have one PSF, and odd ones fade from one to the next (Bruch et al. 2023).
inline double depth_share(Index k, Index count, const DepthSpan& span, double z_um) {
    const double slab = (z_um - span.near_um) / (span.far_um - span.near_um) * (2 * count - 1);
    const double rising = k == 0 ? 1 : slab - (2 * k - 1);
    const double falling = k == count - 1 ? 1 : 2 * k + 2 - slab;
    return std::clamp(std::min(rising, falling), 0.0, 1.0);
}

/// The optics: blurs fine light with PSFs that are blended over depth, and averages it over
/// pixels. Light is conserved, and any region has the same bits as in the whole.
class Blur {
public:
    Blur() = default;
    /// `psfs[channel]` runs from the objective's end of `span`. `shape` is the image's, in pixels.
    Blur(const std::vector<std::vector<Psf>>& psfs, const Sampling& sampling, const DepthSpan& span,
         const Index3& shape)
        : sampling_(sampling), span_(span) {
        const Index3 fine_shape = PixelFilter(sampling, {}).support({{}, shape}).shape();
        for (Index channel = 0; channel < std::ssize(psfs); ++channel) {
            for (const Psf& psf : psfs[channel]) {
                Part part{channel, &psf - psfs[channel].data(), std::ssize(psfs[channel]),
                          PixelFilter(sampling, psf.sigma_um)};
                if (psf.kernel.size() > 0)
                    part.convolver = std::make_shared<const Convolver>(psf.kernel, fine_shape);
                const Index3 cells =
                    part.filter.support({{}, {1, 1, 1}}).shape() + psf.kernel.shape();
                for (int axis = sampling.flat() ? 1 : 0; axis < 3; ++axis)
                    reach_um_[axis] = std::max(
                        reach_um_[axis], 0.5 * (cells[axis] + 1) * sampling.fine().step_um[axis]);
                parts_.push_back(std::move(part));
            }
        }
    }

    const Sampling& sampling() const { return sampling_; }
    /// No light reaches a pixel whose centre is further away than this.
    const Vec3& reach_um() const { return reach_um_; }
    /// Regions whose corners in y and x are multiples of this waste no work.
    Index3 grain() const {
        for (const Part& part : parts_) {
            if (!part.convolver) continue;
            const Index3 step = part.convolver->step();
            const Index n = sampling_.oversampling;
            return {1, step.y / std::gcd(step.y, n), step.x / std::gcd(step.x, n)};
        }
        return {1, 1, 1};
    }

    /// Fills `out` with the pixels of `region`, for the first `out.size()` channels.
    void apply(const LightSource& source, const Box& region,
               std::span<const View<float>> out) const {
        for (const View<float>& channel : out) channel.fill(0);
        apply_gaussians(source, region, out);
        for (const Part& part : parts_)
            if (part.convolver && part.channel < std::ssize(out))
                apply_kernel(part, source, region, out[part.channel]);
    }

private:
    /// One PSF of one channel.
    struct Part {
        Index channel, k, count;
        PixelFilter filter;
        std::shared_ptr<const Convolver> convolver{};
    };

    double share(const Part& part, Index fine_z) const {
        return depth_share(part.k, part.count, span_,
                           sampling_.fine().position_um({fine_z, 0, 0}).z);
    }

    /// All channels and depths share each plane of the source.
    void apply_gaussians(const LightSource& source, const Box& region,
                         std::span<const View<float>> out) const {
        Box all;
        for (const Part& part : parts_)
            if (!part.convolver) all = all | part.filter.support(region);
        Volume<float> light({std::ssize(out), all.shape().y, all.shape().x});
        const std::vector<View<float>> planes = planes_of(light.view());
        for (Index z = all.begin.z; z < all.end.z; ++z) {
            const Box box = all.plane(z);
            if (!source(box, 0, planes)) continue;
            for (const Part& part : parts_)
                if (!part.convolver && part.channel < std::ssize(out) && share(part, z) > 0)
                    part.filter.add_plane(planes[part.channel], box, share(part, z), region,
                                          out[part.channel]);
            if (z + 1 < all.end.z) light.view().fill(0);
        }
    }

    void apply_kernel(const Part& part, const LightSource& source, const Box& region,
                      View<float> out) const {
        bool lit = false;
        const auto weighted = [&](const Box& box, View<float> values) {
            bool any = false;
            for (Index z = box.begin.z; z < box.end.z; ++z) {
                const auto weight = static_cast<float>(share(part, z));
                const View<float> plane = values.plane(z - box.begin.z);
                if (weight == 0 || (sampling_.flat() && z != 0)) continue;
                if (!source(box.plane(z), part.channel, {&plane, 1})) continue;
                if (weight < 1) map_voxels(plane, [weight](auto v) { return v * weight; }, plane);
                any = lit = true;
            }
            return any;
        };
        const Box all = part.filter.support(region);
        const Index step = part.convolver->step().z;
        Volume<float> blurred;
        for (const Box& planes : tiles_of({{all.begin.z, 0, 0}, {all.end.z, 1, 1}}, {step, 1, 1})) {
            const Box slab = all.plane(planes.begin.z) | all.plane(planes.end.z - 1);
            blurred.reset(slab.shape());
            lit = false;
            part.convolver->apply(weighted, slab, blurred);
            for (Index k = slab.begin.z; lit && k < slab.end.z; ++k)
                part.filter.add_plane(blurred.view().plane(k - slab.begin.z), slab.plane(k), 1,
                                      region, out);
        }
    }

    Sampling sampling_;
    DepthSpan span_;
    Vec3 reach_um_;
    std::vector<Part> parts_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
