#include <sys/resource.h>

#include <fauxscope/math/random.hpp>
#include <fauxscope/metrics/scores.hpp>

#include "bench.hpp"

namespace {

using namespace fauxscope;

/// One disc near each node of a square grid, with ids spread up to 2^32 - 1.
Volume<Label> discs(Index side, Index count, Index stream, std::vector<Vec3>& centres) {
    Rng rng(Stream(Seed{1}, "discs", stream));
    Volume<Label> labels({1, side, side});
    const auto across = static_cast<Index>(std::ceil(std::sqrt(count)));
    const double pitch = static_cast<double>(side) / across;
    centres.clear();
    for (Index i = 0; i < count; ++i) {
        const Vec3 node = Index3{0, i / across, i % across}.as<double>();
        const Vec3 centre = (node + Vec3{0, rng.uniform(0.4, 0.6), rng.uniform(0.4, 0.6)}) * pitch;
        const double radius = pitch * rng.uniform(0.3, 0.42);
        const Bounds reach = Bounds{centre, centre}.grown(Vec3::all(radius));
        for_each_voxel(Lattice{}.points_in(reach) & labels.box(), [&](const Index3& p) {
            if (length(p.as<double>() - centre) <= radius)
                labels[p] = ~static_cast<Label>(i * (42'949 - stream));
        });
        centres.push_back(centre);
    }
    return labels;
}

double masks_ms(const Volume<Label>& truth, const Volume<Label>& result, int runs) {
    return 1e3 * bench::best_seconds([&] { bench::keep(score_masks(truth, result)); }, runs);
}

}  // namespace

int main() {
    std::vector<Vec3> centres, found;
    const double few = masks_ms(discs(1024, 1000, 0, centres), discs(1024, 1000, 1, found), 20);
    bench::report_limit("All mask measures, 1,000 objects in 1024x1024", few, "ms", 10);

    // Linear time would be 100 times as long; the limit allows for leaving the cache.
    const Volume<Label> truth = discs(10240, 100'000, 0, centres);
    Volume<Label> result = discs(10240, 100'000, 1, found);
    bench::report_limit("100,000 objects in 10240x10240", masks_ms(truth, result, 2), "ms", 2000);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double beyond = (usage.ru_maxrss * 1024.0 - 2 * sizeof(Label) * truth.size()) / 1e5;
    bench::report_limit("  memory beyond the two images", beyond, "bytes an object", 4000);
    for (Label& label : result.values()) label = label != 0;
    bench::report_limit("  against a binary mask", masks_ms(truth, result, 1), "ms", 5000);
    for (const int radius : {5, 50}) {
        const auto job = [&] { bench::keep(score_points(centres, found, radius)); };
        bench::report_limit(concat("100,000 points 32 apart, radius ", radius),
                            1e3 * bench::best_seconds(job, 2), "ms", 1000);
    }
    Rng rng(Stream(Seed{1}, "unrelated"));
    for (std::vector<Vec3>* points : {&centres, &found})
        for (Vec3& point : *points) point = {0, rng.uniform(0, 1200), rng.uniform(0, 1200)};
    const auto job = [&] { bench::keep(score_points(centres, found)); };
    bench::report_limit("100,000 unrelated points, 5 within the radius",
                        1e3 * bench::best_seconds(job, 1), "ms", 5000);
}
