#include <fauxscope/ext/json.hpp>

#include "support/refusal.hpp"

namespace fauxscope::json_test {

FlatJson flat(const std::string& text) { return detail::flatten_json(text, "a.json"); }

TEST_CASE("JSON flattens to dotted keys, whatever its comments, case and byte order mark") {
    using enum JsonEntry::Kind;
    const FlatJson expected{{"a", {object, "", 2}},   {"a.b", {array, "", 2}},
                            {"a.b.0", {scalar, "1"}}, {"a.b.1", {scalar, "0.5"}},
                            {"a.c", {null}},          {"d", {scalar, "Text"}}};
    CHECK(flat(R"({"a": {"b": [1, 0.5], "c": null}, "d": "Text"})") == expected);
    CHECK(flat("\xef\xbb\xbf// why\r\n{\"D\": \"Text\", /* x */ \"A\": {\"C\": null, \"b\": "
               "[1.0, 5e-1]}}\r\n") == expected);
}

TEST_CASE("broken JSON is refused with the file, the line and the column") {
    check_refusal<FileError>([] { flat("{\n  \"a\": 1,\n  }"); }, {"a.json", "line 3, column 3"});
    check_refusal<FileError>([] { flat("{\"a\": x}"); }, {"a.json", "line 1, column 7"});
    check_refusal<FileError>([] { flat("{\"a\": 1"); }, {"a.json", "end of input"});
    check_refusal<FileError>([] { flat("{\"a\": 1e999}"); }, {"a.json", "overflow"});
    check_refusal<FileError>([] { flat("{} {}"); }, {"line 1, column 4"});
    check_refusal<FileError>([] { flat("\xff\xfe{"); }, {"UTF-8"});
    check_refusal<FileError>([] { flat(" \n"); }, {"a.json is empty"});
    check_refusal<FileError>([] { flat("[1]"); }, {"a.json", "object"});
}

TEST_CASE("a key given twice is refused however it is spelt") {
    for (const char* text : {R"({"a": {"b": 1, "b": 2}})", R"({"a": {"b": 1, "B": 1}})",
                             R"({"a": {"b": 1}, "a.b": 2})"})
        check_refusal<FileError>([&] { flat(text); }, {"a.json", "'a.b' twice"});
}

TEST_CASE("JSON past the limits is refused") {
    const auto nested = [](Index levels) {
        return "{\"a\":" + std::string(levels - 1, '[') + std::string(levels - 1, ']') + "}";
    };
    CHECK(std::ssize(flat(nested(limits::json_depth))) == limits::json_depth - 1);
    check_refusal<LimitError>([&] { flat(nested(limits::json_depth + 1)); }, {"a.json", "16"});
    check_refusal<LimitError>([] { flat("{}" + std::string(limits::json_bytes, ' ')); }, {"1 MiB"});
    check_refusal<LimitError>([] { flat("{\"" + std::string(201, 'k') + "\": 1}"); }, {"200"});
}

}  // namespace fauxscope::json_test
