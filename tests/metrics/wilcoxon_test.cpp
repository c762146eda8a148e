#include <fauxscope/metrics/wilcoxon.hpp>

#include <doctest/doctest.h>

namespace fauxscope::wilcoxon_measure_test {

using List = std::vector<double>;

TEST_CASE("small samples are exact, with or without ties and zeros") {
    const WilcoxonTest plain = wilcoxon_test(List{1, -2, 3, 4, 5, 6, 7, -8});
    CHECK(plain.statistic == 10);
    CHECK(plain.p == 0.3125);
    const WilcoxonTest tied = wilcoxon_test(List{0, 1, 1, -2, 3, 4, 5, 5});
    CHECK(tied.statistic == 3);
    CHECK(tied.p == 0.078125);
    CHECK(wilcoxon_test(List(100, 0)).p == 1);
    CHECK(wilcoxon_test({}).p == 1);
}

TEST_CASE("larger samples give SciPy's p, also far in the tail") {
    const auto p = [](int count, int shift) {
        List differences(count);
        for (int i = 0; i < count; ++i) differences[i] = i * 7 % 23 - shift;
        return wilcoxon_test(differences).p;
    };
    CHECK(p(20, 8) / 0.05581571502511968 == doctest::Approx(1));
    CHECK(p(80, 4) / 1.0671887959624445e-10 == doctest::Approx(1));
}

}  // namespace fauxscope::wilcoxon_measure_test
