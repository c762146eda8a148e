#pragma once

#include <algorithm>
#include <any>
#include <cmath>
#include <string_view>
#include <utility>
#include <vector>

#include <fauxscope/core/executor.hpp>
#include <fauxscope/core/settings.hpp>

namespace fauxscope {

enum class MethodKind { segment, detect };

/// What a method reads.
enum class MethodReads { grey, grey_and_seeds, rgb };

/// One spot that a detector found.
struct Detection {
    Vec3 position{};      ///< In pixels.
    double strength = 0;  ///< Its height in the filtered image, in standard deviations of noise.
    Index frame = 0;

    bool operator==(const Detection&) const = default;
};

struct Findings {
    Image<Label> labels{};           ///< From a segmenter: the image's frames, in one channel.
    std::vector<Detection> spots{};  ///< From a detector, frame by frame.
    /// The value that each parameter left at 0 was given, from the first frame that had one.
    std::vector<std::pair<std::string, double>> estimates{};
};

/// One frame, as a method gets it.
struct MethodInput {
    const Image<float>& image;
    Index frame = 0;
    View<const Label> seeds{};
    Executor executor{};

    View<const float> channel(Index c = 0) const { return image.view(frame, c); }
};

}  // namespace fauxscope

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// A segmenter or detector with its settings. Copies are deep. It is made from a parameter struct
/// `P` that has a `name`, a `summary` and `reads`, and for which `analyse(P&, const MethodInput&)`
/// gives a `Volume<Label>` or a list of `Detection` and fills in the parameters left at 0.
class Method {
public:
    std::string_view name, summary;
    MethodKind kind;
    MethodReads reads;

    template <class P>
        requires requires { P::reads; }
    Method(const P& params)
        : name(P::name),
          summary(P::summary),
          kind(detects<P> ? MethodKind::detect : MethodKind::segment),
          reads(P::reads),
          held_(Held<P>{params, {}}),
          settings_([](std::any& held) { return Settings(*std::any_cast<Held<P>>(&held)); }),
          analyse_(&analyse_as<P>) {}

    /// A range is where `tune` searches; `run` refuses one.
    Settings settings() { return settings_(held_); }

    /// `image` has one channel, or red, green and blue for a method that reads `rgb`. `seeds`, if
    /// not empty, marks each object with its id. Throws `InputError` if they do not suit.
    FAUXSCOPE_LAZY Findings run(const Image<float>& image, const Image<Label>& seeds = {},
                                const Executor& executor = {}) const {
        Method settled = *this;
        const Settings used = settled.settings();
        used.validate();
        if (!used.ranges().empty())
            throw ParameterError(concat(used.ranges().begin()->first, " is a range, which only ",
                                        "tune takes. Give one value."));
        check(image, seeds);
        std::vector<Parameter> open = used.parameters();
        std::erase_if(open, [](const Parameter& p) { return value_of(p) != Value(0.0); });
        const ImageInfo& info = image.info();
        Findings found;
        if (kind == MethodKind::segment)
            found.labels =
                Image<Label>({info.frames, 1, info.shape, info.spacing_um, info.frame_interval_s});
        for (Index t = 0; t < info.frames; ++t) {
            executor.throw_if_cancelled();
            const View<const Label> marks = seeds.empty() ? View<const Label>{} : seeds.view(t);
            analyse_(settled.held_, {image, t, marks, executor}, found);
        }
        const std::span<const Label> ids = found.labels.values();
        const bool wide = std::any_of(ids.begin(), ids.end(), [](Label id) { return id > 65535; });
        found.labels.set_type(wide ? PixelType::uint32 : PixelType::uint16);
        for (const Parameter& parameter : open)
            if (const double value = std::get<double>(value_of(parameter)); value != 0)
                found.estimates.emplace_back(parameter.key, value);
        return found;
    }

private:
    template <class P>
    struct Held : P {
        Ranges ranges;
    };
    template <class P>
    static constexpr bool detects =
        requires(P& params, const MethodInput& input) { analyse(params, input).front().strength; };

    template <class P>
    static void analyse_as(std::any& held, const MethodInput& input, Findings& found) {
        P& params = *std::any_cast<Held<P>>(&held);
        if constexpr (detects<P>) {
            for (const Detection& spot : analyse(params, input))
                found.spots.push_back({spot.position, spot.strength, input.frame});
        } else {
            found.labels.view(input.frame).assign(analyse(params, input));
        }
    }

    FAUXSCOPE_LAZY void check(const Image<float>& image, const Image<Label>& seeds) const {
        const ImageInfo& info = image.info();
        if (image.empty())
            throw InputError(concat(name, " needs an image, but this one is empty."));
        if (reads == MethodReads::rgb && (info.channels < 3 || info.shape.z > 1))
            throw InputError(concat(name, " needs one plane of H&E in red, green and blue. For ",
                                    "fluorescence, use watershed or twang."));
        if (reads != MethodReads::rgb && info.channels != 1)
            throw InputError(concat(name, " needs one channel, but the image has ", info.channels,
                                    ". Pick one with select_channel."));
        Index unusable = 0;
        for (const float value : image.values()) unusable += std::abs(value) <= 1e15f ? 0 : 1;
        if (unusable > 0)
            throw InputError(concat(name, " needs values within ±1e15, but ", unusable,
                                    " are larger or not numbers. Rescale the image."));
        if (seeds.empty()) return;
        if (reads != MethodReads::grey_and_seeds)
            throw InputError(concat(name, " takes no seeds. Leave them out, or use watershed."));
        if (seeds.shape() != info.shape || seeds.info().frames != info.frames)
            throw InputError(concat("The seeds are ", seeds.info().frames, "x", seeds.shape(),
                                    " (t, z, y, x), but the image is ", info.frames, "x",
                                    info.shape, ". Give seeds of the image's own size."));
    }

    std::any held_;
    Settings (*settings_)(std::any&);
    void (*analyse_)(std::any&, const MethodInput&, Findings&);
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
