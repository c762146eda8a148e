#include "cli/desk.hpp"

namespace fauxscope::sweep_test {

TEST_CASE("the series of a sweep differ in their key alone") {
    const Desk desk;
    const std::string command = small_spheroid + " --count 2 --set nuclei.grain=0.1..0.5";
    desk.succeed(command + " --sweep camera.exposure_s=0.01 --sweep Camera.exposure_s=1 --out s");
    desk.succeed(command + " --set camera.exposure_s=1 --out alone");
    CHECK(desk.contents("s/camera.exposure_s=1") == desk.contents("alone"));
    CHECK(desk.contents("s/camera.exposure_s=0.01/labels") == desk.contents("alone/labels"));
    CHECK_FALSE(desk.contents("s/camera.exposure_s=0.01/images") == desk.contents("alone/images"));

    desk.refuse(command + " --sweep camera.gain=1 --out s", {"other work"});
    desk.refuse(command + " --sweep camera.gain=1 --sweep camera.gain=-1 --out t",
                {"camera.gain is -1"});
    desk.refuse(command + " --sweep camera.gain=1 --sweep camera.offset=2 --out t", {"one key"});
    desk.refuse(command + " --sweep camera.gain=1 --sweep camera.gain=1 --out t", {"once"});
}

}  // namespace fauxscope::sweep_test
