#include "engine/zip.hpp"

#include <minizip/zip.h>

#include <algorithm>
#include <memory>
#include <vector>

#include <fauxscope/io/file.hpp>

namespace fauxscope::engine {

void move_into_zip(const std::filesystem::path& folder, const std::filesystem::path& zip,
                   const Executor& executor) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
        if (entry.is_regular_file()) files.push_back(entry.path());
    std::sort(files.begin(), files.end());

    const auto close = [](zipFile file) { return zipClose(file, nullptr); };
    std::unique_ptr<void, decltype(close)> archive(
        zipOpen64(zip.string().c_str(), APPEND_STATUS_CREATE), close);
    const auto check = [&](bool done) {
        if (!done) throw Error(concat("Cannot write ", zip.string(), "."));
    };
    check(archive != nullptr);
    zip_fileinfo info{};  // A fixed date, so that the same data set gives the same bytes.
    info.tmz_date.tm_mday = 1;
    info.tmz_date.tm_year = 2000;
    for (const std::filesystem::path& file : files) {
        executor.throw_if_cancelled();
        executor.report("packing", static_cast<double>(&file - files.data()) / files.size());
        const std::string name = file.lexically_relative(folder).generic_string();
        const std::string bytes = read_file(file);
        std::filesystem::remove(file);
        check(zipOpenNewFileInZip(archive.get(), name.c_str(), &info, nullptr, 0, nullptr, 0,
                                  nullptr, Z_DEFLATED, Z_BEST_SPEED) == ZIP_OK &&
              zipWriteInFileInZip(archive.get(), bytes.data(), bytes.size()) == ZIP_OK &&
              zipCloseFileInZip(archive.get()) == ZIP_OK);
    }
    check(close(archive.release()) == ZIP_OK);
}

}  // namespace fauxscope::engine
