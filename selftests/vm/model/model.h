/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model runs in the guest's ring 0, beneath the kernel and with interrupts
 * off. Nothing relocates it, so static data must hold no pointer. The plugin
 * links registers.c, counters.c and lbr.c too, and works on the same memory.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "state.h"

#pragma GCC visibility push(hidden)

#define VECTOR_DEBUG		1
#define VECTOR_NMI		2
#define VECTOR_BREAKPOINT	3
#define VECTOR_INVALID		6
#define VECTOR_TIMER		0xec	/* Linux's choice */

enum { PUSHF = 0x9c, RET = 0xc3, INT3 = 0xcc, HLT = 0xf4, CLI = 0xfa };

enum ring {
	RING_USER	= 1 << 0,
	RING_KERNEL	= 1 << 1,
};

#define NO_BRANCH	(-1)

#define for_each_counter(counter, cpu) \
	for (struct counter *counter = (cpu)->counters; \
	     counter < (cpu)->counters + (cpu)->nr_counters; counter++)

struct setup {
	u32 rings;		/* none: stopped */
	bool interrupts;
};

/* What entry.S and the CPU leave on the stack. */
struct frame {
	u64 ax, cx, dx, si, di, r8, r9, r10, r11;
	u64 continuation;
	u64 ip, cs, flags, sp, ss;
};

extern struct model model;

/* hooks.c */
void hook_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
u64 hook_read_msr(u32 msr);
void hook_write_msr(u32 msr, u64 first, u32 second);
u64 hook_read_msr_safe(u32 msr, void *result);
int hook_write_msr_safe(u32 msr, u64 first, u32 second);
u64 hook_read_pmc(u32 index);
struct cpu *this_cpu(void);

/* inline.c. @registers are in the order of their encodings. Returns the address to go on at. */
u64 on_inline_write(u64 registers[16]);

/* registers.c. get() and set() follow aliases, and ignore faults and absence. */
struct reg *find_register(struct cpu *cpu, u32 msr);
struct reg *find_storage(struct cpu *cpu, u32 msr);
u64 get(struct cpu *cpu, u32 msr);
void set(struct cpu *cpu, u32 msr, u64 value);
bool is_modelled(struct cpu *cpu, u32 msr);
bool kernel_read(struct cpu *cpu, u32 msr, u64 *value);
bool kernel_write(struct cpu *cpu, u32 msr, u64 value);

/* counters.c. Each of the last two says whether a PMI is due. */
struct setup setup_of(struct cpu *cpu, const struct counter *counter);
u64 counter_mask(const struct counter *counter);
const struct counter *counter_of_rdpmc(struct cpu *cpu, u32 index, u32 *msr);
u64 on_counter_write(struct cpu *cpu, u32 msr, u64 value);
bool overflow(struct cpu *cpu, u64 slots, u32 rings);
bool overflow_armed_counters(struct cpu *cpu);

/* lbr.c */
struct record {
	u64 from, to, info;
};

bool is_branch_prefix(u8 byte);
int branch_kind(u8 opcode, u8 next);
bool lbr_is_recording(struct cpu *cpu);
bool lbr_keeps(struct cpu *cpu, u32 kind, bool in_kernel);
bool lbr_is_call_stack(struct cpu *cpu);
struct record lbr_entry(struct cpu *cpu, u32 age);
void lbr_record(struct cpu *cpu, u64 from, u64 to, u32 how);
void lbr_freeze_on_pmi(struct cpu *cpu);
void lbr_wipe(struct cpu *cpu);

/* gates.c. allow_writes() lifts the protection of pages, and returns what set_cr0() puts back. */
u64 allow_writes(void);
void set_cr0(u64 cr0);
u64 gate_handler(int vector);
void open_call_gate(void);
/* Keeps the gate's handler in @kernel_handler, and does nothing if one is there already. */
void divert_gate(int vector, void (*entry)(void), u64 *kernel_handler);

/* entry.S passes an interrupt to on_*(), which returns the address to go on at. */
void call_entry(void);
void tick_entry(void);
void step_entry(void);
void invalid_entry(void);
void breakpoint_entry(void);
void interrupt_return(void);
u64 on_call(struct frame *frame);
u64 on_tick(struct frame *frame);
u64 on_step(struct frame *frame);
u64 on_invalid(struct frame *frame);
u64 on_breakpoint(struct frame *frame);

/* breakpoint.c */
void catch_stale_breakpoints(void);

/* live.c. page_entry() finds the entry that maps 1 << @shift bytes around @address, or would. */
u64 *page_entry(u64 address, int *shift);
void set_live(u32 what);
void allow_user_rdpmc(void);
void advance_counters(struct cpu *cpu);
void interrupt_the_model(void);

#pragma GCC visibility pop

#endif /* MODEL_MODEL_H */
