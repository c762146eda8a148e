#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <fauxscope/core/error.hpp>
#include <fauxscope/core/geometry.hpp>

namespace fauxscope {

/// Rows of numbers and text under named columns.
struct Table {
    using Cell = std::variant<double, std::string>;

    std::vector<std::string> columns;
    std::vector<std::vector<Cell>> rows;

    Index size() const { return std::ssize(rows); }
    /// Throws `InputError` if there is no such column.
    FAUXSCOPE_LAZY const Cell& at(Index row, std::string_view column) const {
        const auto found = std::find(columns.begin(), columns.end(), column);
        if (found == columns.end())
            throw InputError(
                concat("There is no column '", column, "' among ", join(columns), "."));
        return rows.at(row)[found - columns.begin()];
    }
    double number(Index row, std::string_view column) const {
        return std::get<double>(at(row, column));
    }
    const std::string& text(Index row, std::string_view column) const {
        return std::get<std::string>(at(row, column));
    }
    bool operator==(const Table&) const = default;
};

namespace detail {

inline void append_csv_text(std::string& csv, std::string_view text) {
    const bool formula = text.find_first_of("=+-@\t\r") == 0;
    const bool quoted = formula || text.find_first_of(",\"\r\n") != std::string_view::npos;
    if (quoted) csv += '"';
    if (formula) csv += '\'';  // Spreadsheets would run it otherwise.
    for (const char letter : text) csv.append(letter == '"' ? 2 : 1, letter);
    if (quoted) csv += '"';
}

}  // namespace detail

inline std::string csv_header(const Table& table) {
    std::string csv;
    for (const std::string& column : table.columns) {
        detail::append_csv_text(csv, column);
        csv += &column == &table.columns.back() ? '\n' : ',';
    }
    return csv;
}

/// Whole numbers are written in full and others to eight significant digits.
FAUXSCOPE_LAZY std::string csv_rows(const Table& table) {
    std::string csv;
    for (const std::vector<Table::Cell>& row : table.rows) {
        for (const Table::Cell& cell : row) {
            if (const double* number = std::get_if<double>(&cell))
                csv += rounded(*number, 8);
            else
                detail::append_csv_text(csv, std::get<std::string>(cell));
            csv += &cell == &row.back() ? '\n' : ',';
        }
    }
    return csv;
}

/// The table as RFC 4180 has it, but with plain line feeds.
FAUXSCOPE_LAZY std::string to_csv(const Table& table) {
    return csv_header(table) + csv_rows(table);
}

}  // namespace fauxscope
