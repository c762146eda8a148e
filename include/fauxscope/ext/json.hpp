#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include <fauxscope/core/value.hpp>

namespace fauxscope::limits {

inline constexpr Index json_bytes = Index{1} << 20;
inline constexpr Index json_depth = 16;
inline constexpr Index json_key_bytes = 200;  ///< Of a whole dotted key.

}  // namespace fauxscope::limits

namespace fauxscope {

struct JsonEntry {
    enum class Kind { scalar, null, object, array };

    Kind kind = Kind::scalar;
    std::string text{};  ///< A scalar, as `--set` takes it.
    Index length = 0;    ///< Of an object or an array.

    bool operator==(const JsonEntry&) const = default;
};

/// All that a JSON object holds, by dotted key in lower case. An array's items are `a.0`, `a.1`.
using FlatJson = std::map<std::string, JsonEntry>;

}  // namespace fauxscope

namespace fauxscope::detail {

using Json = nlohmann::ordered_json;

/// Takes the parser's events, since a parsed document has already lost its duplicate keys.
class JsonFlattener {
public:
    JsonFlattener(std::string_view text, std::string_view name) : text_(text), name_(name) {}

    FlatJson entries;

    bool null() { return add({JsonEntry::Kind::null}); }
    bool boolean(bool value) { return add({.text = concat(value)}); }
    bool number_integer(std::int64_t value) { return add({.text = concat(value)}); }
    bool number_unsigned(std::uint64_t value) { return add({.text = concat(value)}); }
    bool number_float(double value, const std::string&) { return add({.text = concat(value)}); }
    bool string(const std::string& value) { return add({.text = value}); }
    bool binary(const Json::binary_t&) { return false; }
    bool start_object(std::size_t) { return add({JsonEntry::Kind::object}); }
    bool start_array(std::size_t) { return add({JsonEntry::Kind::array}); }
    bool end_object() { return end_array(); }
    bool end_array() {
        open_.pop_back();
        return true;
    }
    bool key(const std::string& name) {
        key_ = lower_case(trimmed(name));
        return true;
    }
    bool parse_error(std::size_t position, const std::string&, const std::exception& error) {
        const std::string_view before = text_.substr(0, position > 0 ? position - 1 : 0);
        std::string cause = error.what();
        // The library's own prefix says nothing more, and its last token may be any bytes.
        const std::size_t dash = cause.find(" - "), token = cause.find("; last read");
        cause = cause.substr(0, token).substr(dash < token ? dash + 3 : cause.find(']') + 2, 200);
        throw FileError(concat(name_, " is not valid JSON at line ",
                               std::count(before.begin(), before.end(), '\n') + 1, ", column ",
                               before.size() - (before.rfind('\n') + 1) + 1, ": ", cause,
                               ". Mend it there, and save it as UTF-8."));
    }

private:
    struct Open {
        std::string prefix;
        JsonEntry* entry;
    };

    bool add(const JsonEntry& entry) {
        using enum JsonEntry::Kind;
        if (open_.empty()) {
            if (entry.kind != object)
                throw FileError(concat(name_, " must hold one JSON object, such as ",
                                       R"({"camera": {"gain": 2}}.)"));
            open_.push_back({"", &root_});
            return true;
        }
        JsonEntry& parent = *open_.back().entry;
        const std::string key =
            open_.back().prefix + (parent.kind == array ? concat(parent.length) : key_);
        ++parent.length;
        if (std::ssize(key) > limits::json_key_bytes)
            throw LimitError(concat(name_, " has a key past the limit of ", limits::json_key_bytes,
                                    " bytes. Check that it is the right file."));
        const auto [stored, fresh] = entries.emplace(key, entry);
        if (!fresh) throw FileError(concat(name_, " gives '", key, "' twice. Keep one."));
        if (entry.kind == object || entry.kind == array)
            open_.push_back({key + ".", &stored->second});
        if (std::ssize(open_) > limits::json_depth)
            throw LimitError(concat(name_, " nests deeper than the limit of ", limits::json_depth,
                                    " levels. Check that it is the right file."));
        return true;
    }

    std::string_view text_, name_;
    JsonEntry root_{JsonEntry::Kind::object};
    std::vector<Open> open_;
    std::string key_;
};

/// Takes comments and a byte order mark. Throws `FileError` or `LimitError`, naming `name`.
inline FlatJson flatten_json(std::string_view text, std::string_view name) {
    if (std::ssize(text) > limits::json_bytes)
        throw LimitError(concat(name, " is larger than ", limits::json_bytes >> 20,
                                " MiB, the limit for JSON. Check that it is the right file."));
    if (trimmed(text).empty()) throw FileError(concat(name, " is empty. Save it again."));
    JsonFlattener flattener(text, name);
    Json::sax_parse(text, &flattener, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
    return std::move(flattener.entries);
}

/// Whole numbers go without a decimal point.
inline Json json_of(const Value& value) {
    const double* number = std::get_if<double>(&value);
    if (number != nullptr && std::abs(*number) < 0x1p53 && *number == std::floor(*number))
        return static_cast<std::int64_t>(*number);
    return std::visit([](const auto& held) { return Json(held); }, value);
}

/// Indented, with a line end.
inline std::string json_text(const Json& json) {
    try {
        return json.dump(2) + "\n";
    } catch (const Json::type_error&) {
        throw InputError("A name or path in the settings is not UTF-8, as JSON needs. Rename it.");
    }
}

}  // namespace fauxscope::detail
