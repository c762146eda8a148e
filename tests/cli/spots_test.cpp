#include <fauxscope/ext/read_image.hpp>
#include <fauxscope/io/tiff_writer.hpp>

#include "cli/desk.hpp"

namespace fauxscope::cli_spots_test {

Image<float> save_ramp(const std::filesystem::path& path, const ImageInfo& info) {
    Image<float> image(info);
    for (std::size_t i = 0; i < image.values().size(); ++i)
        image.values()[i] = static_cast<float>(i % 251);
    write_tiff(path, image);
    return image;
}

TEST_CASE("a bare --background keeps an image, a stack or a movie as it is") {
    const Desk desk;
    const std::string command =
        "simulate spots --set spots.count=0 --set noise.model=none --background ";
    const Image<float> movie =
        save_ramp(desk / "movie.tif", {3, 1, {1, 20, 30}, {0, 0.25, 0.25}, 2, PixelType::uint8});
    desk.succeed(command + "movie.tif --out movie");
    CHECK((read_image(desk / "movie/images/0000.tif") == movie));
    const Image<float> stack =
        save_ramp(desk / "stack.tif", {1, 1, {4, 20, 30}, {}, 0, PixelType::uint16});
    check_mentions(desk.succeed(command + "stack.tif --set time.frames=1 --out stack").err,
                   {"planes_are_frames"});
    CHECK((read_image(desk / "stack/images/0000.tif") == stack));
}

TEST_CASE("spots on a channel of a background get tracks, and their recipe remakes them") {
    const Desk desk;
    save_ramp(desk / "two.tif", {.channels = 2, .shape = {1, 20, 30}});
    desk.succeed("simulate spots --preset paper --background two.tif --channel 1 --out a");
    check_mentions(read_file(desk / "a/tracks/0000.xml"), {"<detection t=\"99\"", "</root>"});
    CHECK(!std::filesystem::exists(desk / "a/labels"));
    desk.succeed("simulate spots --config a/recipe.json --out b");
    CHECK(desk.contents("a") == desk.contents("b"));
}

TEST_CASE("a background that does not fit the request is refused") {
    const Desk desk;
    save_ramp(desk / "m.tif", {.frames = 3, .channels = 2, .shape = {1, 20, 30}});
    const std::string command = "simulate spots --out a --background m.tif ";
    desk.refuse(command + "--seed 1", {"m.tif", "--channel"});
    desk.refuse(command + "--channel 2", {"m.tif", "0 to 1"});
    desk.refuse(command + "--channel 0 --preset paper", {"3 frames of 1x20x30", "100 of"});
    desk.refuse(command + "--channel 0 --preset fish", {"1x20x30", "25x512x512"});
    desk.refuse(command + "--channel 0 --shape 64x64", {"1x20x30", "1x64x64"});
    desk.refuse("simulate spots --out a --channel 0", {"--background"});
    desk.refuse("simulate spheroid --out a --background m.tif", {"spots"});
}

}  // namespace fauxscope::cli_spots_test
