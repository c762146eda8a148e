// The WebAssembly module's exports, which `channel.ts` calls.
#include <emscripten.h>

#include <utility>

#include "engine/engine.hpp"

// clang-format off
EM_JS(void, emit_blob, (const char* data, std::size_t size), {
    Module.onBlob(HEAPU8.slice(data, data + size).buffer);
});
EM_JS(void, emit_reply, (const char* type, const char* json), {
    Module.onReply(UTF8ToString(type), UTF8ToString(json));
});
EM_JS(void, fill_blob, (char* data, std::size_t index), {
    HEAPU8.set(Module.blobs[index], data);
});
EM_JS(std::size_t, blob_size, (std::size_t index), { return Module.blobs[index].length; });
// clang-format on

namespace {

using namespace fauxscope::engine;

Engine& engine() {
    static Engine instance([](const PacketView& reply) {
        for (const std::string_view blob : reply.blobs) emit_blob(blob.data(), blob.size());
        emit_reply(reply.type.c_str(), reply.json.c_str());
    });
    return instance;
}

}  // namespace

/// The request's arrays are the first `blobs` of `Module.blobs`. Returns false if they do not fit.
extern "C" EMSCRIPTEN_KEEPALIVE bool start(const char* type, const char* json, std::size_t blobs) {
    try {
        Packet request{type, json};
        for (std::size_t i = 0; i < blobs; ++i)
            fill_blob(request.blobs.emplace_back(blob_size(i), '\0').data(), i);
        engine().start(std::move(request));
        return true;
    } catch (const std::exception&) {
        return false;
    }
}

extern "C" EMSCRIPTEN_KEEPALIVE bool step() { return engine().step(); }
