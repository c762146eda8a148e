#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace fauxscope::engine {

/// A message on its way: JSON, and the arrays that it names by their place in `blobs`.
template <class Blob>
struct BasicPacket {
    std::string type, json;
    std::vector<Blob> blobs{};
};

using Packet = BasicPacket<std::string>;
/// Borrows its arrays from the message.
using PacketView = BasicPacket<std::string_view>;
using Emit = std::function<void(const PacketView&)>;

inline Packet copy_of(const PacketView& view) {
    return {view.type, view.json, {view.blobs.begin(), view.blobs.end()}};
}

}  // namespace fauxscope::engine
