#include "engine/samples.hpp"

#include <filesystem>

#include <fauxscope/ext/dataset.hpp>
#include <fauxscope/io/preview.hpp>
#include <fauxscope/pipeline/simulate.hpp>

#include "engine/zip.hpp"

namespace fauxscope::engine {
namespace {

double values_per_frame(const Recipe& recipe) {
    const bool rgb = recipe.microscope.modality == Modality::brightfield;
    return recipe.image.shape.as<double>().product() * (rgb ? 3 : std::ssize(recipe.channels));
}

/// A new folder, removed with all that it holds.
class TemporaryFolder {
public:
    TemporaryFolder() {
        for (int attempt = 0; path_.empty() || !std::filesystem::create_directory(path_); ++attempt)
            path_ = std::filesystem::temp_directory_path() / concat("fauxscope-export-", attempt);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
    }

    std::filesystem::path operator/(const char* name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace

void require_room(const Recipe& recipe, Index frames) {
    require_memory(values_per_frame(recipe) * frames * sizeof(float),
                   concat("An image.shape of ", recipe.image.shape,
                          frames > 1 ? concat(" in ", frames, " frames") : ""));
}

Simulated run(Recipes& recipes, const Simulate& request, const Executor& executor) {
    const Dataset dataset = recipes.resolve(request.spec);
    require_room(dataset.recipe.common(), dataset.recipe.common().time.frames);
    const Prepared prepared = dataset.recipe.prepare(dataset.seed, request.sample, executor);
    Sample sample = simulate(prepared, parse_outputs(join(request.outputs), "outputs"), executor);
    Simulated reply{.layer_names = prepared.scene().layers,
                    .objects = std::move(sample.objects),
                    .notes = std::move(sample.notes)};
    if (request.preview) reply.preview = draw_preview(sample.image, sample.labels);
    reply.image = std::move(sample.image);
    reply.clean = std::move(sample.clean);
    reply.dyes = std::move(sample.dyes);
    reply.sharp = std::move(sample.sharp);
    if (!sample.labels.empty()) reply.layers.push_back(std::move(sample.labels));
    for (auto& layer : sample.layers) reply.layers.push_back(std::move(layer.second));
    for (const auto& [key, value] : sample.drawn) {
        reply.drawn_keys.push_back(key);
        reply.drawn_values.push_back(value);
    }
    return reply;
}

Archive run(Recipes& recipes, const Export& request, const Executor& executor) {
    Dataset dataset = recipes.resolve(request.spec);
    dataset.count = request.count;
    dataset.outputs = parse_outputs(join(request.outputs), "outputs");
    const Recipe& recipe = dataset.recipe.common();

    require_memory(
        values_per_frame(recipe) * recipe.time.frames * request.count *
            (bytes_per_pixel(stored_type(recipe.camera)) + 4 * std::ssize(request.outputs)),
        concat("A zip file of ", request.count, " such samples"));
    const TemporaryFolder scratch;
    write_dataset(scratch / "files", dataset, executor);
    move_into_zip(scratch / "files", scratch / "files.zip", executor);
    return {{read_file(scratch / "files.zip")}};
}

Thumbnail sketch(Recipes& recipes, const Sketch& request, const Executor& executor) {
    const Dataset dataset = recipes.resolve(request.spec);
    const Prepared prepared = dataset.recipe.prepare(dataset.seed, 0, executor);
    const Index3 middle = prepared.box().shape() / Index3::all(2), reach{0, 144, 192};
    const Box area{middle - reach, middle + reach + Index3{1, 0, 0}};
    return {render(prepared, area & prepared.box()).image};
}

}  // namespace fauxscope::engine
