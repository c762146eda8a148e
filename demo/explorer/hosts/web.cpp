// The explorer in a page. `wasm/page/main.ts` calls these exports and supplies `Module.host`.
#include <GLFW/glfw3.h>
#include <emscripten.h>
#include <imgui.h>

#include <memory>
#include <utility>

#include "ui/window.hpp"

// clang-format off
EM_JS(void, page_start, (int lane, const char* type, const char* json), {
    Module.host.start(lane, UTF8ToString(type), UTF8ToString(json));
});
EM_JS(void, page_file, (bool save, const char* name, const char* data, std::size_t size), {
    Module.host[save ? "save" : "keep"](UTF8ToString(name), HEAPU8.slice(data, data + size));
});
EM_JS(void, page_tell, (const char* what, const char* text), {
    Module.host[UTF8ToString(what)](UTF8ToString(text));
});
// clang-format on

namespace {

using namespace fauxscope;
using namespace fauxscope::explorer;

class Page final : public Host {
public:
    Page(int width, int height, bool dark, std::string address)
        : window(*this, width, height, dark), address_(std::move(address)) {
        // A page gets the clipboard only in a paste event.
        ImGui::GetIO().GetClipboardTextFn = nullptr;
        ImGui::GetIO().SetClipboardTextFn = [](void*, const char* text) {
            page_tell("copy", text);
        };
    }

    void start(Lane lane, engine::Packet request) override {
        page_start(static_cast<int>(lane), request.type.c_str(), request.json.c_str());
    }
    std::string keep(const std::string& name, std::string_view bytes) override {
        page_file(false, name.c_str(), bytes.data(), bytes.size());
        return name;
    }
    std::string save(const std::string& name, std::string_view bytes) override {
        page_file(true, name.c_str(), bytes.data(), bytes.size());
        return name;
    }
    void copy(const std::string& text) override { page_tell("copy", text.c_str()); }
    bool choose_files() override {
        page_tell("chooseFiles", "");
        return true;
    }
    std::string address() const override { return address_; }
    void show_link(const std::string& link) override { page_tell("showLink", link.c_str()); }

    Window window;

private:
    std::string address_;
};

std::unique_ptr<Page> page;
std::vector<std::string> arguments;

}  // namespace

extern "C" {

/// Makes room for the next text or array that the following call takes.
EMSCRIPTEN_KEEPALIVE char* add_argument(std::size_t size) {
    return arguments.emplace_back(size, '\0').data();
}

/// Takes the page's address.
EMSCRIPTEN_KEEPALIVE void open_window(int width, int height, bool dark, bool apple) {
    page = std::make_unique<Page>(width, height, dark, std::exchange(arguments, {})[0]);
    ImGui::GetIO().ConfigMacOSXBehaviors = apple;
}

EMSCRIPTEN_KEEPALIVE void resize(int width, int height) {
    glfwSetWindowSize(page->window.handle(), width, height);
    page->window.invalidate();
}

/// Takes the type, the JSON and the arrays.
EMSCRIPTEN_KEEPALIVE void receive(int lane) {
    std::vector<std::string> parts = std::exchange(arguments, {});
    engine::Packet reply{std::move(parts[0]), std::move(parts[1])};
    parts.erase(parts.begin(), parts.begin() + 2);
    reply.blobs = std::move(parts);
    page->window.receive(static_cast<Lane>(lane), std::move(reply));
}

EMSCRIPTEN_KEEPALIVE void drop() { page->window.drop(std::exchange(arguments, {})); }
EMSCRIPTEN_KEEPALIVE void paste() { page->window.paste(std::exchange(arguments, {})[0]); }
EMSCRIPTEN_KEEPALIVE void open_link() { page->window.open_link(std::exchange(arguments, {})[0]); }
EMSCRIPTEN_KEEPALIVE void report() { page->window.report(std::exchange(arguments, {})[0]); }
EMSCRIPTEN_KEEPALIVE double frame() { return page->window.frame(); }
EMSCRIPTEN_KEEPALIVE void probe() { page_tell("probed", page->window.probe().c_str()); }
}
