#pragma once

#include <array>
#include <string_view>

#include <fauxscope/io/display.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Writes the few letters that a preview needs, in cells of 6 by 9 dots of `size` pixels, from the
/// top left corner `at`. What falls outside `pixels` is left out.
FAUXSCOPE_LAZY void draw_caption(View<Rgb> pixels, Index3 at, std::string_view text, Index size,
                                 Rgb colour) {
    constexpr std::string_view letters = "0125mn\xb5XYZ";  // The last byte of µ stands for it.
    constexpr std::array<std::string_view, 9> dots{
        ".###. ..#.. .###. ##### ..... ..... ..... #...# #...# #####",
        "#...# .##.. #...# #.... ..... ..... ..... #...# #...# ....#",
        "#...# ..#.. ....# ####. ##.#. ####. #...# .#.#. .#.#. ...#.",
        "#...# ..#.. ...#. ....# #.#.# #...# #...# ..#.. ..#.. ..#..",
        "#...# ..#.. ..#.. ....# #.#.# #...# #...# .#.#. ..#.. .#...",
        "#...# ..#.. .#... #...# #.#.# #...# #..## #...# ..#.. #....",
        ".###. .###. ##### .###. #.#.# #...# ###.# #...# ..#.. #####",
        "..... ..... ..... ..... ..... ..... #.... ..... ..... .....",
        "..... ..... ..... ..... ..... ..... #.... ..... ..... ....."};
    for (const char letter : text) {
        const std::size_t glyph = letters.find(letter);
        if (glyph == std::string_view::npos) {
            if (letter == ' ') at.x += 4 * size;
            continue;
        }
        for_each_voxel({{}, {1, 9 * size, 5 * size}}, [&](const Index3& p) {
            if (dots[p.y / size][6 * glyph + p.x / size] == '#' && pixels.box().contains(at + p))
                pixels[at + p] = colour;
        });
        at.x += 6 * size;
    }
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
