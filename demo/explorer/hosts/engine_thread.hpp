#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "engine/engine.hpp"

namespace fauxscope::explorer {

/// An engine on a thread of its own.
class EngineThread {
public:
    /// `wake` is called from that thread after each reply.
    explicit EngineThread(std::function<void()> wake)
        : wake_(std::move(wake)), thread_([this] { run(); }) {}
    ~EngineThread() {
        stopping_ = true;
        start({});
        thread_.join();
    }

    /// Cancels the job in hand, and discards its replies.
    void start(engine::Packet request) {
        const std::lock_guard lock(mutex_);
        request_ = std::move(request);
        stale_ = true;
        replies_.clear();
        asked_.notify_one();
    }

    std::optional<engine::Packet> next_reply() {
        const std::lock_guard lock(mutex_);
        if (replies_.empty()) return {};
        engine::Packet reply = std::move(replies_.front());
        replies_.pop_front();
        return reply;
    }

private:
    void run() {
        const auto emit = [this](const engine::PacketView& view) {
            engine::Packet reply = engine::copy_of(view);
            const std::lock_guard lock(mutex_);
            if (stale_) return;
            replies_.push_back(std::move(reply));
            wake_();
        };
        engine::Engine engine(emit, [this] { return stale_.load(); });
        while (true) {
            std::unique_lock lock(mutex_);
            asked_.wait(lock, [this] { return stale_.load(); });
            if (stopping_) return;
            engine.start(std::move(request_));
            stale_ = false;
            lock.unlock();
            while (!stale_ && engine.step()) continue;
        }
    }

    std::function<void()> wake_;
    std::mutex mutex_;
    std::condition_variable asked_;
    engine::Packet request_;
    std::deque<engine::Packet> replies_;
    std::atomic<bool> stale_ = false, stopping_ = false;
    std::thread thread_;
};

}  // namespace fauxscope::explorer
