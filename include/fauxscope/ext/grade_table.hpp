#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <fauxscope/ext/csv.hpp>
#include <fauxscope/io/labelled_image.hpp>
#include <fauxscope/io/pairing.hpp>

namespace fauxscope::detail {

/// A table may name an image with or without its folder and extension.
inline std::string graded_image_key(const std::string& name) {
    std::vector<std::string> ignored;
    return lower_case(file_stem(image_files({name}, ignored).empty() ? name + "." : name));
}

/// Each image's grade, by the image's key.
inline std::map<std::string, std::string> grades_in(const std::filesystem::path& path) {
    CsvReader table(path);
    Index name = -1, grade = -1;
    const auto is_header = [&](const std::vector<std::string>& row) {
        name = column_headed(row, {"name", "image", "imagename", "file", "filename", "tile", "id"});
        grade = column_headed(row, {"grade", "grades", "differentiation"});
        return name >= 0 && grade >= 0;
    };
    if (!table.find_header(is_header))
        throw FileError(concat(table.name(),
                               " has no row with the headings 'name' and 'grade'. Add one, and "
                               "separate the columns by tabs, commas or semicolons."));
    std::map<std::string, std::string> grades;
    while (table.next()) {
        const std::vector<std::string>& row = table.cells();
        if (std::ssize(row) <= std::max(name, grade) || row[name].empty() || row[grade].empty())
            continue;
        const auto [entry, added] = grades.emplace(graded_image_key(row[name]), row[grade]);
        if (!added && lower_case(entry->second) != lower_case(row[grade]))
            throw FileError(concat(table.place(), " gives ", row[name], " two grades, '",
                                   entry->second, "' and '", row[grade], "'. Keep one."));
    }
    return grades;
}

}  // namespace fauxscope::detail

namespace fauxscope {

/// Gives each image the grade that the table at `path` has for it. The table has a column `grade`
/// and one of the images' names. Throws `FileError` if it lacks either, or an image.
inline void read_grades(const std::filesystem::path& path, std::span<LabelledImage> images) {
    const auto grades = detail::grades_in(path);
    for (LabelledImage& image : images) {
        const auto found = grades.find(lower_case(file_stem(image.name)));
        if (found == grades.end())
            throw FileError(concat(path.string(), " has no grade for ", image.name,
                                   ". Add a row with the name ", file_stem(image.name),
                                   " and its grade."));
        image.grade = found->second;
    }
}

}  // namespace fauxscope
