#include <doctest/doctest.h>
#include <fauxscope/math/affinity_propagation.hpp>

namespace fauxscope::affinity_propagation_test {

std::vector<Index> cluster_points(float preference) {
    const auto point = [](Index i) {
        return Vec3{0, (i * i * 7 + i) % 61 + i / 64.0, (i * i * i + 5 * i) % 53 - i / 32.0};
    };
    Volume<float> similarity({1, 40, 40});
    for_each_voxel(similarity.box(), [&](const Index3& p) {
        const Vec3 offset = point(p.y) - point(p.x);
        similarity[p] = p.y == p.x ? preference : static_cast<float>(-dot(offset, offset));
    });
    return affinity_propagation(similarity);
}

TEST_CASE("affinity propagation finds scikit-learn's exemplars") {
    // scikit-learn 1.9.1: affinity_propagation(S, preference=p, damping=0.8, convergence_iter=30)
    CHECK(cluster_points(-400) == std::vector<Index>{11, 11, 17, 34, 5,  5,  34, 7,  17, 18,
                                                     16, 11, 16, 16, 7,  11, 16, 17, 18, 7,
                                                     34, 5,  5,  34, 17, 11, 11, 34, 18, 5,
                                                     7,  7,  11, 17, 34, 11, 34, 7,  34, 34});
    CHECK(cluster_points(-3000) == std::vector<Index>{11, 11, 37, 34, 12, 12, 34, 37, 37, 34,
                                                      12, 11, 12, 12, 37, 11, 12, 37, 12, 37,
                                                      34, 12, 12, 34, 37, 11, 11, 34, 34, 12,
                                                      37, 37, 11, 37, 34, 11, 34, 37, 34, 34});
}

TEST_CASE("one point, or points all alike, form one cluster") {
    CHECK(affinity_propagation(Volume<float>({1, 1, 1})) == std::vector<Index>{0});
    CHECK(affinity_propagation(Volume<float>({1, 3, 3})) == std::vector<Index>{0, 0, 0});
    CHECK_THROWS_AS(affinity_propagation(Volume<float>({1, 2, 3})), InputError);
}

}  // namespace fauxscope::affinity_propagation_test
