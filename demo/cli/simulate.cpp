#include <fauxscope/ext/dataset.hpp>
#include <fauxscope/ext/dataset_request.hpp>
#include <fauxscope/ext/parameter_list.hpp>
#include <fauxscope/ext/sweep.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "images.hpp"
#include "models.hpp"

namespace cli {
namespace {

std::string summary(const fauxscope::DatasetReport& report, const std::string& folder) {
    using fauxscope::concat;
    const std::string skipped =
        concat("; ", report.skipped, report.skipped == 1 ? " was" : " were", " already there");
    return concat("Wrote ", report.made, report.made == 1 ? " sample" : " samples", " to ", folder,
                  report.skipped > 0 ? skipped : "", ".\n");
}

}  // namespace

void simulate(const SimulateOptions& options) {
    const fauxscope::Shard shard = fauxscope::parse_shard(options.shard);
    std::vector<std::string> notes;
    const fauxscope::DatasetRequest request{
        options.preset,     options.learned,    options.config,  options.settings, options.shape,
        options.seed,       options.count,      options.write,   options.labels,   options.density,
        options.spacing_um, options.background, options.channel, options.camera};
    fauxscope::Dataset dataset = fauxscope::resolve(request, find_model(options.model), notes);
    load_images(dataset.recipe.settings());
    fauxscope::fit_to_background(request, dataset, notes);
    print_notes(notes);
    std::vector<fauxscope::Series> all = fauxscope::sweep(dataset, options.sweep, options.out);
    for (fauxscope::Series& series : all) load_images(series.dataset.recipe.settings());
    for (const auto& [folder, series] : all) {
        const auto report =
            fauxscope::write_dataset(folder, series, Job(options.threads).executor(), shard);
        print_notes(report.notes);
        print(summary(report, folder.string()));
    }
}

void params(const ParamsOptions& options) {
    if (method_params(options)) return;
    const fauxscope::AnyRecipe recipe = find_model(options.model).preset(options.preset);
    print(options.json ? fauxscope::parameters_json(recipe) : fauxscope::parameters_text(recipe));
}

}  // namespace cli
