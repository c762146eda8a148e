#include <fauxscope/pipeline/simulate.hpp>
#include <fauxscope/specimen/spots/spots.hpp>

#include "bench.hpp"

namespace {

using namespace fauxscope;

/// Milliseconds for each frame of a sequence, from the recipe to its pixels and rows.
double frame_ms(const SpotsRecipe& recipe) {
    const SampleSink sink{
        [](Index, const Box&, const Pictures& pictures) { bench::keep(pictures); },
        [](const Table& rows) { bench::keep(rows); }};
    const auto sequence = [&] { stream_sample(prepare(recipe, Seed{1}), sink); };
    return 1000 * bench::best_seconds(sequence) / static_cast<double>(recipe.time.frames);
}

SpotsRecipe paper_with(Index spots, SpotNoise noise) {
    SpotsRecipe recipe = SpotsRecipe::paper();
    Settings(recipe).set("spots.count", static_cast<double>(spots));
    recipe.noise.model = noise;
    return recipe;
}

}  // namespace

int main() {
    const double few = frame_ms(paper_with(100, SpotNoise::gaussian));
    bench::report_limit("spots: 512², 100 spots, Gaussian noise", few, "ms a frame", 1);
    bench::report_limit("spots: 512², 100 spots, Poisson noise",
                        frame_ms(paper_with(100, SpotNoise::poisson)), "ms a frame", 2.5);
    bench::report_limit("spots: 10,000 spots add",
                        frame_ms(paper_with(10100, SpotNoise::gaussian)) - few, "ms a frame", 5);
    for (const Preset<SpotsRecipe>& preset : SpotsRecipe::presets())
        bench::print_row(concat("spots: the preset ", preset.name),
                         concat(rounded(frame_ms(preset.make())), " ms a frame"), true);
}
