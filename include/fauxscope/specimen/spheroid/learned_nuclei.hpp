#pragma once

#include <string>
#include <vector>

#include <fauxscope/core/parameters.hpp>
#include <fauxscope/imgproc/distance.hpp>
#include <fauxscope/specimen/spheroid/prototype.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The prototypes in a learned file: `nuclei/N/density` and `nuclei/N/mask`, N from 0.
inline std::vector<NucleusPrototype> learned_nuclei(const Asset& learned) {
    std::vector<NucleusPrototype> nuclei;
    for (Index i = 0; i == 0 || learned.find(concat("nuclei/", i, "/density")) != nullptr; ++i) {
        const Image<float>& density = learned.image(concat("nuclei/", i, "/density"));
        const Image<float>& stored = learned.image(concat("nuclei/", i, "/mask"));
        require_same_shape(density, stored, "A learned nucleus");
        Volume<std::uint8_t> mask(stored.shape());
        for_each_voxel(mask.box(), [&](const Index3& p) { mask[p] = stored.view()[p] > 0; });
        const Vec3& voxel_um = density.info().spacing_um;
        nuclei.push_back(
            {voxel_um, signed_distance(mask, voxel_um), Volume<float>(density.view()), true});
    }
    return nuclei;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
