// Dense spheroids beside the paper's, and the virtual microscope.
#include <cstdint>

#include <fauxscope/fauxscope.hpp>

#include "bench/bench.hpp"

int main() {
    using namespace fauxscope;
    for (const Index3 shape : {Index3{64, 256, 256}, Index3{77, 401, 367}}) {
        const auto seconds = [&](std::string_view name) {
            auto recipe = preset<SpheroidRecipe>(name);
            recipe.image.shape = shape;
            return bench::best_seconds([&] { bench::keep(simulate(recipe, Seed{1})); });
        };
        bench::report_limit(concat("spheroid ", shape, ", time of dense over paper"),
                            seconds("dense") / seconds("paper"), "x", 3);
    }

    CellsRecipe slide;
    slide.image.shape = {1, 4096, 4096};
    VirtualMicroscope microscope(slide, Seed{1});
    Volume<std::uint16_t> frame({1, 512, 512});
    for (const double focus_um : {0, 5}) {
        const auto snap = [&] {
            bench::keep(microscope.snap({{focus_um, 301.7, 222.2}}, frame.view()));
        };
        bench::report_limit(concat("snap of 512x512 nuclei, ", focus_um, " µm out of focus"),
                            1000 * bench::best_seconds(snap), "ms", 10);
    }
}
