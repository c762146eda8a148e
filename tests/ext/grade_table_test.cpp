#include <doctest/doctest.h>
#include <fauxscope/ext/grade_table.hpp>

#include "support/error_text.hpp"
#include "support/scratch_folder.hpp"

namespace fauxscope::grade_table_test {

std::string grades_from(const std::string& text) {
    const ScratchFolder folder;
    write_file(folder / "grades.txt", text);
    std::vector<LabelledImage> images(2);
    images[0].name = "tiles/a.1.png";
    images[1].name = "tiles/B.tif";
    read_grades(folder / "grades.txt", images);
    return images[0].grade + "/" + images[1].grade;
}

TEST_CASE("a table of grades is read however it was saved") {
    for (const char* text :
         {"name\tpatient\tgrade\na.1\t3\thealthy\nB\t4\tpoorly differentiated\n",
          "\xEF\xBB\xBFName,Grade\r\n\r\nb.tif,\"poorly differentiated\"\r\na.1.png,healthy",
          "Study 7, graded\n\n Grade ; File name \nhealthy ; C:\\tiles\\a.1.png\npoorly "
          "differentiated;B\n;\nTotal\n"})
        CHECK(grades_from(text) == "healthy/poorly differentiated");
}

TEST_CASE("a table of grades that cannot be used says why") {
    const auto says = [](const std::string& text, const char* words) {
        return testing::error_text<FileError>([&] { grades_from(text); }).find(words) !=
               std::string::npos;
    };
    CHECK(says("a.1,healthy\nB,poor\n", "headings"));
    CHECK(says("name,grade\na.1,healthy\n", "tiles/B.tif"));
    CHECK(says("name,grade\na.1,healthy\nB,1\nb,2\n", "two grades"));
    CHECK(says(std::string("n\0a\0", 4), "UTF-8"));
}

}  // namespace fauxscope::grade_table_test
