#include <fauxscope/ext/read_image.hpp>
#include <fauxscope/io/tiff_writer.hpp>

#include "cli/desk.hpp"

namespace fauxscope::scene_test {

TEST_CASE("a user's labels come back on their own grid, with their own ids") {
    const Desk desk;
    Volume<Label> ids({3, 20, 30});
    ids(1, 4, 5) = 4000000001;
    ids(2, 9, 9) = 7;
    write_tiff(desk / "mine.tif", Image<Label>(ids));
    desk.refuse("simulate scene --labels mine.tif --out a", {"mine.tif", "--spacing-um"});
    desk.refuse("simulate spheroid --labels mine.tif --out a", {"scene"});
    desk.succeed("simulate scene --labels mine.tif --spacing-um 2,0.5,0.5 --out a");
    CHECK((read_labels(desk / "a/labels/0000.tif") == Image<Label>(ids, {2, 0.5, 0.5})));
    desk.succeed("simulate scene --config a/recipe.json --out b");
    CHECK(desk.contents("b") == desk.contents("a"));
}

}  // namespace fauxscope::scene_test
