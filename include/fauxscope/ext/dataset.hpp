#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fauxscope/ext/dataset_folder.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope {

/// One of `count` parts of a data set: the samples whose number leaves the remainder `index`.
struct Shard {
    Index index = 0, count = 1;
};

/// Takes `I/N`. Throws `ParameterError`.
inline Shard parse_shard(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, "/");
    if (parts.size() != 2)
        throw ParameterError(concat("--shard is '", text, "', but it must be I/N, such as 0/4."));
    const std::uint64_t count = parse_whole(parts[1], "N in --shard I/N", 1, limits::samples);
    const std::uint64_t index = parse_whole(parts[0], "I in --shard I/N", 0, count - 1);
    return {static_cast<Index>(index), static_cast<Index>(count)};
}

struct DatasetReport {
    Index made = 0, skipped = 0;  ///< Samples written now, and found finished.
    /// The notes of the samples that were made. Those that differ only in numbers count as one.
    std::vector<std::string> notes{};
};

}  // namespace fauxscope

namespace fauxscope::detail::inline FAUXSCOPE_ISA {

/// Gathers the progress and the notes of samples that are made at once.
class DatasetTally {
public:
    DatasetTally(Index samples, const Executor& executor)
        : samples_(samples), executor_(executor) {}

    void advance(double share_of_sample) {
        const std::lock_guard lock(mutex_);
        done_ += share_of_sample;
        executor_.report(samples_ == 1 ? "imaging" : concat("imaging ", samples_, " samples"),
                         std::min(done_ / samples_, 1.0));
    }

    void add_notes(Index sample, const std::vector<std::string>& notes) {
        const std::lock_guard lock(mutex_);
        for (const std::string& text : notes) {
            std::string pattern = text;
            std::erase_if(pattern, [](char c) { return (c >= '0' && c <= '9') || c == '.'; });
            Note& note = notes_[pattern];
            note.count += 1;
            if (note.count == 1 || sample < note.sample) note = {text, sample, note.count};
        }
    }

    std::vector<std::string> notes() const {
        std::vector<std::string> lines;
        for (const auto& [pattern, note] : notes_) {
            const std::string others =
                note.count > 1 ? concat(" and ", note.count - 1, " more") : "";
            lines.push_back(samples_ == 1
                                ? note.text
                                : concat("Sample ", note.sample, others, ": ", note.text));
        }
        return lines;
    }

private:
    struct Note {
        std::string text;
        Index sample = 0, count = 0;
    };

    Index samples_;
    const Executor& executor_;
    std::mutex mutex_;
    double done_ = 0;
    std::map<std::string, Note> notes_;
};

/// Refuses what the settings alone show to be impossible, before a specimen is made.
inline void check_dataset(const Dataset& dataset, const DatasetFolder& folder, Index first,
                          Index samples) {
    AnyRecipe drawn = dataset.recipe;
    draw_ranges(drawn.settings(), dataset.seed, first);
    const Recipe& recipe = drawn.common();
    check_size(recipe);
    folder.require_space(recipe.image.shape.as<double>().product() * recipe.time.frames *
                         bytes_per_pixel(stored_type(recipe.camera)) * samples);
}

inline double sample_disk_bytes(const Prepared& prepared, const Outputs& outputs) {
    constexpr double block = 4096;
    double bytes = 2 * block;  // The table and the record.
    for (const SampleTiff& tiff : sample_tiffs(prepared, outputs))
        bytes += tiff.info.size() * bytes_per_pixel(tiff.info.type) + block;
    return bytes;
}

/// With ranges, a sample can fail where others do not, so its error says which it is.
inline Prepared prepare_numbered(const Dataset& dataset, Index sample, const Executor& executor) {
    try {
        return dataset.recipe.prepare(dataset.seed, sample, executor);
    } catch (const InputError& error) {
        if (dataset.recipe.common().ranges.empty()) throw;
        throw ParameterError(
            concat("With the values drawn for sample ", sample, ": ", error.what()));
    }
}

inline void write_sample(const Prepared& prepared, Index sample, const DatasetFolder& folder,
                         DatasetTally& tally, const Executor& executor) {
    SampleFiles files(prepared, folder.outputs(), folder.path(), sample);
    const double voxels =
        static_cast<double>(prepared.box().size()) * prepared.recipe().time.frames;
    const SampleSink sink{[&](Index frame, const Box& region, const Pictures& pictures) {
                              files.write(frame, region.begin, pictures);
                              tally.advance(region.size() / voxels);
                          },
                          [&](const Table& rows) { files.write(rows); }};
    stream_sample(prepared, sink, folder.outputs(), executor);
    files.commit();
    tally.add_notes(sample, prepared.scene().notes);
}

/// `first` is the first of `samples`, prepared. Returns the notes.
inline std::vector<std::string> write_samples(const Dataset& dataset, Prepared first,
                                              const std::vector<Index>& samples,
                                              const DatasetFolder& folder,
                                              const Executor& executor) {
    DatasetTally tally(std::ssize(samples), executor);
    Executor within = executor;
    within.progress = {};
    // A large frame keeps all threads busy by itself, and several would multiply the memory.
    Executor across = within;
    if (first.box().size() > Index{1} << 25) across.run = {};
    across.for_each(std::ssize(samples), [&](Index i) {
        write_sample(i == 0 ? std::move(first) : prepare_numbered(dataset, samples[i], within),
                     samples[i], folder, tally, within);
    });
    return tally.notes();
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA

namespace fauxscope::inline FAUXSCOPE_ISA {

/// Writes the samples of one shard that `path` does not yet hold, region by region; the bytes
/// depend on `dataset` alone. Each file appears whole or not at all. Throws an `InputError`, and
/// leaves no trace, if the settings are bad, the disk is too small or the folder holds other work.
inline DatasetReport write_dataset(const std::filesystem::path& path, const Dataset& dataset,
                                   const Executor& executor = {}, const Shard& shard = {}) {
    parse_whole(concat(dataset.count), "count", 1, limits::samples);
    parse_shard(concat(shard.index, "/", shard.count));
    AnyRecipe(dataset.recipe).settings().validate();
    const detail::DatasetFolder folder(path, dataset);
    DatasetReport report;
    std::vector<Index> samples;
    for (Index sample = shard.index; sample < dataset.count; sample += shard.count) {
        executor.throw_if_cancelled();
        if (folder.finished(sample))
            ++report.skipped;
        else
            samples.push_back(sample);
    }
    report.made = std::ssize(samples);
    if (!samples.empty()) {
        detail::check_dataset(dataset, folder, samples[0], report.made);
        Prepared first = detail::prepare_numbered(dataset, samples[0], executor);
        folder.require_space(detail::sample_disk_bytes(first, folder.outputs()) * report.made);
        try {
            folder.create();
            report.notes =
                detail::write_samples(dataset, std::move(first), samples, folder, executor);
        } catch (...) {
            if (shard.count == 1) folder.abandon();  // Other shards may be about to write.
            throw;
        }
    }
    folder.remove_leftovers();
    return report;
}

}  // namespace fauxscope::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
