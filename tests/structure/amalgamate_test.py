"""scripts/amalgamate, on small trees of headers and on the project's own."""

import runpy
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "amalgamate"))


def joined(**headers):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in headers.items():
            Path(folder, f"{name}.hpp").write_text(f"#pragma once\n{text}\n", "utf-8")
        lines = SCRIPT["expand"](Path(folder), "top.hpp", set())
    return [line for line in lines if line and not line.startswith("//")]


class Amalgamate(unittest.TestCase):
    def test_each_header_comes_once_and_before_its_users(self):
        lines = joined(
            top="#include <fauxscope/b.hpp>\n#include <fauxscope/a.hpp>\nint top;",
            b="#include <fauxscope/a.hpp>\nint b;",
            a="int a;",
        )
        self.assertEqual(lines, ["int a;", "int b;", "int top;"])

    def test_a_conditional_standard_include_stays_as_it_is(self):
        lines = ["#if X", "#include <bit>", "#endif", "#include <bit>"]
        self.assertEqual(joined(top="\n".join(lines)), lines)

    def test_an_include_that_would_change_meaning_is_refused(self):
        for text in (
            "#ifdef X\n#include <fauxscope/a.hpp>\n#endif",
            "FAUXSCOPE_EXACT_BEGIN\n#include <bit>\nFAUXSCOPE_EXACT_END",
        ):
            with self.assertRaisesRegex(SystemExit, "top.hpp:3"):
                joined(top=text, a="")

    def test_the_single_header_is_up_to_date(self):
        for name, text in SCRIPT["single_headers"]().items():
            target = SCRIPT["TARGET"] / name
            current = target.exists() and target.read_text("utf-8") == text
            self.assertTrue(current, "single_include is stale: run scripts/amalgamate")


if __name__ == "__main__":
    unittest.main()
