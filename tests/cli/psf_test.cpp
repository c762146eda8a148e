#include <nlohmann/json.hpp>

#include <fauxscope/ext/read_image.hpp>
#include <fauxscope/optics/widths.hpp>

#include "cli/desk.hpp"

namespace fauxscope::psf_test {

using doctest::Approx;

const std::string oil =
    " --set objective.na=1.4 --set objective.immersion_index=1.515 --set "
    "channels.0.emission_um=0.52 --set psfs.0.model=richards_wolf";

TEST_CASE("psf reports a model's widths, and writes a file that gives them again") {
    const Desk desk;
    const auto model = nlohmann::json::parse(desk.succeed("psf --json --out a.tif" + oil).out);
    const auto file = nlohmann::json::parse(desk.succeed("psf --json --set psfs.0.file=a.tif").out);
    for (const auto& json : {model, file}) {
        CHECK(json["psfs"][0]["fwhm_um"]["x"].get<double>() * 1000 == Approx(209.6).epsilon(0.01));
        CHECK(json["psfs"][0]["fwhm_um"]["z"].get<double>() * 1000 == Approx(507.2).epsilon(0.01));
    }
    desk.succeed("psf --shape 8x20x20 --spacing-um 0.2,0.1,0.1 --out a.tif" + oil);
    const Image<float> psf = read_image(desk / "a.tif");
    CHECK(psf.info().spacing_um.z == Approx(0.2));
    CHECK(brightest_voxel(Volume<float>(psf.view())) == Index3{4, 10, 10});
}

TEST_CASE("psf lists the depths of a data set's recipe, and spares what is not a PSF") {
    const Desk desk;
    desk.succeed(small_spheroid + oil +
                 " --set psfs.count=1 --set microscope.specimen_index=1.36 --camera EMCCD --set "
                 "camera.em_gain=100 --write sharp --out a");
    const auto recipe = nlohmann::json::parse(read_file(desk / "a/recipe.json"));
    check_mentions(recipe.dump(), {R"("em_gain":100)", R"("read_noise_e":50)"});
    CHECK(read_image(desk / "a/sharp/0000.tif").shape() == Index3{16, 64, 64});
    const auto psfs =
        nlohmann::json::parse(desk.succeed("psf --config a/recipe.json --json").out)["psfs"];
    CHECK(psfs.size() > 2);
    CHECK(psfs.back()["fwhm_um"]["z"] > psfs[0]["fwhm_um"]["z"]);
    CHECK(psfs.back()["focus_um"] > psfs.back()["depth_um"]);
    desk.refuse("psf --out a/images/0000.tif", {"not a PSF"});
    desk.refuse("psf --set objective.na=1.4 --out b.tif", {"immersion"});
    desk.refuse("psf --channel 1", {"no channel 1"});
    desk.refuse("psf --index 1", {"--index"});
    desk.refuse("psf --preset paper", {"Name the model"});
    desk.refuse("psf spheroid --beads a/images/0000.tif", {"not both"});
    desk.refuse(small_spheroid + " --camera cmos --out b", {"ccd, emccd, scmos, pmt"});
}

}  // namespace fauxscope::psf_test
