#pragma once

#include "state/chores.hpp"
#include "state/display.hpp"
#include "state/session.hpp"

namespace fauxscope::explorer {

/// All of the explorer that does not draw.
struct Explorer {
    explicit Explorer(Host& on) : host(on) {}

    Host& host;
    Notice notice;
    Session session{host, notice};
    Chores chores{host, notice, session};
    Display display;
    bool dragging = false;

    void update(double now_s) {
        display.update(session, now_s);
        session.update(now_s, dragging);
        chores.update();
    }
    void receive(Lane lane, engine::Packet reply, double now_s) {
        if (lane == Lane::view)
            session.receive(std::move(reply));
        else
            chores.receive(std::move(reply));
        update(now_s);
    }
};

}  // namespace fauxscope::explorer
