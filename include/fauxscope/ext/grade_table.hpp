#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <csv.h>
#include <fauxscope/io/file.hpp>
#include <fauxscope/io/labelled_image.hpp>
#include <fauxscope/io/pairing.hpp>

namespace fauxscope::detail {

using TextRows = std::vector<std::vector<std::string>>;

/// The rows of delimited text, with each cell trimmed. Empty lines are left out.
inline TextRows parse_delimited(std::string_view text, char delimiter) {
    TextRows rows(1);
    const auto cell = [](void* bytes, std::size_t size, void* to) {
        static_cast<TextRows*>(to)->back().emplace_back(
            trimmed({static_cast<const char*>(bytes), size}));
    };
    const auto end_row = [](int, void* to) { static_cast<TextRows*>(to)->emplace_back(); };
    csv_parser parser{};
    csv_init(&parser, 0);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
    csv_parse(&parser, text.data(), text.size(), cell, end_row, &rows);
    csv_fini(&parser, cell, end_row, &rows);
    csv_free(&parser);
    return rows;
}

/// The column whose heading is the earliest of `names` that any has, or -1.
inline Index column_headed(const std::vector<std::string>& row,
                           std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        for (Index i = 0; i < std::ssize(row); ++i) {
            std::string heading = lower_case(row[i]);
            std::erase_if(heading, [](char c) { return c < 'a' || c > 'z'; });
            if (heading == name) return i;
        }
    }
    return -1;
}

/// A table may name an image with or without its folder and extension.
inline std::string image_key(const std::string& name) {
    std::vector<std::string> ignored;
    return lower_case(file_stem(image_files({name}, ignored).empty() ? name + "." : name));
}

/// The grades by image in the rows below `header`.
inline std::map<std::string, std::string> grades_below(const TextRows& rows, std::size_t header,
                                                       Index name, Index grade,
                                                       const std::string& path) {
    std::map<std::string, std::string> grades;
    for (const std::vector<std::string>& row : std::span(rows).subspan(header + 1)) {
        if (std::ssize(row) <= std::max(name, grade) || row[name].empty() || row[grade].empty())
            continue;
        const auto [entry, added] = grades.emplace(image_key(row[name]), row[grade]);
        if (!added && lower_case(entry->second) != lower_case(row[grade]))
            throw FileError(concat(path, " gives ", row[name], " two grades, '", entry->second,
                                   "' and '", row[grade], "'. Keep one."));
    }
    return grades;
}

}  // namespace fauxscope::detail

namespace fauxscope {

/// Gives each image the grade that the table at `path` has for it. The table is UTF-8 text of up to
/// 16 MiB, split by tabs, commas, semicolons or bars, with a column `grade` and one of the images'
/// names. Throws `FileError` if it lacks either, or an image.
inline void read_grades(const std::filesystem::path& path, std::span<LabelledImage> images) {
    const std::string text = read_file(path, Index{1} << 24);
    if (text.find('\0') != std::string::npos)
        throw FileError(
            concat(path.string(), " is a workbook or UTF-16 text. Save it as CSV UTF-8."));
    for (const char delimiter : {'\t', ',', ';', '|'}) {
        const detail::TextRows rows = detail::parse_delimited(text, delimiter);
        for (std::size_t header = 0; header < rows.size(); ++header) {
            const Index name = detail::column_headed(
                rows[header], {"name", "image", "imagename", "file", "filename", "tile", "id"});
            const Index grade =
                detail::column_headed(rows[header], {"grade", "grades", "differentiation"});
            if (name < 0 || grade < 0) continue;
            const auto grades = detail::grades_below(rows, header, name, grade, path.string());
            for (LabelledImage& image : images) {
                const auto found = grades.find(lower_case(file_stem(image.name)));
                if (found == grades.end())
                    throw FileError(concat(path.string(), " has no grade for ", image.name,
                                           ". Add a row with the name ", file_stem(image.name),
                                           " and its grade."));
                image.grade = found->second;
            }
            return;
        }
    }
    throw FileError(concat(path.string(),
                           " has no row with the headings 'name' and 'grade'. Add one, and "
                           "separate the columns by tabs, commas or semicolons."));
}

}  // namespace fauxscope
