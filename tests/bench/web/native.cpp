// Prints the processor seconds that `simulate` takes for each MODEL PRESET pair of arguments.
// `web.js` builds it with 128-bit vectors, as WebAssembly has.
#include <fauxscope/pipeline/models.hpp>
#include <fauxscope/pipeline/simulate.hpp>

#include "../bench.hpp"

int main(int argc, char** argv) {
    using namespace fauxscope;
    for (int i = 1; i + 1 < argc; i += 2) {
        const AnyRecipe recipe = Models::find(argv[i]).preset(argv[i + 1]);
        const auto job = [&] { bench::keep(simulate(recipe.prepare(Seed{1}))); };
        std::printf("%g\n", bench::best_seconds(job, 3));
    }
}
