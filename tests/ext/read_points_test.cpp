#include <fauxscope/ext/read_points.hpp>

#include <doctest/doctest.h>

#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace fauxscope::read_points_test {

PointList read_text(std::string_view text, std::string_view words = "") {
    const ScratchFolder folder;
    const auto path = folder / (text.starts_with('<') ? "a.xml" : "a.csv");
    write_file(path, text);
    const PointConvention convention = parse_point_convention(words, "--result-as");
    PointList list = read_points(path, convention);
    settle_third_axis(list, 't');
    convert_to_pixels(list, convention, {0, 0.5, 0.5});
    return list;
}

TEST_CASE("each program's table gives the same point") {
    const std::pair<const char*, const char*> forms[] = {
        {"id,class,t,z,y,x,parent,frame\n1,spot,2,0,4,1.5,0,9\n", ""},
        {",y,x,mass,frame,particle\n0,4.0,1.5,80.5,2,0\n", ""},
        {"index,axis-0,axis-1,axis-2\n0,2.0,4.0,1.5\n", ""},
        {"index,axis-0,axis-1,axis-2,axis-3\n0,2.0,0,4.0,1.5\n", ""},
        {" ,Label,Area,X,Y,Slice\n1,a.tif,9,2,4.5,3\n2,Mean,9,2,4.5,3\n", "origin=0.5"},
        {" ,XM,YM,Frame\n1,0.75,2,3\n", "µm"},
        {"LABEL,ID,TRACK_ID,POSITION_X,POSITION_Y,POSITION_Z,POSITION_T,FRAME\n"
         "Label,Spot ID,Track ID,X,Y,Z,T,Frame\nLabel,Spot ID,Track ID,X,Y,Z,T,Frame\n"
         ",,,(micron),(micron),(micron),(sec),\nID7,7,,0.75,2.0,0.0,0.2,2\n",
         ""},
        {"\"frame\",\"x [nm]\",\"y [nm]\"\n3.0,750,2000\n", "first-frame=1"},
        {"My spots;;\r\n\r\nY (µm);FRAME;X (µm)\r\n2;2;0,75\r\n;;\r\nTotal;2;0,75\r\n", ""},
        {"x_um\ty_um\tx\ty\tt\n9\t9\t1.5\t4\t2", ""},
        {"<root><TrackContestISBI2012><particle><detection t='2' x='1.5' y='4' z='0'/></particle>"
         "</TrackContestISBI2012></root>",
         ""},
        {"<Tracks spaceUnits='micron'><particle><detection t='2' x='.75' "
         "y='2'/></particle></Tracks>",
         ""}};
    for (const auto& form : forms) {
        INFO(std::string(form.first));
        const PointList list = read_text(form.first, form.second);
        REQUIRE(list.points.size() == 1);
        CHECK(length(list.points[0].at - Vec3{0, 4, 1.5}) < 1e-12);
        CHECK(list.points[0].frame == 2);
    }
}

TEST_CASE("tracks come from their column, or from ids that recur") {
    const PointList named =
        read_text("x,y,t,track\n0,0,0,a\n0,0,1,a\n0,0,1,None\n0,0,1,7\n0,0,2,7.0\n");
    std::vector<Index> tracks;
    tracks.reserve(named.points.size());
    for (const TrackPoint& point : named.points) tracks.push_back(point.track);
    CHECK(tracks == std::vector<Index>{0, 0, -1, 1, 1});
    CHECK(read_text("id,x,y,t\n4,0,0,0\n4,0,0,1\n").has_tracks);
    CHECK(!read_text("id,x,y,t\n4,0,0,0\n5,0,0,1\n").has_tracks);
    CHECK(read_text("x,y\n").points.empty());
}

TEST_CASE("what could be read in two ways is refused") {
    const std::pair<const char*, const char*> faults[] = {
        {"1,2\n3,4\n", "never guessed"},
        {"x,y,X\n1,2,3\n", "two columns"},
        {"x,y\n1,5,2,5\n", "line 2 has more cells"},
        {"x,y\n\"1,234\",2\n", "thousands"},
        {"x;y\n1,5;1.234\n", "decimal mark"},
        {"x,y\nNaN,NaN\n", "line 2 has 'NaN'"},
        {"x,y\n1,2\n3\n", "line 3"},
        {"x,y,time\n1,2,0.1\n", "add a column 'frame'"},
        {"x,y\n(inch),(inch)\n1,2\n", "'inch'"},
        {"x_um,y_um,z_um\n1,2,3\n", "--spacing-um"},
        {"<root><TrackContestISBI2012>\n<particle>", "not valid XML"},
        {"<TrackMate/>", "export the tracks"},
        {"<Tracks><particle>\n<detection t='0' x='1'/></particle></Tracks>", "line 2 has y=\"\""}};
    for (const auto& fault : faults)
        check_refusal<InputError>([&] { read_text(fault.first); }, {fault.second});
    check_refusal<ParameterError>([] { read_text("x,y\n", "inch"); }, {"--result-as has 'inch'"});
}

}  // namespace fauxscope::read_points_test
