#pragma once

#include <map>
#include <string>

#include <doctest/doctest.h>
#include <fauxscope/core/thread_pool.hpp>
#include <fauxscope/pipeline/simulate.hpp>

// What must hold for a sample of any model.
namespace fauxscope::testing {

template <class T>
bool same_as_part(const Image<T>& part, const Image<T>& whole, Index frame, const Box& region) {
    for (Index c = 0; !whole.empty() && c < whole.info().channels; ++c)
        if (Volume<T>(part.view(0, c)) != Volume<T>(whole.view(frame, c).crop(region)))
            return false;
    return part.empty() == whole.empty();
}

/// Random regions have the same bits alone as in the whole, and so has the whole on three threads.
inline void check_regions_and_threads(const Prepared& prepared, int regions = 6) {
    const Outputs outputs{.clean = true, .dyes = true};
    const Sample whole = simulate(prepared, outputs);
    ThreadPool pool(3);
    CHECK((simulate(prepared, outputs, pool.executor()) == whole));
    Rng rng(Stream(Seed{5}, "regions"));
    for (int i = 0; i < regions; ++i) {
        Box region;
        for (int axis = 0; axis < 3; ++axis) {
            const Index size = prepared.box().end[axis];
            region.begin[axis] = rng.below(size);
            region.end[axis] = region.begin[axis] + 1 + rng.below(size - region.begin[axis]);
        }
        const Index frame = rng.below(prepared.recipe().time.frames);
        INFO(concat("frame ", frame, " from ", region.begin, " to ", region.end));
        const Pictures part = render(prepared, region, frame, outputs);
        CHECK(same_as_part(part.image, whole.image, frame, region));
        CHECK(same_as_part(part.clean, whole.clean, frame, region));
        CHECK(same_as_part(part.dyes, whole.dyes, frame, region));
        CHECK(same_as_part(part.labels, whole.labels, frame, region));
        for (std::size_t k = 0; k < whole.layers.size(); ++k)
            CHECK(same_as_part(part.layers[k].second, whole.layers[k].second, frame, region));
    }
}

/// The image is finite, every label has one row, and the row counts its voxels in the first layer.
inline void check_truth(const Sample& sample) {
    const auto values = sample.image.values();
    CHECK(std::all_of(values.begin(), values.end(), [](float v) { return std::isfinite(v); }));
    std::map<Label, Index> rows, counts;
    for (Index i = 0; i < sample.objects.size(); ++i)
        if (sample.objects.number(i, "t") == 0)
            CHECK(rows.emplace(sample.objects.number(i, "id"), i).second);
    if (sample.labels.empty()) return;
    for_each_voxel(sample.labels.view().box(), [&](const Index3& p) {
        if (const Label id = sample.labels.view()[p]) ++counts[id];
    });
    for (const auto& [id, count] : counts) {
        REQUIRE(rows.contains(id));
        CHECK(sample.objects.number(rows[id], "visible") *
                  sample.objects.number(rows[id], "voxels") ==
              doctest::Approx(count));
    }
    for (const auto& layer : sample.layers) {
        const auto ids = layer.second.values().first(layer.second.shape().product());
        CHECK(std::all_of(ids.begin(), ids.end(),
                          [&](Label id) { return id == 0 || rows.contains(id); }));
    }
}

/// With each number under `prefixes` at either end of its range, a sample has consistent truth or
/// is refused as bad input. Returns how many samples were made.
template <class R>
Index check_range_ends(R base, const std::vector<std::string>& prefixes) {
    Index made = 0;
    for (const Parameter& parameter : Settings(base).parameters()) {
        const auto chosen = [&](const std::string& prefix) {
            return parameter.key.starts_with(prefix);
        };
        if (!parameter.is_number() || std::none_of(prefixes.begin(), prefixes.end(), chosen))
            continue;
        for (const double value : {parameter.field.range.low, parameter.field.range.high}) {
            INFO(concat(parameter.key, "=", value));
            R recipe = base;
            Settings(recipe).set(parameter.key, value);
            try {
                check_truth(simulate(recipe, Seed{2}));
                ++made;
            } catch (const InputError& error) {
                CHECK(std::string_view(error.what()).find('.') != std::string_view::npos);
            }
        }
    }
    return made;
}

}  // namespace fauxscope::testing
