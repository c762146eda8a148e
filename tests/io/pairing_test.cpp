#include <fauxscope/io/pairing.hpp>

#include <doctest/doctest.h>

namespace fauxscope::pairing_test {

using Pairs = std::vector<FilePair>;

TEST_CASE("two folders pair by stem, whatever the case, extension, marker and order") {
    std::vector<std::string> images{"i/B.ome.TIF", "i/a.1.png", "i/img_07.jpg", "i/c_raw.tif"};
    const std::vector<std::string> labels{"l/mask_07.png", "l/b.tiff", "l/A.1-GT.tif", "l/c.bmp"};
    std::sort(images.begin(), images.end());
    do {
        const Pairing pairing = pair_files(images, labels);
        CHECK(pairing.notes.empty());
        CHECK(pairing.pairs == Pairs{{"i/a.1.png", "l/A.1-GT.tif"},
                                     {"i/B.ome.TIF", "l/b.tiff"},
                                     {"i/c_raw.tif", "l/c.bmp"},
                                     {"i/img_07.jpg", "l/mask_07.png"}});
    } while (std::next_permutation(images.begin(), images.end()));
}

TEST_CASE("in one folder a marker tells the labels") {
    CHECK(pair_files({"a_cp_masks.png", "a.TIF", "b_seg.tif", "b_seg_masks.tif"}).pairs ==
          Pairs{{"a.TIF", "a_cp_masks.png"}, {"b_seg.tif", "b_seg_masks.tif"}});
}

TEST_CASE("each file that is in no pair is named with the reason") {
    const Pairing pairing = pair_files(
        {"._a.tif", "Thumbs.db", "a.tif", "a.png", "a_mask.png", "b.tif", "c_labels.tif", "d.czi"});
    CHECK(pairing.pairs.empty());
    const std::string notes = join(pairing.notes);
    for (const char* part : {"._a.tif: it is hidden", "Thumbs.db: it is not", "bfconvert",
                             "a.png, a.tif with a_mask.png: it is not clear", "b.tif: no labels",
                             "c_labels.tif: no image"})
        CHECK_MESSAGE(notes.find(part) != std::string::npos, notes);
}

}  // namespace fauxscope::pairing_test
