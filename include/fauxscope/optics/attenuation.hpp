#pragma once

#include <vector>

#include <fauxscope/imgproc/smooth_field.hpp>
#include <fauxscope/optics/microscope.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// Tissue that dims the light from below it by (1 + s / `attenuation_um`)^-6, where s is the
/// thickness of tissue between that point and the objective (Bruch et al. 2023, eq. 1).
struct Tissue {
    SmoothField inside_um{};    ///< Distance to its surface, positive inside.
    double attenuation_um = 0;  ///< 0 for no loss.
    /// Names the mottle of its autofluorescence, which moves with `inside_um`. 0 takes the
    /// sample's.
    std::uint64_t mottle = 0;

    bool dims() const { return attenuation_um > 0 && !inside_um.empty(); }
};

}  // namespace fauxscope

namespace fauxscope::inline FAUXSCOPE_ISA {

/// The shadow of a tissue on the rows and columns of one box. It holds, for each column of
/// samples, the depths at which the tissue starts and ends, so its size does not grow with z.
class Shadow {
public:
    FAUXSCOPE_LAZY Shadow(const Tissue& tissue, StackEnd objective_at, const Lattice& lattice,
                          const Box& box)
        : box_(box.plane(0)),
          sign_(objective_at == StackEnd::first_plane ? 1 : -1),
          per_um_(static_cast<float>(1 / tissue.attenuation_um)),
          entered_(box_.shape()) {
        const SmoothField& field = tissue.inside_um;
        FieldSampler sampler(field, lattice, box);
        Volume<float> before(box_.shape(), -1e9f), now(box_.shape());
        const Index planes = field.values.shape().z;
        for (Index k = 0; k < planes; ++k) {
            const double z_um = field.lattice.position_um({sign_ > 0 ? k : planes - 1 - k, 0, 0}).z;
            sampler.combine(z_um, now, [](auto, auto inside) { return inside; });
            find_crossings(before, now, sign_ * z_um, field.lattice.step_um.z);
            std::swap(before, now);
        }
    }

    bool covers(const Box& box) const { return box.plane(0) == box_; }

    /// Multiplies the light of the plane at `z_um` by the share of it that gets out.
    void dim(double z_um, View<float> plane) const {
        if (layers_.empty()) return;
        const auto depth = static_cast<float>(sign_ * z_um);
        const Index width = box_.shape().x;
        for (Index y = 0; y < box_.shape().y; ++y) {
            for (Index x = 0; x < width; x += simd::lanes) {
                simd::Floats thickness{};
                for (const Layer& layer : layers_) {
                    const auto end =
                        simd::min(simd::load(&layer.end(0, y, x), width - x), simd::splat(depth));
                    thickness += simd::max(end - simd::load(&layer.start(0, y, x), width - x),
                                           simd::Floats{});
                }
                const simd::Floats base = 1.0f + thickness * per_um_, square = base * base;
                float* light = &plane(0, y, x);
                simd::store(light, simd::load(light, width - x) / (square * square * square),
                            width - x);
            }
        }
    }

private:
    /// The n-th stretch of tissue in each column; where there is none it starts at `never`.
    struct Layer {
        Volume<float> start, end;
    };
    static constexpr float never = 1e30f;

    FAUXSCOPE_LAZY void find_crossings(const Volume<float>& before, const Volume<float>& now,
                                       double depth_um, double step_um) {
        const float *a = before.values().data(), *b = now.values().data();
        for (Index i = 0; i < now.size(); i += simd::lanes) {
            const Index left = now.size() - i;
            unsigned crossed = simd::lane_bits((simd::load(a + i, left) > 0.0f) ^
                                               (simd::load(b + i, left) > 0.0f));
            for (; crossed != 0; crossed &= crossed - 1) {
                const Index at = i + std::countr_zero(crossed);
                const auto depth = static_cast<float>(depth_um - step_um * b[at] / (b[at] - a[at]));
                std::int32_t& entered = entered_.values()[at];
                if (b[at] <= 0) {
                    layers_[entered - 1].end.values()[at] = depth;
                    continue;
                }
                if (entered == std::ssize(layers_))
                    layers_.push_back(
                        {Volume<float>(now.shape(), never), Volume<float>(now.shape(), never)});
                layers_[entered++].start.values()[at] = depth;
            }
        }
    }

    Box box_;
    double sign_;
    float per_um_;
    Volume<std::int32_t> entered_;
    std::vector<Layer> layers_;
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
