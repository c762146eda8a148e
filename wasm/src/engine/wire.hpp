#pragma once

#include <cstring>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <nlohmann/json.hpp>

#include "engine/messages.hpp"
#include "engine/packet.hpp"

/// Turns messages into packets and back. `wire.ts` is the same for JavaScript.
namespace fauxscope::engine {

using Json = nlohmann::ordered_json;

inline void image_info_members(ImageInfo& info, auto&& visit) {
    visit("frames", info.frames), visit("channels", info.channels), visit("shape", info.shape);
    visit("spacingUm", info.spacing_um), visit("frameIntervalS", info.frame_interval_s);
    visit("dtype", info.type), visit("rgb", info.rgb);
}

/// The packet borrows from the packer and from the message.
class Packer {
public:
    template <class Message>
    PacketView pack(Message& message) {
        const Json json = to_json(message);
        // File names and messages may hold any bytes.
        return {std::string(Message::type),
                json.dump(-1, ' ', false, Json::error_handler_t::replace), std::move(blobs_)};
    }

private:
    template <class T>
    Json to_json(T& value) {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            return value;
        } else if constexpr (requires { value.emplace_back(); }) {
            Json list = Json::array();
            for (auto& item : value) list.push_back(to_json(item));
            return list;
        } else {
            Json object = Json::object();
            const auto visit = [&](const char* key, auto& part) { object[key] = to_json(part); };
            if constexpr (std::is_same_v<T, ImageInfo>)
                image_info_members(value, visit);
            else
                value.members(visit);
            return object;
        }
    }
    template <class T>
    Json to_json(Zyx<T>& value) {
        return {value.z, value.y, value.x};
    }
    template <class T>
    Json to_json(Image<T>& image) {
        if (image.empty()) return nullptr;
        ImageInfo info = image.info();
        Json json = to_json(info);
        json["blob"] = blob(image.values());
        return json;
    }
    Json to_json(PixelType& type) { return to_string(type); }
    Json to_json(Parameter::Kind& kind) { return kind_names[static_cast<std::size_t>(kind)]; }
    Json to_json(Bytes& bytes) { return blob(std::span(bytes.data)); }
    Json to_json(Value& value) {
        return std::visit([](const auto& held) { return Json(held); }, value);
    }
    /// The cells are doubles, row by row. In a column of text they index `texts`.
    Json to_json(Table& table) {
        std::vector<double>& cells = tables_.emplace_back();
        std::vector<bool> textual(table.columns.size());
        std::vector<std::string> texts;
        std::map<std::string, double> places;
        for (const std::vector<Table::Cell>& row : table.rows)
            for (std::size_t column = 0; column < row.size(); ++column) {
                if (const auto* text = std::get_if<std::string>(&row[column])) {
                    textual[column] = true;
                    if (places.try_emplace(*text, texts.size()).second) texts.push_back(*text);
                    cells.push_back(places[*text]);
                } else {
                    cells.push_back(std::get<double>(row[column]));
                }
            }
        return {{"columns", table.columns},
                {"textual", textual},
                {"texts", texts},
                {"blob", blob(std::span(cells))}};
    }

    template <class T>
    std::size_t blob(std::span<T> values) {
        blobs_.emplace_back(reinterpret_cast<const char*>(values.data()), values.size_bytes());
        return blobs_.size() - 1;
    }

    std::vector<std::string_view> blobs_;
    std::deque<std::vector<double>> tables_;
};

/// Members that the JSON lacks keep their defaults.
class Unpacker {
public:
    explicit Unpacker(Packet& packet) : blobs_(packet.blobs) {}

    template <class T>
    void read(const Json& json, T& value) {
        if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            json.get_to(value);
        } else if constexpr (requires { value.emplace_back(); }) {
            for (const Json& item : json) read(item, value.emplace_back());
        } else {
            const auto visit = [&](const char* key, auto& part) {
                if (const auto found = json.find(key); found != json.end()) read(*found, part);
            };
            if constexpr (std::is_same_v<T, ImageInfo>)
                image_info_members(value, visit);
            else
                value.members(visit);
        }
    }

private:
    template <class T>
    void read(const Json& json, Zyx<T>& value) {
        for (int axis = 0; axis < 3; ++axis) json.at(axis).get_to(value[axis]);
    }
    template <class T>
    void read(const Json& json, Image<T>& image) {
        if (json.is_null()) return;
        ImageInfo info;
        read(json, info);
        const std::string bytes = take(json.at("blob"));
        if (std::min({info.frames, info.channels, info.shape.z, info.shape.y, info.shape.x}) < 1 ||
            info.size() * sizeof(T) != static_cast<double>(bytes.size()))
            throw InputError(concat("An image holds ", bytes.size() / sizeof(T),
                                    " values, but its ", "shape is ", info.frames, "x",
                                    info.channels, "x", info.shape, ". Make the two agree."));
        image = Image<T>(info);
        std::memcpy(image.values().data(), bytes.data(), bytes.size());
    }
    void read(const Json& json, PixelType& type) {
        for (int i = 0; i <= static_cast<int>(PixelType::float64); ++i)
            if (json == to_string(static_cast<PixelType>(i))) type = static_cast<PixelType>(i);
    }
    void read(const Json& json, Parameter::Kind& kind) {
        for (std::size_t i = 0; i < kind_names.size(); ++i)
            if (json == kind_names[i]) kind = static_cast<Parameter::Kind>(i);
    }
    void read(const Json& json, Bytes& bytes) { bytes.data = take(json); }
    void read(const Json& json, Value& value) {
        if (json.is_number()) value = json.get<double>();
        if (json.is_boolean()) value = json.get<bool>();
        if (json.is_string()) value = json.get<std::string>();
    }
    void read(const Json& json, Table& table) {
        json.at("columns").get_to(table.columns);
        const auto textual = json.at("textual").get<std::vector<bool>>();
        const auto texts = json.at("texts").get<std::vector<std::string>>();
        const std::string cells = take(json.at("blob"));
        for (std::size_t i = 0; i < cells.size() / sizeof(double); ++i) {
            const std::size_t column = i % textual.size();
            if (column == 0) table.rows.emplace_back().reserve(textual.size());
            double number = 0;
            std::memcpy(&number, &cells[i * sizeof number], sizeof number);
            table.rows.back().emplace_back(number);
            if (textual[column]) table.rows.back().back() = texts[static_cast<std::size_t>(number)];
        }
    }

    std::string take(const Json& place) { return std::move(blobs_.at(place.get<std::size_t>())); }

    std::vector<std::string>& blobs_;
};

template <class Message>
void send(const Emit& emit, Message message) {
    emit(Packer().pack(message));
}

template <class Message>
Packet pack(Message message) {
    return copy_of(Packer().pack(message));
}

/// Takes the packet's arrays.
template <class Message>
Message unpack(Packet& packet) {
    Message message;
    Unpacker(packet).read(Json::parse(packet.json), message);
    return message;
}

}  // namespace fauxscope::engine
