#include <string>

#include <doctest/doctest.h>
#include <fauxscope/imgproc/border.hpp>

namespace fauxscope::border_test {

std::string extended(const std::string& pixels, Index margin, Border border) {
    const auto size = static_cast<Index>(pixels.size());
    std::string line;
    for (Index i = -margin; i < size + margin; ++i) {
        const Index from = border_index(i, size, border);
        line += from < 0 ? '0' : pixels.at(from);
    }
    return line;
}

TEST_CASE("borders extend a line to any distance") {
    CHECK(extended("abc", 7, Border::zero) == "0000000abc0000000");
    CHECK(extended("abc", 7, Border::nearest) == "aaaaaaaabcccccccc");
    CHECK(extended("abc", 7, Border::mirror) == "aabccbaabccbaabcc");
    CHECK(extended("a", 3, Border::mirror) == "aaaaaaa");
}

}  // namespace fauxscope::border_test
