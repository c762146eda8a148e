#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <fauxscope/ext/labelled_files.hpp>
#include <fauxscope/ext/point_list.hpp>
#include <fauxscope/metrics/lineage.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// The files of one sequence of the Cell Tracking Challenge, by frame and slice. The slice of a
/// whole frame is -1.
struct ChallengeSequence {
    using Masks = std::map<std::pair<Index, Index>, std::string>;

    std::string name, path;
    Masks masks{}, outlines{};  ///< Those of TRA or of a result, and those of SEG.
    std::string tracks{};
};

/// The numbers at the end of a stem such as `mask007` or `man_seg_007_012`; frame -1 if none.
inline std::pair<Index, Index> frame_and_slice(const std::string& stem) {
    const auto number_before = [&](std::size_t end) {
        const std::size_t start = end == 0 ? 0 : stem.find_last_not_of("0123456789", end - 1) + 1;
        const double value = finite_number(stem.substr(start, end - start)).value_or(-1);
        return is_frame_number(value) ? static_cast<Index>(value) : -1;
    };
    if (stem.starts_with("man_seg_") && stem.rfind('_') > 7)
        return {number_before(stem.rfind('_')), number_before(stem.size())};
    return {number_before(stem.size()), -1};
}

/// With `any_name`, all images whose names end in a number are masks.
inline ChallengeSequence find_sequence(const std::filesystem::path& folder, bool any_name) {
    ChallengeSequence sequence{folder.filename().string(), folder.string()};
    std::vector<std::string> entries = entries_at(folder), ignored;
    for (const char* part : {"TRA", "SEG"})
        if (std::filesystem::is_directory(folder / part))
            for (std::string& entry : entries_at(folder / part))
                entries.push_back(std::move(entry));
    for (const std::filesystem::path entry : entries)
        if (entry.filename() == "man_track.txt" || entry.filename() == "res_track.txt")
            sequence.tracks = entry.string();
    for (const std::string& file : image_files(entries, ignored)) {
        const std::string stem = whole_stem(file);
        const auto place = frame_and_slice(stem);
        if (place.first < 0 ||
            !(any_name || stem.starts_with("man_track") || stem.starts_with("man_seg")))
            continue;
        const auto [other, fresh] =
            (stem.starts_with("man_seg") ? sequence.outlines : sequence.masks).emplace(place, file);
        if (!fresh)
            throw FileError(concat(other->second, " and ", file, " are both frame ", place.first,
                                   ". Keep one in that folder."));
    }
    return sequence;
}

/// The sequence that `path` is, or those in its folders `01_GT` and so on. None if it is no
/// Challenge folder.
inline std::vector<ChallengeSequence> true_sequences(const std::filesystem::path& path) {
    if (!std::filesystem::is_directory(path)) return {};
    std::vector<std::string> folders = entries_at(path);
    std::erase_if(folders, [](const std::string& entry) { return !entry.ends_with("_GT"); });
    std::sort(folders.begin(), folders.end());
    if (folders.empty()) folders.push_back(path.string());
    std::vector<ChallengeSequence> sequences;
    for (const std::string& folder : folders)
        if (ChallengeSequence found = find_sequence(folder, false);
            !found.masks.empty() || !found.outlines.empty())
            sequences.push_back(std::move(found));
    return sequences;
}

/// The result for `truth`: `01_RES` within `path` for `01_GT`, or `path` itself if `alone`.
inline ChallengeSequence result_sequence(const std::filesystem::path& path,
                                         const ChallengeSequence& truth, bool alone) {
    const std::filesystem::path own = path / (truth.name.substr(0, truth.name.rfind('_')) + "_RES");
    const std::filesystem::path folder = std::filesystem::is_directory(own) || !alone ? own
                                         : std::filesystem::is_directory(path / "labels")
                                             ? path / "labels"
                                             : path;
    ChallengeSequence result = find_sequence(folder, true);
    std::vector<std::string> missing;
    for (const ChallengeSequence::Masks* files : {&truth.masks, &truth.outlines})
        for (const auto& [place, file] : *files)
            if (!result.masks.contains({place.first, -1})) missing.push_back(file);
    if (!missing.empty())
        throw FileError(concat(result.path, " lacks the frames of ", missing.size(), " files of ",
                               "the truth. Give each frame a mask such as mask000.tif, blank if ",
                               "nothing was found. Missing:", first_notes(missing)));
    return result;
}

/// Lines of `label first last parent`.
inline std::vector<CellTrack> read_cell_tracks(const std::string& path) {
    const std::string text = read_file(path, Index{1} << 28);
    std::vector<CellTrack> tracks;
    Index number = 0;
    for (const std::string_view line :
         split(std::string_view(text).substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0), "\n")) {
        ++number;
        std::vector<double> v;
        for (const std::string_view word : split(line, " \t\r"))
            if (!word.empty()) v.push_back(finite_number(word).value_or(-1));
        if (v.empty()) continue;
        const auto whole = [](double x) { return x >= 0 && x < 0x1p32 && x == std::floor(x); };
        if (v.size() != 4 || !std::all_of(v.begin(), v.end(), whole) || v[0] == 0 || v[2] < v[1])
            throw FileError(concat(path, " line ", number, " is '", trimmed(line).substr(0, 60),
                                   "'. Write four whole numbers: the label, its first and last ",
                                   "frames, and its parent or 0."));
        tracks.push_back({static_cast<Label>(v[0]), static_cast<Index>(v[1]),
                          static_cast<Index>(v[2]), static_cast<Label>(v[3])});
    }
    return tracks;
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
