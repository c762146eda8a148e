#pragma once

#include <functional>
#include <memory>

#include "engine/packet.hpp"

namespace fauxscope::engine {

/// The library behind one interface of messages, for the npm package and the explorer. It works on
/// one job at a time, in steps, so that a host with no threads can look for newer work between
/// them. Nothing here throws: a job that fails replies with `Failure`.
class Engine {
public:
    /// `cancelled`, if given, is polled within steps, and ends the job with no reply.
    explicit Engine(Emit emit, std::function<bool()> cancelled = {});
    ~Engine();

    /// Drops the present job for this request.
    void start(Packet request);
    /// Returns whether work remains.
    bool step();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace fauxscope::engine
