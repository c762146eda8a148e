#include <fauxscope/ext/experiments_output.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "images.hpp"
#include "methods.hpp"
#include "models.hpp"

namespace cli {

void experiment(const ExperimentOptions& options) {
    const fauxscope::ExperimentFiles files(options.out,
                                           fauxscope::find_experiment(options.paper).name);
    const fauxscope::ExperimentResult result = fauxscope::run_experiment(
        {options.paper, options.count, options.seed, options.settings, options.background,
         options.channel},
        {find_model, find_method, load_images, Job(options.threads).executor()});
    print_notes(result.notes);
    print(fauxscope::aligned_text(result.table));
    files.write(result);
    print(fauxscope::concat("Wrote ", files.table.string(), " and ", files.figure.string(), ".\n"));
}

std::string experiment_help() {
    std::string text = "Papers:\n";
    for (const fauxscope::Experiment& paper : fauxscope::experiments())
        text += fauxscope::concat("  ", paper.name, ": ", paper.summary, " (--count ", paper.count,
                                  ")\n");
    return text;
}

}  // namespace cli
