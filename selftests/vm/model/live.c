// SPDX-License-Identifier: GPL-2.0
/*
 * A PMU that works under unmodified programs. The model sees each timer tick
 * before the kernel does. If the tick interrupted a program, the model
 * single-steps it for a while, records the branches that it really takes, and
 * then raises any PMI that is due, with the program's own registers. On request
 * it steps through the kernel too. Whatever its event, a running counter follows
 * the TSC. Where the plugin counts exactly, only RDPMC is left to do here.
 */
#include "model.h"

#define STEPS_PER_TICK		200
#define FLAGS_TRAP		BIT(8)
#define DR6_SINGLE_STEP		BIT(14)
#define DIRECT_MAP		0xffff888000000000	/* with nokaslr */
#define PAGE_ADDRESS		GENMASK_ULL(51, 12)

#define FIXMAP			0xffffffffff400000	/* Linux maps the APIC somewhere above */
#define APIC_PAGE		0xfee00000
#define APIC_COMMAND		0x300
#define APIC_NMI_TO_SELF	0x44400

static u64 kernel_tick, kernel_debug, kernel_invalid, apic;
static bool steps_kernel;

static u64 page_tables(void)
{
	u64 cr3;

	asm volatile("mov %%cr3, %0" : "=r" (cr3));
	return cr3;
}

u64 *page_entry(u64 address, int *shift)
{
	u64 value = page_tables(), *entry;

	*shift = 48;
	do {
		*shift -= 9;
		entry = (u64 *)(DIRECT_MAP + (value & PAGE_ADDRESS)) + (address >> *shift & 511);
		value = *entry;
	} while (value & 1 && *shift > 12 && !(value & BIT(7)));
	return entry;
}

/* 0 if nothing is mapped there. */
static u64 physical(u64 address)
{
	int shift;
	u64 entry = *page_entry(address, &shift);

	return entry & 1 ? (entry & PAGE_ADDRESS) + (address & (BIT(shift) - 1)) : 0;
}

/* A byte of the program, or 0. The model cannot take a page fault. */
static u8 peek(u64 address)
{
	u64 at = physical(address);

	return at ? *(u8 *)(DIRECT_MAP + at) : 0;
}

static u64 find_apic(void)
{
	for (u64 page = FIXMAP; page; page += 4096)
		if (physical(page) == APIC_PAGE)
			return page;
	__builtin_trap();
}

void allow_user_rdpmc(void)
{
	divert_gate(VECTOR_INVALID, invalid_entry, &kernel_invalid);
}

/* QEMU checks that RDPMC is allowed, and then takes it for an invalid opcode. */
u64 on_invalid(struct frame *frame)
{
	struct cpu *cpu = this_cpu();
	const struct counter *counter;
	u64 value;
	u32 msr;

	if (!(frame->cs & 3) || peek(frame->ip) != 0x0f || peek(frame->ip + 1) != 0x33)
		return kernel_invalid;
	counter = counter_of_rdpmc(cpu, frame->cx, &msr);
	if (!find_register(cpu, msr))
		return kernel_invalid;

	advance_counters(cpu);
	value = get(cpu, msr);
	if (counter && counter->flaws & BIT(FLAW_RDPMC_WRONG))
		value = (value + BIT(20)) & counter_mask(counter);
	frame->ax = (u32)value;
	frame->dx = value >> 32;
	frame->ip += 2;
	return (u64)interrupt_return;
}

void advance_counters(struct cpu *cpu)
{
	u64 now, elapsed;

	if (!(model.live & MODEL_LIVE_COUNT) && !(model.live & MODEL_LIVE_PMI))
		return;
	now = __builtin_ia32_rdtsc();
	elapsed = cpu->counted_until ? now - cpu->counted_until : 0;
	cpu->counted_until = now;

	for_each_counter(counter, cpu) {
		u64 count = get(cpu, counter->count) + elapsed;

		if (!setup_of(cpu, counter).rings)
			continue;
		if (model.live & MODEL_LIVE_COUNT)
			set(cpu, counter->count, count & counter_mask(counter));
		if (count > counter_mask(counter))
			cpu->wrapped |= BIT_ULL(counter->slot);
	}
}

static bool signal_wrapped_counters(struct cpu *cpu, enum ring ring)
{
	return model.live & MODEL_LIVE_PMI && overflow(cpu, cpu->wrapped, ring);
}

void set_live(u32 what)
{
	if (model.exact)
		return;
	if (what) {
		divert_gate(VECTOR_DEBUG, step_entry, &kernel_debug);
		divert_gate(VECTOR_TIMER, tick_entry, &kernel_tick);
	}
	if (what & MODEL_LIVE_PMI && !apic)
		apic = find_apic();
	steps_kernel |= what & MODEL_LIVE_KERNEL;
	model.live = what;
}

/*
 * A PMI in ring 0, at an address of the model's own. INT does not block NMIs, and one that
 * came before Linux had copied the frame would overwrite it. So live mode sends a real NMI,
 * which QEMU delivers at the next jump.
 *
 * A PMI in ring 3 needs no such care. Its frame is not on the NMI stack, and Linux
 * holds back a second NMI until it has handled the first.
 */
void interrupt_the_model(void)
{
	if (apic)
		asm volatile("movl %1, (%0); jmp 1f; 1:"
			     : : "r" (apic + APIC_COMMAND), "i" (APIC_NMI_TO_SELF) : "memory");
	else
		asm volatile("int %0" : : "i" (VECTOR_NMI) : "memory");
}

/* Only near branches: a step ends at the others. */
static int branch_taken(u64 from, u64 to)
{
	u8 opcode;
	int kind;

	while (is_branch_prefix(peek(from)))
		from++;
	opcode = peek(from);
	kind = branch_kind(opcode, peek(from + 1));
	if (kind == MODEL_COND && to == from + (opcode == 0x0f ? 6 : 2))
		return NO_BRANCH;
	return kind == MODEL_FAR ? NO_BRANCH : kind;
}

/* The kernel must not see the trap flag, nor take the trap where it keeps interrupts off. */
static bool may_step(const struct frame *frame)
{
	u8 opcode;

	if (frame->cs & 3)
		return true;
	opcode = peek(frame->ip);
	return opcode != PUSHF && opcode != CLI && opcode != HLT && opcode != INT3;
}

static void step(struct cpu *cpu, struct frame *frame)
{
	cpu->stepped_from = frame->ip;
	/* Now and then, the trap after such a return comes one instruction late. */
	cpu->stepped_to = !(frame->cs & 3) && peek(frame->ip) == RET ? *(u64 *)frame->sp : 0;
	cpu->stepped_space = page_tables();
	frame->flags |= FLAGS_TRAP;
}

u64 on_tick(struct frame *frame)
{
	struct cpu *cpu = this_cpu();
	bool recording = model.live & MODEL_LIVE_LBR && lbr_is_recording(cpu);
	bool in_kernel = !(frame->cs & 3);

	advance_counters(cpu);
	if (in_kernel && !(recording && model.live & MODEL_LIVE_KERNEL && may_step(frame))) {
		if (signal_wrapped_counters(cpu, RING_KERNEL))
			interrupt_the_model();
	} else if (!(frame->flags & FLAGS_TRAP) && (recording || (model.live && cpu->wrapped))) {
		cpu->steps_left = recording ? STEPS_PER_TICK : 0;
		step(cpu, frame);
	}
	return kernel_tick;
}

/* The task may have moved since the tick, so any single step counts as ours. */
u64 on_step(struct frame *frame)
{
	struct cpu *cpu = this_cpu();
	bool in_kernel = !(frame->cs & 3);
	u64 dr6;

	asm volatile("mov %%dr6, %0" : "=r" (dr6));
	if ((in_kernel && !steps_kernel) || !(dr6 & DR6_SINGLE_STEP))
		return kernel_debug;
	asm volatile("mov %0, %%dr6" : : "r" (dr6 & ~DR6_SINGLE_STEP));

	if (cpu->steps_left && cpu->stepped_space == page_tables()) {
		int kind = branch_taken(cpu->stepped_from, frame->ip);

		if (kind != NO_BRANCH)
			lbr_record(cpu, cpu->stepped_from, cpu->stepped_to ?: frame->ip, kind | MODEL_CYCLES(1));
		cpu->steps_left--;
		if (may_step(frame)) {
			step(cpu, frame);
			return (u64)interrupt_return;
		}
	}

	cpu->steps_left = 0;
	frame->flags &= ~FLAGS_TRAP;
	if (!signal_wrapped_counters(cpu, in_kernel ? RING_KERNEL : RING_USER))
		return (u64)interrupt_return;
	if (!in_kernel)
		return gate_handler(VECTOR_NMI);
	interrupt_the_model();
	return (u64)interrupt_return;
}
