#include <fauxscope/metrics/masks.hpp>

#include <map>

#include <doctest/doctest.h>

#include "support/random_volume.hpp"

namespace fauxscope::masks_test {

using doctest::Approx;
using Voxels = std::vector<Index3>;

/// One row: each digit is a label.
Volume<Label> row_of(std::string_view digits) {
    Volume<Label> labels({1, 1, std::ssize(digits)});
    for (std::size_t x = 0; x < digits.size(); ++x) labels.values()[x] = digits[x] - '0';
    return labels;
}

TEST_CASE("masks score as worked out by hand") {
    // IoUs: 3/4; 2/5 and 3/5 with one merged object; one miss; one false find.
    const Volume<Label> truth = row_of("11110223330440000"), result = row_of("77700555550000099");
    const MaskOverlaps overlaps = mask_overlaps(truth, result);
    CHECK(overlaps.result.ids == std::vector<Label>{5, 7, 9});
    CHECK(match_masks(overlaps).truth == std::vector<Index>{1, -1, 0, -1});
    CHECK(match_masks(overlaps).result == std::vector<Index>{2, 0, -1});
    const MaskScore score = score_masks(overlaps);
    CHECK(score.counts() == MatchCounts{2, 2, 1});
    CHECK(score.mean_average_precision() == Approx((3 * 2.0 / 5 + 3 * 1.0 / 6) / 10));
    CHECK(score.panoptic_quality() == Approx(1.35 / 3.5));
    CHECK(score.combined_jaccard() == Approx(1.35 / 5));
    CHECK(score.dice() == Approx(16.0 / 21));
    CHECK(score.seg() == Approx(1.75 / 4));
    CHECK(score.det() == Approx(1 - (5 + 10 + 1) / 40.0));
}

TEST_CASE("an IoU of exactly a half is one hit, but counts for neither PQ nor SEG") {
    const MaskScore score = score_masks(row_of("1111"), row_of("1122"));
    CHECK(score.counts() == MatchCounts{1, 0, 1});
    CHECK(score.panoptic_quality() == 0);
    CHECK(score.seg() == 0);
}

TEST_CASE("empty images and those with no background") {
    const Volume<Label> none = row_of("0000"), full = row_of("1122");
    for (const MaskScore& score : {score_masks(none, none), score_masks(full, full)})
        for (const double measure : {score.f1(), score.dice(), score.object_dice()})
            CHECK(measure == 1);
    for (const MaskScore& score : {score_masks(full, none), score_masks(none, full)}) {
        CHECK(score.f1() + score.dice() + score.object_dice() + score.panoptic_quality() == 0);
        CHECK(std::isnan(score.object_hausdorff()));
    }
    CHECK(score_masks(full, none).det() == 0);
    CHECK(std::isnan(score_masks(none, full).det()));
}

TEST_CASE("centre points stand for the true objects, as in Bruch et al.") {
    const Volume<Label> result = row_of("1110220330");
    const std::vector<Vec3> centres{{0, 0, 0}, {0, 0, 2.4}, {0, 0, 3.5}, {0, 0, 6}, {0, 0, 1e30}};
    const std::vector<Index> at = objects_at(centres, result, label_objects(result));
    CHECK(at == std::vector<Index>{0, 0, 1, -1, -1});
    CHECK(detection_errors(at, 3).det() == Approx(1 - (5 + 20 + 1) / 50.0));
    const ChallengeErrors twang{
        .vertices = 201, .splits_needed = 12, .false_negatives = 43, .false_positives = 71};
    CHECK(twang.det() == Approx(0.721).epsilon(5e-4));
}

double directed(const Voxels& from, const Voxels& to) {
    double most = 0;
    for (const Index3& p : from) {
        double least = 1e9;
        for (const Index3& q : to) least = std::min(least, length((p - q).as<double>()));
        most = std::max(most, least);
    }
    return most;
}

std::map<Label, Voxels> voxels_of(const Volume<Label>& labels) {
    std::map<Label, Voxels> objects;
    for_each_voxel(labels.box(), [&](const Index3& p) { objects[labels[p]].push_back(p); });
    objects.erase(0);
    return objects;
}

/// The weighted means of Dice and Hausdorff over the objects of `a`.
std::pair<double, double> slow_side(const Volume<Label>& a, const Volume<Label>& b) {
    double total = 0, dice_sum = 0, distance_sum = 0;
    const auto others = voxels_of(b);
    for (const auto& [id, own] : voxels_of(a)) {
        double most = 0, dice = 0, distance = 1e9;
        for (const auto& [other_id, other] : others) {
            double shared = 0;
            for (const Index3& p : own) shared += b[p] == other_id ? 1 : 0;
            if (most > 0 && shared <= most) continue;
            const double apart = std::max(directed(own, other), directed(other, own));
            distance = shared > 0 ? apart : std::min(distance, apart);
            dice = 2 * shared / (own.size() + other.size());
            most = shared;
        }
        total += own.size();
        dice_sum += dice * own.size();
        distance_sum += distance * own.size();
    }
    return {dice_sum / total, distance_sum / total};
}

TEST_CASE("object Dice and Hausdorff equal brute force, for scattered objects with any ids") {
    test::Draws draws(3);
    for (Index trial = 0; trial < 30; ++trial) {
        const Index3 shape = trial % 2 == 0 ? Index3{1, 70, 50} : Index3{9, 20, 20};
        Volume<Label> truth(shape), result(shape);
        for (Volume<Label>* labels : {&truth, &result})
            for (int piece = 0; piece < 70; ++piece) {
                const Index3 at = draws.within(labels->box());
                const Box box{at, at + draws.within({{1, 1, 1}, {4, 7, 7}})};
                const auto kind = static_cast<Label>(piece % (1 + trial * trial / 8));
                labels->view().crop(box & labels->box()).fill(0xffffffffU - kind * 40'000'001U);
            }
        const MaskScore score = score_masks(truth, result);
        const auto one = slow_side(truth, result), other = slow_side(result, truth);
        CHECK(score.object_dice() == Approx((one.first + other.first) / 2).epsilon(1e-12));
        CHECK(score.object_hausdorff() == Approx((one.second + other.second) / 2).epsilon(1e-12));
    }
}

}  // namespace fauxscope::masks_test
