// SPDX-License-Identifier: GPL-2.0
/* Counting and overflow. Whatever its event, a running counter follows the TSC. */
#include "model.h"

#define COUNTER_MASK		GENMASK_ULL(47, 0)
#define FIRST_FIXED_SLOT	32

#define for_each_counter(counter, cpu) \
	for (const struct counter *counter = (cpu)->counters; \
	     counter < (cpu)->counters + (cpu)->nr_counters; counter++)

struct setup {
	u32 rings;		/* none: stopped */
	bool interrupts;
};

static struct setup setup_of(struct cpu *cpu, const struct counter *counter)
{
	u64 select = get(cpu, counter->select);

	if (cpu->global_control && !(get(cpu, cpu->global_control) & BIT_ULL(counter->slot)))
		return (struct setup){};
	if (counter->slot >= FIRST_FIXED_SLOT) {
		select >>= 4 * (counter->slot - FIRST_FIXED_SLOT);
		return (struct setup){
			.rings = (select & 1 ? RING_KERNEL : 0) | (select & 2 ? RING_USER : 0),
			.interrupts = select & 8,
		};
	}
	return (struct setup){
		.rings = select & BIT(22) ? select >> 16 & (RING_USER | RING_KERNEL) : 0,
		.interrupts = select & BIT(20),
	};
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
			set(cpu, counter->count, count & COUNTER_MASK);
		if (count > COUNTER_MASK)
			cpu->wrapped |= BIT_ULL(counter->slot);
	}
}

/* Returns what the register keeps of @value. */
u64 on_counter_write(struct cpu *cpu, u32 msr, u64 value)
{
	for_each_counter(counter, cpu) {
		if (counter->count == msr) {
			cpu->wrapped &= ~BIT_ULL(counter->slot);
			return value & COUNTER_MASK;
		}
	}
	return value;
}

/* Signals an overflow of those among @slots that interrupt and count in one of @rings. */
static bool overflow(struct cpu *cpu, u64 slots, u32 rings)
{
	u64 overflowed = 0;

	for_each_counter(counter, cpu) {
		struct setup setup = setup_of(cpu, counter);

		if (!(slots & BIT_ULL(counter->slot)) || !setup.interrupts || !(setup.rings & rings))
			continue;
		if (get(cpu, counter->count) > COUNTER_MASK / 2)
			set(cpu, counter->count, 0);
		overflowed |= BIT_ULL(counter->slot);
	}
	if (!overflowed)
		return false;

	cpu->wrapped &= ~overflowed;
	set(cpu, cpu->global_status, get(cpu, cpu->global_status) | overflowed);
	lbr_freeze_on_pmi(cpu);
	return true;
}

bool overflow_armed_counters(struct cpu *cpu)
{
	return overflow(cpu, ~0ULL, RING_USER | RING_KERNEL);
}

bool signal_wrapped_counters(struct cpu *cpu, enum ring ring)
{
	return model.live & MODEL_LIVE_PMI && overflow(cpu, cpu->wrapped, ring);
}
