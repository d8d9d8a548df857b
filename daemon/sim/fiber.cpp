#include "daemon/sim/fiber.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace shmlab::sim {
namespace {

constexpr size_t guard_bytes = size_t{64} << 10;  // A whole page on any host.

}  // namespace

#if defined(__x86_64__) && !defined(__CET__)
// jump_fcontext is entered by a call but leaves by a jump. That puts the CPU's stack of return
// addresses out of step, and each return after a switch is mispredicted. So it is entered by a
// jump, which makes the model 3 to 8% faster. Its address is an argument, because the name of
// its symbol depends on Boost's version.
asm(R"(
  .pushsection .text
  .globl jump_to_fiber
  .type jump_to_fiber, @function
jump_to_fiber:
  lea 1f(%rip), %rax
  sub $8, %rsp  # Keeps the stack aligned as for a call.
  push %rax
  jmp *%rdx
1:
  add $8, %rsp
  ret
  .size jump_to_fiber, . - jump_to_fiber
  .popsection
)");
#else
boost::context::detail::transfer_t jump_to_fiber(
    boost::context::detail::fcontext_t to, void* data,
    decltype(&boost::context::detail::jump_fcontext) jump) {
  return jump(to, data);
}
#endif

Context::Context(size_t stack_bytes)
    : stack_(Mapping::anonymous(guard_bytes + stack_bytes)),
      stack_bottom_(stack_.bytes().data() + guard_bytes),
      stack_bytes_(stack_bytes) {
  checked(mprotect(stack_.bytes().data(), guard_bytes, PROT_NONE), "guard a fiber's stack");
}

void Context::reset(std::function<Context&()> body) {
  body_ = std::move(body);
#ifdef __SANITIZE_ADDRESS__
  __asan_unpoison_memory_region(stack_bottom_, stack_bytes_);
#endif
  // Stacks start at different offsets in a page, or their hot ends would share a few cache sets.
  const size_t stagger = (stack_.address() >> 16) * 11 % 64 * 64;
  std::byte* const top = stack_.bytes().data() + stack_.bytes().size() - stagger;
  resume_point_ = boost::context::detail::make_fcontext(top, stack_bytes_ - stagger, enter);
}

void Context::enter(boost::context::detail::transfer_t transfer) {
  Context& self = *static_cast<Context*>(transfer.data)->next_;
  self.arrive(transfer);
  Context& next = self.body_();
  self.announce_switch(next, true);
  boost::context::detail::jump_fcontext(next.resume_point_, &self);
}

#ifdef __SANITIZE_ADDRESS__
void Context::announce_switch(Context& next, bool for_good) {
  next_ = &next;
  // The last frame never returns, and its red zones would outlive the stack's mapping.
  if (for_good) __asan_unpoison_memory_region(stack_bottom_, stack_bytes_);
  __sanitizer_start_switch_fiber(for_good ? nullptr : &sanitizer_state_, next.stack_bottom_,
                                 next.stack_bytes_);
  if (for_good) sanitizer_state_ = nullptr;
}

void Context::finish_switch(Context& previous) {
  __sanitizer_finish_switch_fiber(sanitizer_state_, &previous.stack_bottom_,
                                  &previous.stack_bytes_);
}
#endif

}  // namespace shmlab::sim
