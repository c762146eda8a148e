#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fauxscope/ext/dataset_sample.hpp>
#include <fauxscope/ext/recipe_json.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// What decides the bytes of each sample. An asset counts by its hash, wherever it lies.
inline FlatJson dataset_identity(const Config& config) {
    FlatJson identity = config.settings;
    std::erase_if(identity, [&](const auto& item) {
        const std::string& key = item.first;
        const auto hash = config.settings.find(key.substr(0, key.rfind('.')) + ".sha256");
        return key.ends_with(".path") && hash != config.settings.end() &&
               !hash->second.text.empty();
    });
    identity["fauxscope_version"].text = config.fauxscope_version;
    identity["model"].text = config.model;
    identity["seed"].text = config.seed ? concat(config.seed->value) : "";
    return identity;
}

/// A key at which the two differ, in words; empty if there is none.
inline std::string identity_difference(const FlatJson& there, const FlatJson& here) {
    const auto shown = [](const FlatJson& side, const std::string& key) {
        const auto found = side.find(key);
        if (found == side.end() || found->second.kind == JsonEntry::Kind::null)
            return std::string("not set");
        const JsonEntry& entry = found->second;
        if (entry.kind == JsonEntry::Kind::array) return concat("a list of ", entry.length);
        return entry.kind == JsonEntry::Kind::object ? "set" : concat("'", entry.text, "'");
    };
    std::vector<std::string> keys{"model", "fauxscope_version"};
    for (const FlatJson* side : {&here, &there})
        for (const auto& item : *side) keys.push_back(item.first);
    for (const std::string& key : keys)
        if (shown(there, key) != shown(here, key))
            return concat(key, " is ", shown(there, key), " there and ", shown(here, key), " here");
    return {};
}

/// The output folder of one data set. Making one only looks: it throws `FileError` if the folder
/// holds anything else. Several programs may use one folder at once.
class DatasetFolder {
public:
    DatasetFolder(const std::filesystem::path& path, Dataset dataset)
        : name_(path.string()), whole_(std::move(dataset)) {
        if (path.empty()) throw FileError("The output folder has no name. Give one.");
        std::error_code error;
        // As it stands, missing/../work does not exist, yet writing to it would reach work.
        path_ = std::filesystem::weakly_canonical(std::filesystem::absolute(path), error);
        if (error) refuse_write(path, error);
        for (auto part = path_; !std::filesystem::exists(part, error) && part.has_relative_path();
             part = part.parent_path())
            missing_.push_back(part);
        existing_ = missing_.empty() ? path_ : missing_.back().parent_path();
        if (!std::filesystem::is_directory(existing_, error))
            throw FileError(concat("Cannot write into ", name_, ": ", existing_.string(),
                                   " is not a folder. Choose another path."));
        // The recipe is written before all else, so it is looked for after all else.
        const std::string first = missing_.empty() ? survey() : "";
        resumed_ = std::filesystem::exists(recipe_path(), error);
        if (resumed_)
            join_earlier_run();
        else if (!first.empty())
            refuse(concat("it has ", first, " but no recipe.json"));
        recipe_text_ = recipe_json(whole_);
    }

    const std::filesystem::path& path() const { return path_; }
    /// Those asked for now, and those that the folder already has.
    const Outputs& outputs() const { return whole_.outputs; }
    bool finished(Index sample) const {
        return resumed_ && sample_finished(path_, sample, output_names(outputs()));
    }

    /// Throws `LimitError` if the disk has no room for `bytes`.
    void require_space(double bytes) const {
        std::error_code unknown;
        const auto free = static_cast<double>(std::filesystem::space(existing_, unknown).available);
        constexpr double gib = 1 << 30;
        if (!unknown && bytes > free)
            throw LimitError(concat("The job needs about ", rounded(bytes / gib), " GiB in ", name_,
                                    ", but its disk has ", rounded(free / gib),
                                    " GiB free. Make fewer or smaller samples, or choose another ",
                                    "disk."));
    }

    void create() const {
        make_folders(path_);
        if (!resumed_ || grown_) write_file(recipe_path(), recipe_text_);
    }

    /// Takes back `create` if no file has followed it, so that the name is free for another recipe.
    void abandon() const {
        if (resumed_) return;
        std::error_code ignored;  // Only empty folders can be removed.
        bool empty = true;
        for (const auto& entry : std::filesystem::directory_iterator(path_, ignored))
            if (entry.is_directory(ignored)) empty &= std::filesystem::remove(entry, ignored);
        if (!empty) return;
        std::filesystem::remove(recipe_path(), ignored);
        for (const std::filesystem::path& part : missing_) std::filesystem::remove(part, ignored);
    }

    /// Removes what killed runs left. Until every sample is finished, a hidden file may belong to
    /// a shard that still runs.
    void remove_leftovers() const {
        if (leftovers_.empty()) return;
        for (Index sample = whole_.count - 1; sample >= 0; --sample)
            if (!sample_finished(path_, sample, output_names(outputs()))) return;
        std::error_code ignored;
        for (const auto& [file, time] : leftovers_)
            if (std::filesystem::last_write_time(file, ignored) == time)
                std::filesystem::remove(file, ignored);
    }

private:
    std::filesystem::path recipe_path() const { return path_ / "recipe.json"; }

    [[noreturn]] void refuse(std::string_view cause) const {
        throw FileError(concat(name_, " holds other work (", cause, "), so it was left ",
                               "as it is. Choose a new or empty folder."));
    }

    /// The entries of `folder`, but for unfinished files and what operating systems leave about.
    std::vector<std::filesystem::directory_entry> entries_of(const std::filesystem::path& folder) {
        std::vector<std::filesystem::directory_entry> entries;
        std::error_code error, gone;
        for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
            const std::string name = entry.path().filename().string();
            if (name.starts_with(".fauxscope-") && name.ends_with(".partial"))
                leftovers_.emplace_back(entry.path(), entry.last_write_time(gone));
            else if (name != ".DS_Store" && name != "Thumbs.db" && name != "desktop.ini" &&
                     !name.starts_with("._") && !name.starts_with(".nfs"))
                entries.push_back(entry);
        }
        if (error) refuse_write(folder, error);
        return entries;
    }

    /// Refuses any name that a data set does not have, and returns one that it does.
    std::string survey() {
        std::string first;
        for (const auto& entry : entries_of(path_)) {
            const std::string kind = first = entry.path().filename().string();
            if (kind == "recipe.json") continue;
            if (dataset_extension(kind).empty() || !entry.is_directory()) refuse(kind);
            for (const auto& file : entries_of(entry.path())) {
                const std::string name = concat(kind, "/", file.path().filename().string());
                const double sample = parse_number(file.path().stem().string()).value_or(-1);
                if (!(sample >= 0 && sample < limits::samples) ||
                    name != dataset_file(kind, static_cast<Index>(sample)))
                    refuse(name);
            }
        }
        return first;
    }

    void join_earlier_run() {
        Config there;
        try {
            there = read_config(recipe_path());
        } catch (const InputError&) {
            refuse("a recipe.json that this fauxscope cannot read");
        }
        const std::string difference = identity_difference(
            dataset_identity(there), dataset_identity(parse_config(recipe_json(whole_), "")));
        if (!difference.empty()) refuse(difference);
        const Outputs had = there.outputs.value_or(Outputs{});
        whole_.count = std::max(whole_.count, there.count.value_or(1));
        whole_.outputs.clean |= had.clean;
        whole_.outputs.dyes |= had.dyes;
        whole_.outputs.sharp |= had.sharp;
        grown_ = whole_.count != there.count || output_names(whole_.outputs) != output_names(had);
    }

    std::string name_;
    std::filesystem::path path_, existing_;
    std::vector<std::filesystem::path> missing_;  ///< The folders to make, the deepest first.
    Dataset whole_;
    std::string recipe_text_;
    bool resumed_ = false, grown_ = false;
    std::vector<std::pair<std::filesystem::path, std::filesystem::file_time_type>> leftovers_;
};

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
