#pragma once

#include <vector>

#include <fauxscope/math/ripples.hpp>
#include <fauxscope/pipeline/prepare.hpp>

FAUXSCOPE_EXACT_BEGIN
// What happens to each channel's light after the blur, to objects and points alike.
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The share of a dye that is left when plane `z` of `frame` is exposed. Taking any plane bleaches
/// the whole stack, unless the light excites that plane alone.
inline double unbleached_share(const Recipe& recipe, const ChannelParams& channel, Index frame,
                               Index z) {
    const Modality modality = recipe.microscope.modality;
    const bool alone = modality == Modality::two_photon || modality == Modality::light_sheet;
    const Index exposures = alone ? frame : frame * recipe.image.shape.z + z;
    return math::exp(-channel.bleach_per_s * recipe.camera.exposure_s * exposures);
}

/// Adds the glow of the tissue or, in a scene that has none, of the whole field.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void add_autofluorescence(const Prepared& prepared,
                                                        const Lattice& pixels, const Box& box,
                                                        const std::vector<View<float>>& channels) {
    const Tissue& tissue = prepared.scene().tissue;
    Rng rng(Stream(Seed{tissue.mottle}, "autofluorescence"));
    const Ripples coarse(rng, 7, 45), fine(rng, 12, 12);
    const Lattice own{pixels.step_um, pixels.origin_um - tissue.inside_um.lattice.origin_um};
    Volume<float> glow(box.shape());
    for (Index z = box.begin.z; z < box.end.z; ++z) {
        const View<float> plane = glow.view().plane(z - box.begin.z);
        for (Index y = box.begin.y; y < box.end.y; ++y) {
            const Zyx<float> start = own.position_um({z, y, 0}).as<float>();
            for (Index x = box.begin.x; x < box.end.x; x += simd::lanes) {
                const Points at{simd::splat(start.z), simd::splat(start.y),
                                start.x + counting_from(x) * static_cast<float>(own.step_um.x)};
                simd::store(&plane(0, y - box.begin.y, x - box.begin.x),
                            1.0f + 0.2f * coarse.value(at) + 0.05f * fine.value(at), box.end.x - x);
            }
        }
        if (!tissue.inside_um.empty())
            FieldSampler(tissue.inside_um, pixels, box)
                .combine(pixels.position_um({z, 0, 0}).z, plane, [](auto light, auto inside_um) {
                    return light * smooth_edge(inside_um * 0.5f);
                });
    }
    if (tissue.dims()) {
        const Shadow shadow(tissue, prepared.recipe().microscope.objective_at, pixels, box);
        for (Index z = box.begin.z; z < box.end.z; ++z)
            shadow.dim(pixels.position_um({z, 0, 0}).z, glow.view().plane(z - box.begin.z));
    }
    for (std::size_t c = 0; c < channels.size(); ++c) {
        const ChannelMix& mix = prepared.mixes()[c];
        for (Index z = box.begin.z; z < box.end.z; ++z)
            add_scaled(
                channels[c].plane(z - box.begin.z), glow.view().plane(z - box.begin.z),
                static_cast<float>(mix.light.autofluorescence_per_s *
                                   excited_share(mix.evanescence, pixels.position_um({z, 0, 0}).z,
                                                 pixels.step_um.z)));
    }
}

/// Each channel gets its shares of what its neighbours held before.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void bleed_through(const std::vector<ChannelMix>& mixes,
                                                 const std::vector<View<float>>& channels) {
    Volume<float> previous;
    for (std::size_t c = 0; c < channels.size(); ++c) {
        Volume<float> own(channels[c]);
        const ChannelParams& light = mixes[c].light;
        if (c > 0) add_scaled(channels[c], previous, static_cast<float>(light.bleed_from_previous));
        if (c + 1 < channels.size())
            add_scaled(channels[c], channels[c + 1], static_cast<float>(light.bleed_from_next));
        previous = std::move(own);
    }
}

/// The illumination is a Gaussian beam: the product of this along y and along x.
FAUXSCOPE_LAZY FAUXSCOPE_COLD double beam_share(const Recipe& recipe, int axis,
                                                double position_um) {
    const MicroscopeParams& microscope = recipe.microscope;
    const Bounds field = recipe.image.bounds_um();
    const Vec3 size = (field.high - field.low) * Vec3{0, 1, 1};
    const Vec3 lamp = field.low + size * Vec3{0, microscope.lamp_y, microscope.lamp_x};
    const double offset = position_um - lamp[axis];
    return math::exp(math::log(1 - microscope.vignetting) * 4 * offset * offset / dot(size, size));
}

FAUXSCOPE_LAZY double lit_share(const Recipe& recipe, const Vec3& at_um) {
    if (recipe.microscope.vignetting == 0) return 1;
    return beam_share(recipe, 1, at_um.y) * beam_share(recipe, 2, at_um.x);
}

FAUXSCOPE_LAZY FAUXSCOPE_COLD void vignette(const Recipe& recipe, const Lattice& pixels,
                                            const Box& box,
                                            const std::vector<View<float>>& channels) {
    const auto share = [&](int axis, Index i) {
        return static_cast<float>(
            beam_share(recipe, axis, pixels.position_um(Index3::all(i))[axis]));
    };
    std::vector<float> across(box.shape().x);
    for (Index x = 0; x < box.shape().x; ++x) across[x] = share(2, box.begin.x + x);
    for (Index y = 0; y < box.shape().y; ++y) {
        const float down = share(1, box.begin.y + y);
        for (const View<float>& channel : channels)
            for (Index z = 0; z < box.shape().z; ++z)
                map_row(
                    channel.row(z, y), [down](auto light, auto a) { return light * a * down; },
                    &channel(z, y, 0), across.data());
    }
}

/// Turns each channel's signal in the pixels of `box` into the photons per second that reach them.
FAUXSCOPE_LAZY void signal_to_photons(const Prepared& prepared, Index frame, const Lattice& pixels,
                                      const Box& box, const std::vector<View<float>>& channels) {
    const std::vector<ChannelMix>& mixes = prepared.mixes();
    bool glows = false, bleeds = false, bleaches = false;
    for (const ChannelMix& mix : mixes) {
        glows |= mix.light.autofluorescence_per_s > 0;
        bleeds |= mix.light.bleed_from_previous + mix.light.bleed_from_next > 0;
        bleaches |= mix.light.bleach_per_s > 0;
    }
    const auto rescale = [](View<float> light, double factor, double base_per_s) {
        const auto scale = static_cast<float>(factor), base = static_cast<float>(base_per_s);
        map_voxels(
            light, [=](auto signal) { return base + simd::max(signal, simd::Floats{}) * scale; },
            light);
    };
    const bool plain = !glows && !bleeds && !bleaches;
    for (std::size_t c = 0; c < mixes.size(); ++c)
        rescale(channels[c], mixes[c].signal_per_s, plain ? mixes[c].base_per_s : 0);
    if (glows) add_autofluorescence(prepared, pixels, box, channels);
    for (std::size_t c = 0; bleaches && c < mixes.size(); ++c)
        for (Index z = box.begin.z; z < box.end.z; ++z)
            rescale(channels[c].plane(z - box.begin.z),
                    unbleached_share(prepared.recipe(), mixes[c].light, frame, z), 0);
    if (bleeds) bleed_through(mixes, channels);
    for (std::size_t c = 0; !plain && c < mixes.size(); ++c)
        rescale(channels[c], 1, mixes[c].base_per_s);
    if (prepared.recipe().microscope.vignetting > 0)
        vignette(prepared.recipe(), pixels, box, channels);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
