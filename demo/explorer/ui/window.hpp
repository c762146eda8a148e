#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "state/host.hpp"

struct GLFWwindow;

namespace fauxscope::explorer {

/// The whole explorer in a GLFW window. It draws only when something has changed. A program has
/// at most one, and calls it from one thread.
class Window {
public:
    /// Throws `Error` if there is no screen or no OpenGL.
    Window(Host& host, int width, int height, bool dark);
    ~Window();

    GLFWwindow* handle() const;

    void receive(Lane lane, engine::Packet reply);
    void drop(const std::vector<std::string>& paths);
    /// Into the field being edited, or else as a link or a recipe.
    void paste(const std::string& text);
    void open_link(std::string_view link);
    void report(std::string error);
    /// For a change that the window cannot see, such as having been covered.
    void invalidate();

    /// Draws a frame if one is due. Returns the seconds until the next is, if nothing happens.
    double frame();

    /// JSON that tells tests what is shown and where the widgets are.
    std::string probe() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace fauxscope::explorer
