// The little of libuv that the daemon needs, with owners for its handles.
#pragma once

#include <sys/eventfd.h>
#include <uv.h>

#include <array>
#include <functional>
#include <list>
#include <memory>

#include "config/base/descriptor.hpp"
#include "config/base/units.hpp"

namespace shmlab {

// A libuv handle and its callback. libuv frees it later, so it may be dropped from any callback.
template <typename Uv>
class Handle {
 public:
  explicit Handle(std::function<void()> callback) : state_(new State{{}, std::move(callback)}) {
    state_->handle.data = state_;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    uv_close(reinterpret_cast<uv_handle_t*>(get()),
             [](uv_handle_t* handle) { delete static_cast<State*>(handle->data); });
  }

  Uv* get() const { return &state_->handle; }
  static void fire(Uv* handle) { static_cast<State*>(handle->data)->callback(); }

 private:
  struct State {
    Uv handle;
    std::function<void()> callback;
  };
  State* state_;
};

class EventLoop {
 public:
  EventLoop() {
    require_descriptors();
    if (const int error = uv_loop_init(&loop_); error != 0) {
      throw RunError("cannot start the event loop: {}", uv_strerror(error));
    }
  }
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop() {
    uv_run(&loop_, UV_RUN_NOWAIT);  // Frees the closed handles.
    uv_loop_close(&loop_);
  }

  uv_loop_t* get() { return &loop_; }
  // Sleeps until something happens, and runs its callbacks.
  void run_once() { uv_run(&loop_, UV_RUN_ONCE); }

 private:
  // libuv aborts if it cannot make its own pipes.
  static void require_descriptors() {
    std::array<Descriptor, 6> probes;
    for (Descriptor& probe : probes)
      probe = Descriptor(checked(eventfd(0, 0), "start the event loop"));
  }

  uv_loop_t loop_ = {};
};

class SignalWatch {
 public:
  SignalWatch(EventLoop& loop, int number, std::function<void()> callback)
      : handle_(std::move(callback)) {
    uv_signal_init(loop.get(), handle_.get());
    uv_signal_start(
        handle_.get(), [](uv_signal_t* handle, int) { Handle<uv_signal_t>::fire(handle); }, number);
  }

 private:
  Handle<uv_signal_t> handle_;
};

// Ends run_once() after a time.
class Alarm {
 public:
  explicit Alarm(EventLoop& loop) : handle_([] {}) { uv_timer_init(loop.get(), handle_.get()); }

  void set(Nanoseconds delay) {
    uv_update_time(handle_.get()->loop);
    const auto delay_ms = static_cast<uint64_t>(std::max<Nanoseconds>(delay, 0) / millisecond + 1);
    // Repeating, or a timer that is already due would fire first and leave the loop to sleep on.
    uv_timer_start(handle_.get(), Handle<uv_timer_t>::fire, delay_ms, 1);
  }

 private:
  Handle<uv_timer_t> handle_;
};

class DescriptorWatch {
 public:
  DescriptorWatch(EventLoop& loop, int fd, std::function<void()> callback)
      : handle_(std::move(callback)) {
    uv_poll_init(loop.get(), handle_.get(), fd);
    watch_for(UV_READABLE);
  }

  void watch_for(int events) {
    uv_poll_start(handle_.get(), events,
                  [](uv_poll_t* handle, int, int) { Handle<uv_poll_t>::fire(handle); });
  }

 private:
  Handle<uv_poll_t> handle_;
};

}  // namespace shmlab
