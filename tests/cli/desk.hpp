#pragma once

#include <initializer_list>
#include <string>

#include "support/folder_contents.hpp"
#include "support/program.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

/// The start of a command that makes a few nuclei in a few milliseconds.
inline const std::string small_spheroid =
    "simulate spheroid --shape 16x64x64 --set nuclei.prototypes=2 --set augment.variants=2";

/// An empty working directory in which to run the program.
struct Desk : ScratchFolder {
    Outcome succeed(const std::string& command) const {
        Outcome outcome = Program(path(), command).wait();
        REQUIRE_MESSAGE(outcome.status == 0, command, ": ", outcome.err);
        return outcome;
    }

    /// Checks that the command is refused as bad input, with `parts` in its message, and that it
    /// changes nothing.
    void refuse(const std::string& command, std::initializer_list<std::string> parts) const {
        INFO(command);
        const FolderContents before(path());
        const auto entries_before = entries();
        const Outcome outcome = Program(path(), command).wait();
        CHECK(outcome.status == 2);
        CHECK(outcome.out.empty());
        check_mentions(outcome.err, parts);
        CHECK(FolderContents(path()) == before);
        CHECK(entries() == entries_before);
    }

    FolderContents contents(const std::string& name) const { return FolderContents(path() / name); }
};
