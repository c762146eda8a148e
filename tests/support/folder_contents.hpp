#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <fauxscope/io/file.hpp>

/// The bytes of every file below a folder, hidden ones too, by relative path.
struct FolderContents {
    std::map<std::string, std::string> files;

    explicit FolderContents(const std::filesystem::path& folder) {
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
            if (!entry.is_directory())
                files[entry.path().lexically_relative(folder).string()] =
                    fauxscope::read_file(entry.path());
    }
    std::string names() const {
        std::vector<std::string> all;
        all.reserve(files.size());
        for (const auto& file : files) all.push_back(file.first);
        return fauxscope::join(all, " ");
    }
    bool operator==(const FolderContents&) const = default;
};
