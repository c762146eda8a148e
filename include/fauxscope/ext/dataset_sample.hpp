#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include <fauxscope/ext/json.hpp>
#include <fauxscope/ext/png.hpp>
#include <fauxscope/io/isbi_xml.hpp>
#include <fauxscope/io/preview.hpp>
#include <fauxscope/io/tiff_writer.hpp>
#include <fauxscope/pipeline/simulate.hpp>

FAUXSCOPE_EXACT_BEGIN
namespace fauxscope::detail::inline FAUXSCOPE_ISA {

inline constexpr Index previewed_samples = 4;

/// How the names of the files in one of a data set's folders end; empty for any other folder.
inline std::string_view dataset_extension(std::string_view kind) {
    if (kind == "samples") return ".json";
    if (kind == "objects") return ".csv";
    if (kind == "tracks") return ".xml";
    if (kind == "previews") return ".png";
    const bool labels = kind == "labels" || kind.starts_with("labels-");
    return labels || kind == "images" || kind == "clean" || kind == "dyes" || kind == "sharp"
               ? ".tif"
               : "";
}

/// Such as `images/0017.tif`.
inline std::string dataset_file(std::string_view kind, Index sample) {
    const std::string digits = concat(sample);
    const std::string zeros(4 - std::min<std::size_t>(digits.size(), 4), '0');
    return concat(kind, "/", zeros, digits, dataset_extension(kind));
}

inline void make_folders(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) refuse_write(folder, error);
}

struct SampleTiff {
    std::string kind;
    ImageInfo info;
};

/// In the order in which `Pictures` holds them.
inline std::vector<SampleTiff> sample_tiffs(const Prepared& prepared, const Outputs& outputs) {
    std::vector<SampleTiff> tiffs{{"images", prepared.image_info()}};
    if (outputs.clean) tiffs.push_back({"clean", prepared.clean_info()});
    if (outputs.dyes) tiffs.push_back({"dyes", prepared.dyes_info()});
    if (outputs.sharp) tiffs.push_back({"sharp", prepared.clean_info()});
    const std::vector<std::string>& layers = prepared.scene().layers;
    for (std::size_t i = 0; i < layers.size(); ++i)
        tiffs.push_back({i == 0 ? "labels" : "labels-" + layers[i], prepared.labels_info()});
    return tiffs;
}

/// The files of one sample, which take it piece by piece and appear on `commit`.
class SampleFiles {
public:
    SampleFiles(const Prepared& prepared, const Outputs& outputs, std::filesystem::path folder,
                Index sample)
        : prepared_(prepared), folder_(std::move(folder)), sample_(sample), csv_(add("objects")) {
        for (const SampleTiff& tiff : sample_tiffs(prepared, outputs))
            tiffs_.emplace_back(add(tiff.kind), tiff.info);
        if (sample < previewed_samples) preview_.emplace(prepared.image_info());
        append_csv(csv_header(empty_object_table(prepared.scene())));
        if (!prepared.scene().points) return;
        xml_.emplace(add("tracks"));
        tracks_.emplace([this, bytes = Index{0}](std::string_view text) mutable {
            xml_->write(bytes, text);
            bytes += std::ssize(text);
        });
    }

    /// Safe from several threads.
    void write(Index frame, const Index3& origin, const Pictures& pictures) {
        auto tiff = tiffs_.begin();
        const auto store = [&](const auto& image) {
            if (image.empty()) return;
            for (Index channel = 0; channel < image.info().channels; ++channel)
                tiff->write(frame, channel, origin, image.view(0, channel));
            ++tiff;
        };
        store(pictures.image);
        store(pictures.clean);
        store(pictures.dyes);
        store(pictures.sharp);
        store(pictures.labels);
        for (const auto& layer : pictures.layers) store(layer.second);
        if (!preview_) return;
        for (Index channel = 0; channel < pictures.image.info().channels; ++channel)
            preview_->write(frame, channel, origin, pictures.image.view(0, channel));
        if (!pictures.labels.empty()) preview_->write_labels(frame, origin, pictures.labels.view());
    }

    void write(const Table& rows) {
        append_csv(csv_rows(rows));
        if (tracks_) tracks_->add(rows);
    }

    /// The record in `samples/` comes last, and so marks the sample as finished.
    void commit() {
        for (TiffWriter& tiff : tiffs_) tiff.commit();
        csv_.commit();
        if (tracks_) tracks_->finish();
        if (xml_) xml_->commit();
        if (preview_) write_png(add("previews"), draw_preview(preview_->planes()));
        Json drawn = Json::object();
        for (const auto& [key, value] : prepared_.drawn()) drawn[key] = json_of(value);
        const std::string record = json_text({{"sample", sample_},
                                              {"drawn", drawn},
                                              {"notes", prepared_.scene().notes},
                                              {"files", names_}});
        write_file(add("samples"), record);
    }

private:
    std::filesystem::path add(const std::string& kind) {
        make_folders(folder_ / kind);
        return folder_ / names_.emplace_back(dataset_file(kind, sample_));
    }
    void append_csv(std::string_view text) {
        csv_.write(csv_bytes_, text);
        csv_bytes_ += std::ssize(text);
    }

    const Prepared& prepared_;
    std::filesystem::path folder_;
    Index sample_;
    std::vector<std::string> names_;
    AtomicFile csv_;
    Index csv_bytes_ = 0;
    std::optional<AtomicFile> xml_;
    std::optional<IsbiXmlWriter> tracks_;
    std::list<TiffWriter> tiffs_;
    std::optional<PreviewCollector> preview_;
};

/// Whether the sample has its record, all the files that it lists, and those named in `outputs`.
inline bool sample_finished(const std::filesystem::path& folder, Index sample,
                            const std::vector<std::string>& outputs) {
    const auto present = [&](const std::string& name) {
        std::error_code ignored;
        return std::filesystem::exists(folder / name, ignored);
    };
    const std::string name = dataset_file("samples", sample);
    if (!present(name)) return false;
    std::vector<std::string> listed;
    try {
        for (const auto& [key, entry] : flatten_json(read_file(folder / name), name))
            if (key.starts_with("files.")) listed.push_back(entry.text);
    } catch (const InputError&) {
        return false;  // A power cut can leave it empty.
    }
    for (const std::string& kind : outputs)
        if (std::count(listed.begin(), listed.end(), dataset_file(kind, sample)) == 0) return false;
    return !listed.empty() && std::all_of(listed.begin(), listed.end(), present);
}

}  // namespace fauxscope::detail::inline FAUXSCOPE_ISA
FAUXSCOPE_EXACT_END
