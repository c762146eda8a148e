#include <fauxscope/ext/csv.hpp>

#include <doctest/doctest.h>

#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace fauxscope::csv_test {

using Cells = std::vector<std::string>;

bool has_grade(const Cells& row) {
    return row.size() > 1 && detail::column_headed(row, {"grade"}) == 1;
}

TEST_CASE("rows read alike with any delimiter, line end and title") {
    const ScratchFolder folder;
    for (const char* d : {",", ";", "\t", "|"})
        for (const char* end : {"\n", "\r\n", "\r"}) {
            write_file(folder / "a.csv",
                       concat("\xef\xbb\xbfMy table", end, end, "Name", d, " GRADE ", end, d, end,
                              "\"a", d, "b\"", d, "1", end, d, "2"));
            detail::CsvReader csv(folder / "a.csv");
            REQUIRE(csv.find_header(has_grade));
            REQUIRE(csv.next());
            CHECK(csv.cells() == Cells{concat("a", d, "b"), "1"});
            CHECK(csv.place().ends_with("line 5"));
            REQUIRE(csv.next());
            CHECK(csv.cells() == Cells{"", "2"});
            CHECK(!csv.next());
        }
}

TEST_CASE("an open quote and UTF-16 are refused") {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "name,grade\na,\"1\nb,2\n");
    detail::CsvReader csv(folder / "a.csv");
    REQUIRE(csv.find_header(has_grade));
    check_refusal<FileError>([&] { csv.next(); }, {"line 2", "quote"});
    write_file(folder / "a.csv", std::string_view("n\0a\0", 4));
    check_refusal<FileError>([&] { detail::CsvReader(folder / "a.csv").next(); }, {"UTF-8"});
}

}  // namespace fauxscope::csv_test
