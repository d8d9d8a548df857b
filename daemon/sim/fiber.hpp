// Processes as fibers, on Boost.Context's bare switch.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <exception>
#include <functional>

#include "config/base/descriptor.hpp"

namespace shmlab::sim {

// Calls `jump(to, data)` so that the CPU goes on predicting returns: see fiber.cpp.
extern "C" boost::context::detail::transfer_t jump_to_fiber(
    boost::context::detail::fcontext_t to, void* data,
    decltype(&boost::context::detail::jump_fcontext) jump);

// A place where execution can be suspended and resumed: a fiber, or the thread's own stack. Any
// context may switch straight to any other.
class Context {
 public:
  Context() = default;  // The stack of whoever first switches away from it.
  explicit Context(size_t stack_bytes);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Makes the next switch to this fiber run `body`, which returns the context to go on with. A
  // fiber that was left suspended is simply forgotten: to free what it owns, resume it and have
  // the virtual CPU throw through it first.
  void reset(std::function<Context&()> body);

  // Call from this context. Returns when another switches back.
  void switch_to(Context& next) {
    announce_switch(next, false);
    arrive(jump_to_fiber(next.resume_point_, this, boost::context::detail::jump_fcontext));
  }

 private:
  static void enter(boost::context::detail::transfer_t transfer);
  void arrive(boost::context::detail::transfer_t transfer) {
    auto* const previous = static_cast<Context*>(transfer.data);
    previous->resume_point_ = transfer.fctx;
    finish_switch(*previous);
  }

  // AddressSanitizer must be told of each change of stack.
#ifdef __SANITIZE_ADDRESS__
  void announce_switch(Context& next, bool for_good);
  void finish_switch(Context& previous);
#else
  void announce_switch(Context& next, bool /*for_good*/) { next_ = &next; }
  void finish_switch(Context& /*previous*/) {}
#endif

  boost::context::detail::fcontext_t resume_point_ = nullptr;
  Context* next_ = nullptr;  // Lets a fiber that is just starting find itself.
  Mapping stack_;
  std::function<Context&()> body_;
  const void* stack_bottom_ = nullptr;
  size_t stack_bytes_ = 0;
  [[maybe_unused]] void* sanitizer_state_ = nullptr;
};

constexpr size_t default_stack_bytes = size_t{256} << 10;

}  // namespace shmlab::sim
