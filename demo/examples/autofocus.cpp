// Tests an autofocus routine against a virtual microscope, whose true focus is at 0 µm.
#include <cstdint>
#include <cstdio>

#include <fauxscope/fauxscope.hpp>

using namespace fauxscope;

/// Brenner's measure: the summed squared difference of pixels that are two apart.
double sharpness(const Volume<std::uint16_t>& image) {
    double sum = 0;
    for_each_voxel(image.box().grown({0, 0, -1}), [&](const Index3& p) {
        const double step = image(0, p.y, p.x + 1) - image(0, p.y, p.x - 1);
        sum += step * step;
    });
    return sum;
}

/// The code under test: sweeps round the best focus so far, in ever finer steps.
double autofocus(VirtualMicroscope& microscope, Shot shot) {
    Volume<std::uint16_t> image({1, 256, 256});
    for (const double step_um : {4.0, 1.0, 0.25}) {
        const double middle_um = shot.position_um.z;
        double best = 0, best_um = middle_um;
        for (int i = -4; i <= 4; ++i) {
            shot.position_um.z = middle_um + i * step_um;
            microscope.snap(shot, image.view());
            if (const double score = sharpness(image); score > best) {
                best = score;
                best_um = shot.position_um.z;
            }
        }
        shot.position_um.z = best_um;
    }
    return shot.position_um.z;
}

int main() {
    VirtualMicroscope microscope(CellsRecipe{}, Seed{1});
    const double found_um = autofocus(microscope, {.position_um = {9.3, 40, 25}, .exposure_s = 1});
    std::printf("The autofocus is off by %.2f µm.\n", found_um);
    return std::abs(found_um) < 1 ? 0 : 1;
}
