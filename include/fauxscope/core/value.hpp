#pragma once

#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>
#include <string>
#include <variant>

#include <fauxscope/core/parameters.hpp>

#ifdef _LIBCPP_VERSION
#include <locale>
#include <sstream>
#endif

namespace fauxscope {

/// A parameter's value: any number, a flag, or the text of a choice, a name or an asset's path.
using Value = std::variant<double, bool, std::string>;

/// The value as `--set` takes it.
FAUXSCOPE_LAZY FAUXSCOPE_COLD std::string to_text(const Value& value) {
    if (const double* number = std::get_if<double>(&value)) return concat(*number);
    if (const bool* flag = std::get_if<bool>(&value)) return concat(*flag);
    return std::get<std::string>(value);
}

/// The number that all of `text` spells, with a decimal point, whatever the locale.
FAUXSCOPE_LAZY FAUXSCOPE_COLD std::optional<double> parse_number(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double number = 0;
#ifdef _LIBCPP_VERSION  // It has no from_chars for doubles before version 20.
    std::istringstream stream{std::string(text)};
    stream.imbue(std::locale::classic());
    if (!(stream >> number) || !stream.eof()) return {};
#else
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size()) return {};
#endif
    return number;
}

/// What `parameter` accepts, as in "a number from 0 to 1 µm".
FAUXSCOPE_COLD inline std::string accepted_values(const Parameter& parameter) {
    using enum Parameter::Kind;
    const Field& field = parameter.field;
    if (parameter.kind == flag) return "true or false";
    if (parameter.kind == choice) return "one of " + join(parameter.choices);
    if (parameter.kind == text) return "text";
    if (parameter.kind == asset) return "a file's path";
    return concat(parameter.kind == real ? "a number" : "a whole number", " from ", field.range.low,
                  " to ", field.range.high, field.unit.empty() ? "" : " ", field.unit);
}

/// The present value of any parameter but a group.
FAUXSCOPE_LAZY Value value_of(const Parameter& parameter) {
    using enum Parameter::Kind;
    const void* member = parameter.member;
    if (parameter.kind == real) return *static_cast<const double*>(member);
    if (parameter.kind == integer) return static_cast<double>(*static_cast<const Index*>(member));
    if (parameter.kind == count) return static_cast<double>(parameter.resize(parameter.member, -1));
    if (parameter.kind == flag) return *static_cast<const bool*>(member);
    if (parameter.kind == text) return *static_cast<const std::string*>(member);
    if (parameter.kind == asset) return parameter.asset().path;
    int stored = 0;
    std::memcpy(&stored, member, sizeof stored);
    const auto index = static_cast<std::size_t>(stored);
    return index < parameter.choices.size() ? std::string(parameter.choices[index])
                                            : concat(stored);
}

namespace detail {

/// The place of `name` among the choices, in any letter case and with - for _; past them if absent.
FAUXSCOPE_COLD inline int choice_index(const Parameter& parameter, std::string_view name) {
    const auto plain = [](std::string_view text) {
        std::string lower = lower_case(trimmed(text));
        std::replace(lower.begin(), lower.end(), '-', '_');
        return lower;
    };
    int index = 0;
    for (const std::string_view choice : parameter.choices) {
        if (plain(choice) == plain(name)) break;
        ++index;
    }
    return index;
}

FAUXSCOPE_LAZY FAUXSCOPE_COLD bool accepts(const Parameter& parameter, const Value& value) {
    using enum Parameter::Kind;
    if (parameter.kind == flag) return std::holds_alternative<bool>(value);
    if (const std::string* name = std::get_if<std::string>(&value)) {
        if (parameter.kind != choice) return parameter.kind == text || parameter.kind == asset;
        return choice_index(parameter, *name) < std::ssize(parameter.choices);
    }
    const double* number = std::get_if<double>(&value);
    if (number == nullptr || !(parameter.is_number() || parameter.kind == count)) return false;
    return parameter.field.range.contains(*number) &&
           (parameter.kind == real || *number == std::floor(*number));
}

}  // namespace detail

/// Throws `ParameterError`, with the range and unit, unless `parameter` can take `value`.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void check_value(const Parameter& parameter, const Value& value) {
    if (detail::accepts(parameter, value)) return;
    const char* quote = std::holds_alternative<std::string>(value) ? "'" : "";
    throw ParameterError(concat(parameter.key, " is ", quote, to_text(value).substr(0, 200), quote,
                                ", but it must be ", accepted_values(parameter), "."));
}

/// Checks `value` and stores it. An asset that is given another path loses its data.
FAUXSCOPE_LAZY FAUXSCOPE_COLD void assign(const Parameter& parameter, const Value& value) {
    using enum Parameter::Kind;
    check_value(parameter, value);
    void* member = parameter.member;
    if (const bool* state = std::get_if<bool>(&value)) {
        *static_cast<bool*>(member) = *state;
    } else if (const double* number = std::get_if<double>(&value)) {
        if (parameter.kind == real) *static_cast<double*>(member) = *number;
        if (parameter.kind == integer) *static_cast<Index*>(member) = static_cast<Index>(*number);
        if (parameter.kind == count) parameter.resize(member, static_cast<Index>(*number));
    } else {
        const auto& name = std::get<std::string>(value);
        const int index = detail::choice_index(parameter, name);
        if (parameter.kind == choice) std::memcpy(member, &index, sizeof index);
        if (parameter.kind == text) *static_cast<std::string*>(member) = name;
        if (parameter.kind == asset && (name.empty() || name != parameter.asset().path))
            parameter.asset() = Asset{.path = name};
    }
}

/// What a person means by typing `text` for `parameter`. Text that fits no better stays text, for
/// `assign` to refuse.
FAUXSCOPE_LAZY FAUXSCOPE_COLD Value parse_value(const Parameter& parameter, std::string_view text) {
    if (parameter.kind == Parameter::Kind::flag) {
        const std::string word = lower_case(trimmed(text));
        if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
        if (word == "false" || word == "no" || word == "off" || word == "0") return false;
    } else if (parameter.is_number() || parameter.kind == Parameter::Kind::count) {
        if (const std::optional<double> number = parse_number(text)) return *number;
    }
    return std::string(text);
}

}  // namespace fauxscope
