// The hook that the assembler's wrapper puts before each locked instruction, fence and pause.
#include "daemon/guest/runtime/runtime.h"

// As toolchain/as numbers them. The operand's size in bytes is in the next eight bits.
enum Instruction { locked_add, locked_exchange, locked_compare, locked_other, fence, spin_hint };

__attribute__((used)) static void before_instruction(uint64_t address, uint32_t code,
                                                     uint64_t operand, uint64_t accumulator,
                                                     void* site, void* const* frame) {
  static const enum Change changes[] = {change_add, change_exchange, change_compare, change_other};
  if (self.box == NULL) return;
  const uint32_t instruction = code & 0xff;
  if (instruction == fence) return before_fence();
  if (instruction == spin_hint) return before_pause(origin_of(site, frame));
  before_update(address, code >> 8, changes[instruction], operand, accumulator,
                origin_of(site, frame));
}

// The caller has stepped over its red zone, saved rdi and rsi, put the address and the code in
// them, and pushed the operand. Every other register and the flags are kept here.
__asm__(
    ".text\n"
    ".globl shmlab_before_instruction\n"
    ".type shmlab_before_instruction, @function\n"
    "shmlab_before_instruction:\n"
    "  pushq %rbp\n"
    "  movq %rsp, %rbp\n"
    "  pushfq\n"
    "  .irp register, rax, rcx, rdx, r8, r9, r10, r11\n"
    "  pushq %\\register\n"
    "  .endr\n"
    "  andq $-16, %rsp\n"
    "  movq 16(%rbp), %rdx\n"
    "  movq %rax, %rcx\n"
    "  movq 8(%rbp), %r8\n"
    "  movq (%rbp), %r9\n"
    "  call before_instruction\n"
    "  leaq -64(%rbp), %rsp\n"
    "  .irp register, r11, r10, r9, r8, rdx, rcx, rax\n"
    "  popq %\\register\n"
    "  .endr\n"
    "  popfq\n"
    "  popq %rbp\n"
    "  ret\n"
    ".size shmlab_before_instruction, .-shmlab_before_instruction\n");
