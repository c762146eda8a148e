// Diffraction PSFs, and a confocal stack imaged with one. conda-forge has neither PSFmodels nor
// microsim, so they are not run beside us: on one core they took 220 ms for the PSF, and 800 ms and
// 900 MB for the stack.
#include <sys/resource.h>

#include <fauxscope/pipeline/simulate.hpp>

#include "bench.hpp"

namespace {

using namespace fauxscope;

/// Textured dye everywhere, so that no part of the work can be skipped.
class Everywhere final : public Body {
public:
    Bounds bounds_um() const override { return Bounds{}.grown(Vec3::all(1e3)); }
    void deposit(const Patch& patch, std::span<const View<float>> dyes) const override {
        for (Index y = 0; y < patch.box.shape().y; ++y) {
            const std::span<float> row = dyes[0].row(0, y);
            const float phase = 0.03f * static_cast<float>(patch.box.begin.y + y);
            for (Index x = 0; x < std::ssize(row); x += simd::lanes)
                simd::store(
                    &row[x],
                    1.0f + simd::sin_turns(counting_from(patch.box.begin.x + x) * 0.02f + phase),
                    std::ssize(row) - x);
        }
    }
    void inside(const Patch&, Index, View<float> depth_um) const override { depth_um.fill(1); }
};

void confocal_stack() {
    Recipe recipe;
    recipe.image = {{16, 64, 64}, {0.16, 0.08, 0.08}};
    recipe.sampling = {4, 0.04};
    recipe.microscope.modality = Modality::confocal;
    recipe.objective = {1.4, 1.515};
    recipe.channels = {{.excitation_um = 0.488, .emission_um = 0.52}};
    recipe.psfs = {{PsfModel::richards_wolf}};
    Scene scene{.dyes = {"dna"}, .classes = {"dye"}};
    scene.hold({{.body = std::make_shared<Everywhere>()}});
    const double seconds =
        bench::best_seconds([&] { bench::keep(simulate(Prepared(scene, recipe, Seed{1}))); });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    bench::report_limit("confocal 16x64x64 at 4x oversampling, PSF included", 1e3 * seconds, "ms",
                        40);
    bench::report_limit("  the whole process's peak memory", usage.ru_maxrss / 1024.0, "MiB", 60);
}

void psf(const std::string& job, const Optics& optics, double target_ms) {
    const double seconds = bench::best_seconds(
        [&] { bench::keep(diffraction_psf(optics, Vec3::all(0.05), {31, 63, 63})); });
    bench::report_limit("63x127x127 vectorial PSF" + job, 1e3 * seconds, "ms", target_ms);
}

}  // namespace

int main() {
    confocal_stack();
    Optics optics{.objective = {1.4, 1.515},
                  .channel = {.excitation_um = 0.488, .emission_um = 0.52}};
    psf("", optics, 20);
    optics.microscope = {.modality = Modality::confocal, .specimen_index = 1.33, .depth_um = 10};
    psf(", confocal, 10 um into water", optics, 20);
    optics.microscope = {};
    optics.objective.aberrations = {.astigmatism_um = 0.04, .coma_x_um = 0.03};
    psf(", astigmatism and coma", optics, 220);
}
