#pragma once

#include <map>
#include <vector>

#include <fauxscope/pipeline/simulate.hpp>
#include <fauxscope/specimen/spots/spots.hpp>

namespace fauxscope::testing {

/// Equal Gaussian spots that live for ever, on pixels of 0.1 µm, with no cells and no noise.
inline SpotsRecipe plain_spots(const Index3& shape, Index count, Index frames) {
    SpotsRecipe recipe = SpotsRecipe::paper();
    recipe.ranges.clear();
    recipe.image = {.shape = shape, .voxel_um = {0.2, 0.1, 0.1}};
    recipe.time = {.frames = frames, .interval_s = 0.25};
    recipe.spots = {.count = count, .shape = SpotShape::gaussian, .sigma_um = 0.15};
    recipe.motion = {{.diffusion_um2_per_s = 0.05}};
    recipe.noise.model = SpotNoise::none;
    recipe.camera.offset = 0;
    recipe.camera.bit_depth = 32;
    return recipe;
}

/// The rows of all frames, without imaging them.
inline Table spot_rows(const SpotsRecipe& recipe, Seed seed = {1}) {
    const Prepared prepared = prepare(recipe, seed);
    Table table = empty_object_table(prepared.scene());
    for (Index t = 0; t < recipe.time.frames; ++t)
        for (auto& row : object_table(prepared, *prepared.frame(t), {}).rows)
            table.rows.push_back(std::move(row));
    return table;
}

/// In pixels.
inline Vec3 row_position(const Table& table, Index row) {
    return {table.number(row, "z"), table.number(row, "y"), table.number(row, "x")};
}

/// The rows of each track, by id.
inline std::map<double, std::vector<Index>> rows_by_track(const Table& table) {
    std::map<double, std::vector<Index>> tracks;
    for (Index row = 0; row < table.size(); ++row) tracks[table.number(row, "id")].push_back(row);
    return tracks;
}

}  // namespace fauxscope::testing
