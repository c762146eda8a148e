#include <fauxscope/io/file.hpp>

#include <sys/resource.h>

#include <csignal>

#include "support/scratch_folder.hpp"

namespace fauxscope::file_test {

using doctest::Contains;

TEST_CASE("a file appears whole on commit, and not at all without") {
    const ScratchFolder folder;
    write_file(folder / "a", "old");
    {
        AtomicFile dropped(folder / "a"), kept(folder / "a");
        dropped.write(0, "lost");
        kept.write(3, "def");
        kept.write(0, "ab");
        CHECK(read_file(folder / "a") == "old");
        kept.commit();
        CHECK_THROWS_AS(kept.write(0, "x"), Error);
    }
    CHECK(read_file(folder / "a") == std::string("ab\0def", 6));
    CHECK(folder.entries() == 1);
}

TEST_CASE("a path that cannot be read or written is named with the cause") {
    const ScratchFolder folder;
    write_file(folder / "four", "1234");
    CHECK_THROWS_WITH_AS(write_file(folder / "no/a", ""), Contains("no folder"), FileError);
    CHECK_THROWS_WITH_AS(write_file(folder.path(), ""), Contains("a folder"), FileError);
    CHECK_THROWS_WITH_AS(read_file(folder / "b"), Contains("b does not exist"), FileError);
    CHECK_THROWS_WITH_AS(read_file(folder.path()), Contains("is a folder"), FileError);
    CHECK_THROWS_WITH_AS(read_file(folder / "four", 3), Contains("four is larger"), LimitError);
    CHECK(read_file(folder / "four", 4) == "1234");
}

TEST_CASE("a file that ran out of room cannot be committed") {
    const ScratchFolder folder;
    {
        AtomicFile file(folder / "big");
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit small{Index{1} << 30, before.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &small);
        CHECK_THROWS_WITH_AS(file.write(Index{1} << 30, "x"), Contains("big: file too"), Error);
        setrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, handler);
        CHECK_THROWS_AS(file.commit(), Error);
    }
    CHECK(folder.entries() == 0);
}

}  // namespace fauxscope::file_test
