// The explorer as a desktop program.
#include <GLFW/glfw3.h>

#include <array>
#include <cstdio>
#include <filesystem>

#include <fauxscope/io/file.hpp>

#include "hosts/engine_thread.hpp"
#include "state/link.hpp"
#include "ui/window.hpp"

namespace {

using namespace fauxscope;
using namespace fauxscope::explorer;

constexpr const char* usage =
    "Usage: fauxscope-explorer [LINK | FILE...]\n"
    "Opens the explorer on a link, or as if the files were dropped on it. Downloads and learned\n"
    "files go into the working directory. The link to each recipe shown goes to standard output.\n";

class Desktop final : public Host {
public:
    Desktop() {
        GLFWwindow* const handle = window_.handle();
        glfwSwapInterval(1);
        glfwSetWindowUserPointer(handle, this);
        glfwSetDropCallback(handle, [](GLFWwindow* on, int count, const char** paths) {
            of(on).window_.drop({paths, paths + count});
        });
        glfwSetWindowRefreshCallback(handle, [](GLFWwindow* on) { of(on).window_.invalidate(); });
    }

    void start(Lane lane, engine::Packet request) override {
        engines_[static_cast<int>(lane)].start(std::move(request));
    }
    std::string keep(const std::string& name, std::string_view bytes) override {
        return save(name, bytes);
    }
    /// Never over a file that is there.
    std::string save(const std::string& name, std::string_view bytes) override {
        const std::filesystem::path wanted(name);
        std::filesystem::path path = wanted;
        for (int number = 2; std::filesystem::exists(path); ++number)
            path = concat(wanted.stem().string(), "-", number, wanted.extension().string());
        write_file(path, bytes);
        return std::filesystem::absolute(path).string();
    }
    void copy(const std::string& text) override {
        glfwSetClipboardString(window_.handle(), text.c_str());
    }
    bool choose_files() override { return false; }
    std::string address() const override { return {}; }
    void show_link(const std::string& link) override {
        std::puts(link.c_str());
        std::fflush(stdout);
    }

    void run(const std::vector<std::string>& arguments) {
        if (arguments.size() == 1 && is_link(arguments[0]) &&
            !std::filesystem::exists(arguments[0]))
            window_.open_link(arguments[0]);
        else if (!arguments.empty())
            window_.drop(arguments);
        while (glfwWindowShouldClose(window_.handle()) == GLFW_FALSE) {
            for (const Lane lane : {Lane::view, Lane::chores})
                while (auto reply = engines_[static_cast<int>(lane)].next_reply())
                    window_.receive(lane, std::move(*reply));
            const double idle_s = window_.frame();
            if (idle_s > 0)
                glfwWaitEventsTimeout(idle_s);
            else
                glfwPollEvents();
        }
    }

private:
    static Desktop& of(GLFWwindow* window) {
        return *static_cast<Desktop*>(glfwGetWindowUserPointer(window));
    }

    Window window_{*this, 1360, 840, true};
    std::array<EngineThread, 2> engines_{EngineThread(glfwPostEmptyEvent),
                                         EngineThread(glfwPostEmptyEvent)};
};

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (!arguments.empty() && arguments[0].starts_with('-')) {
        const bool asked = arguments[0] == "--help" || arguments[0] == "-h";
        std::fputs(usage, asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    try {
        Desktop().run(arguments);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "fauxscope: %s\n", error.what());
        return 1;
    }
}
