#include <doctest/doctest.h>
#include <fauxscope/io/table.hpp>

namespace fauxscope::table_test {

TEST_CASE("a table's text stays text in CSV, and its ids keep every digit") {
    const Table table{
        {"id", "class", "x"},
        {{4294967295.0, "a,\"b\"", 1.0 / 3}, {2.0, "=SUM(A1)", -0.5}, {3.0, "plain", 100.25}}};
    CHECK(to_csv(table) ==
          "id,class,x\n4294967295,\"a,\"\"b\"\"\",0.33333333\n2,\"'=SUM(A1)\",-0.5\n3,plain,100."
          "25\n");
    CHECK(table.number(1, "x") == -0.5);
    CHECK_THROWS_AS(table.number(0, "y"), InputError);
}

}  // namespace fauxscope::table_test
