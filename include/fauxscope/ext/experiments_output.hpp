#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fauxscope/ext/experiments.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::inline FAUXSCOPE_ISA {

/// The table in aligned columns, with at most three decimals.
inline std::string aligned_text(const Table& table) {
    std::vector<std::string> lines(table.rows.size() + 1);
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        std::size_t width = 0;
        for (const std::string& line : lines) width = std::max(width, line.size());
        for (std::string& line : lines) line.resize(column > 0 ? width + 2 : 0, ' ');
        lines[0] += table.columns[column];
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            const Table::Cell& cell = table.rows[row][column];
            const double* number = std::get_if<double>(&cell);
            lines[row + 1] += number != nullptr ? rounded(std::round(*number * 1000) / 1000, 12)
                                                : std::get<std::string>(cell);
        }
    }
    return join(lines, "\n") + "\n";
}

/// `NAME.csv` and `NAME.svg` in a folder. Making one only looks: it throws `FileError` if either
/// exists, or if a file stands in the folder's way.
class ExperimentFiles {
public:
    const std::filesystem::path table, figure;

    ExperimentFiles(const std::filesystem::path& folder, std::string_view name)
        : table(folder / concat(name, ".csv")), figure(folder / concat(name, ".svg")) {
        require_free();
    }

    void write(const ExperimentResult& result) const {
        detail::make_folders(table.parent_path());
        require_free();  // Minutes may have passed.
        write_file(table, csv_header(result.table) + csv_rows(result.table));
        write_file(figure, to_svg(result.figure));
    }

private:
    void require_free() const {
        for (const std::filesystem::path& path : {table, figure}) {
            std::error_code cause;
            if (std::filesystem::exists(std::filesystem::symlink_status(path, cause)))
                throw FileError(
                    concat(path.string(), " already exists. Remove it, or choose another folder."));
            if (cause == std::errc::not_a_directory)
                throw FileError(concat(path.parent_path().string(),
                                       " is a file, or lies under one. Choose a folder."));
            if (cause != std::errc::no_such_file_or_directory) detail::refuse_write(path, cause);
        }
    }
};

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
