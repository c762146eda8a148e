#include <fauxscope/io/interpret.hpp>

#include <doctest/doctest.h>

namespace fauxscope::interpret_test {

using doctest::Contains;

/// One row of pixels, with grey, grey and alpha, RGB or RGBA samples.
template <class T = std::uint8_t>
StoredImage row_of(Index samples, const std::vector<T>& values) {
    StoredImage image;
    image.name = "a.png";
    image.axes = {{'Y', 1}, {'X', std::ssize(values) / samples}, {'S', samples}};
    image.type = pixel_type_of<T>();
    image.rgb = samples >= 3;
    image.alpha = samples % 2 == 0;
    const auto* const first = reinterpret_cast<const char*>(values.data());
    image.bytes.assign(first, first + values.size() * sizeof(T));
    return image;
}

template <class T>
std::vector<double> values(const Image<T>& image) {
    return {image.values().begin(), image.values().end()};
}
using Values = std::vector<double>;

TEST_CASE("grey is one channel however it was saved") {
    const Image<float> grey = as_intensities(row_of(1, {7, 9}));
    StoredImage indexed = row_of(1, {1, 0});
    indexed.palette = {{9, 9, 9}, {7, 7, 7}};
    for (const StoredImage& stored : {row_of(2, {7, 255, 9, 255}), row_of(3, {7, 7, 7, 9, 9, 9}),
                                      row_of(4, {7, 7, 7, 255, 9, 9, 9, 0}), indexed})
        CHECK((as_intensities(stored) == grey));
    CHECK(values(as_intensities(row_of(4, {1, 2, 3, 255, 4, 5, 6, 255}))) ==
          Values{1, 4, 2, 5, 3, 6});
}

TEST_CASE("a channel must be chosen only where they differ") {
    const Image<float> colour = as_intensities(row_of(3, {1, 2, 3, 4, 5, 6}));
    CHECK(values(select_channel(colour, 2, "a")) == Values{3, 6});
    CHECK_THROWS_WITH(select_channel(colour, {}, "a"), Contains("--channel, from 0 to 2"));
    CHECK_THROWS_WITH(select_channel(colour, 3, "a"), Contains("count from 0"));
    const Image<float> cyan = as_intensities(row_of(3, {0, 2, 2, 0, 5, 5}));
    CHECK(values(select_channel(cyan, {}, "a")) == Values{2, 5});
}

TEST_CASE("grey labels keep their ids, and each colour becomes one") {
    CHECK(values(as_labels(row_of<float>(1, {0, 70000, 3}))) == Values{0, 70000, 3});
    CHECK(values(as_labels(row_of(4, {9, 9, 9, 255, 9, 9, 9, 0}))) == Values{9, 0});
    CHECK(values(as_labels(row_of(3, {9, 0, 0, 0, 0, 0, 255, 255, 255, 9, 0, 0}))) ==
          Values{1, 0, 2, 1});
    CHECK(values(as_labels(row_of(3, {255, 255, 255, 0, 9, 0}))) == Values{0, 1});
    StoredImage reordered = row_of(1, {1, 1, 0, 2});
    reordered.palette = {{255, 0, 0}, {0, 0, 0}, {0, 255, 0}};
    CHECK(values(as_labels(reordered)) == Values{0, 0, 1, 2});
}

TEST_CASE("values that make no sense are named") {
    const float nan = std::numeric_limits<float>::quiet_NaN();
    CHECK_THROWS_WITH(as_intensities(row_of<float>(1, {0, nan})), Contains("y 0, x 1"));
    CHECK_THROWS_WITH(as_labels(row_of<float>(1, {0.5f})), Contains("a.png holds the value 0.5"));
    CHECK_THROWS_WITH(as_labels(row_of<std::int16_t>(1, {-1})), Contains("value -1"));
    CHECK_THROWS_AS(as_labels(row_of<float>(3, {1, 2, nan})), FileError);
    CHECK_THROWS_WITH(as_intensities(row_of(2, {1, 2, 3})), Contains("do not fill"));
}

}  // namespace fauxscope::interpret_test
