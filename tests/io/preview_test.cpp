#include <fauxscope/io/preview.hpp>

#include <doctest/doctest.h>

namespace fauxscope::preview_test {

TEST_CASE("regions leave the middle sections, subsampled past 1024") {
    const ImageInfo info{.frames = 2, .shape = {5, 7, 2500}};
    Volume<Label> voxels(info.shape);
    std::iota(voxels.values().begin(), voxels.values().end(), Label{1});
    PreviewCollector collector(info);
    const Index3 tile{2, 4, 701};
    for_each_voxel({{}, {3, 2, 4}}, [&](const Index3& at) {
        const Box box = Box{at * tile, at * tile + tile} & voxels.box();
        collector.write<Label>(0, 0, box.begin, voxels.view().crop(box));
        collector.write_labels(0, box.begin, voxels.view().crop(box));
        collector.write_labels(1, {}, voxels.view().crop(box));
    });
    const Index3 origins[] = {{2, 0, 0}, {0, 3, 0}, {0, 0, 1250}};
    const Index3 shapes[] = {{1, 3, 834}, {5, 1, 834}, {5, 3, 1}};
    for (int i = 0; i < 3; ++i) {
        const PreviewPlanes::Section& section = collector.planes().sections.at(i);
        REQUIRE(section.labels.shape() == shapes[i]);
        Index wrong = 0;
        for_each_voxel(section.labels.box(), [&](const Index3& p) {
            const Label expected = voxels[origins[i] + p * Index3{1, 3, 3}];
            wrong += section.labels[p] != expected || section.channels[0][p] != expected;
        });
        CHECK(wrong == 0);
    }
}

TEST_CASE("a cube is a square in each view, and the scale bar is true") {
    Image<float> image(ImageInfo{.shape = {16, 96, 96}, .spacing_um = {2, 0.5, 0.5}});
    image.view().crop({{6, 40, 40}, {10, 56, 56}}).fill(9);  // 8 µm, at 8 pixels to each.
    const Image<std::uint8_t> picture = draw_preview(image);
    const View<const std::uint8_t> red = picture.view();
    CHECK(std::count(red.data(), red.data() + red.size(), 255) == 3 * 64 * 64);
    const auto bar = red.row(0, red.shape().y - 20).subspan(detail::preview_margin);
    CHECK(std::find(bar.begin(), bar.end(), detail::preview_paper.red) - bar.begin() == 20 * 8);

    image.set_spacing_um({});
    CHECK(draw_preview(image).shape().y == 4 * (96 + 16) + 4 + 2 * detail::preview_margin);
}

TEST_CASE("RGB keeps its colours, and outlines go beside it") {
    Image<float> image({.channels = 3, .shape = {1, 2, 2}, .type = PixelType::uint8, .rgb = true});
    for (int channel = 0; channel < 3; ++channel) image.view(0, channel).fill(200.0f + channel);
    Image<Label> labels(ImageInfo{.shape = image.shape()});
    labels.values()[0] = 4;
    const Image<std::uint8_t> picture = draw_preview(image, labels);
    const auto at = [&](Index y, Index x) {
        return Rgb{picture.view(0, 0)(0, y, x), picture.view(0, 1)(0, y, x),
                   picture.view(0, 2)(0, y, x)};
    };
    constexpr Index margin = detail::preview_margin;
    CHECK(at(margin + 191, margin) == Rgb{200, 201, 202});
    CHECK(at(margin + 191, 2 * margin + 384) == label_colour(4));
}

TEST_CASE("slivers and extreme voxels give a picture of bounded size") {
    for (const Index3 shape : {Index3{1, 1, 1}, Index3{3000, 1, 1}, Index3{2, 5000, 1}})
        for (const Vec3 um : {Vec3{1e4, 1e-3, 1e-3}, Vec3{1e-6, 1e5, 1e5}, Vec3{}}) {
            const Image<float> image(ImageInfo{.shape = shape, .spacing_um = um});
            CHECK(draw_preview(image).shape().product() < 1'200'000);
        }
}

}  // namespace fauxscope::preview_test
