// SPDX-License-Identifier: GPL-2.0
/* Feeds retired instructions to the counters, and branches to the LBR. */
#include "plugin.h"

#define BOTH_RINGS		(RING_USER | RING_KERNEL)

#define SELECT_EDGE		BIT_ULL(18)
#define SELECT_INV		BIT_ULL(23)
#define INTEL_EVENT		0x10000ffffULL	/* with IN_TX, since no transaction ever begins */
#define AMD_EVENT		0xf0000ffffULL
#define AMD_HOST_AND_GUEST	GENMASK_ULL(41, 40)
#define AMD_GUEST_ONLY		BIT_ULL(40)

#define MSR_P4_FIRST_CCCR	0x360
#define MSR_P4_LAST_CCCR	0x371
#define CCCR_ENABLE		BIT(12)
#define CCCR_PMI		BIT(26)
#define CCCR_OVERFLOW		BIT(31)

struct encoding {
	u64 code;
	enum event event;
};

/* Any other event never happens. Reference cycles and micro-ops are as many as instructions. */
static const struct encoding intel_events[] = {
	{ 0x00c0, EVENT_INSTRUCTIONS }, { 0x01c0, EVENT_INSTRUCTIONS },
	{ 0x01c2, EVENT_INSTRUCTIONS }, { 0x02c2, EVENT_INSTRUCTIONS },
	{ 0x013c, EVENT_INSTRUCTIONS },
	{ 0x003c, EVENT_CYCLES }, { 0x01a4, EVENT_CYCLES },
	{ 0x00c4, EVENT_BRANCHES }, { 0x04c4, EVENT_BRANCHES },
	{ 0x01c4, EVENT_CONDITIONAL }, { 0x11c4, EVENT_CONDITIONAL }, { 0x7ec4, EVENT_CONDITIONAL },
	{ 0x20c4, EVENT_TAKEN }, { 0x80c4, EVENT_TAKEN }, { 0xc0c4, EVENT_TAKEN },
	{ 0x81d0, EVENT_LOADS }, { 0x01cd, EVENT_LOADS }, { 0x05d0, EVENT_LOADS },
	{ 0x010b, EVENT_LOADS }, { 0x100b, EVENT_LOADS },
	{ 0x82d0, EVENT_STORES }, { 0x02cd, EVENT_STORES }, { 0x06d0, EVENT_STORES },
	{ 0x020b, EVENT_STORES },
	/* Zhaoxin's. */
	{ 0x0082, EVENT_CYCLES }, { 0x0083, EVENT_INSTRUCTIONS }, { 0x0028, EVENT_BRANCHES },
	{}
};

static const struct encoding amd_events[] = {
	{ 0xc0, EVENT_INSTRUCTIONS }, { 0xc1, EVENT_INSTRUCTIONS },
	{ 0x100000120, EVENT_INSTRUCTIONS },
	{ 0x76, EVENT_CYCLES },
	{ 0xc2, EVENT_BRANCHES }, { 0xd1, EVENT_CONDITIONAL }, { 0xc4, EVENT_TAKEN },
	{ 0x0129, EVENT_LOADS }, { 0x0229, EVENT_STORES },
	{}
};

/* A cycle has one top-down slot, and the last counter has those that retire. */
static const enum event fixed_events[MODEL_FIRST_FIXED] = {
	EVENT_INSTRUCTIONS, EVENT_CYCLES, EVENT_INSTRUCTIONS, EVENT_CYCLES, [6] = EVENT_INSTRUCTIONS,
};

/* A Pentium 4 counter takes its event from one of the selectors that it is wired to. */
static const struct {
	u32 counters, wire, selector, code;
	enum event event;
} p4_events[] = {
	{ 0x13000, 4, 0x3b8, 0x02, EVENT_INSTRUCTIONS },
	{ 0x2c000, 4, 0x3b9, 0x02, EVENT_INSTRUCTIONS },
	{ 0x00003, 6, 0x3a2, 0x13, EVENT_CYCLES },
	{ 0x0000c, 6, 0x3a3, 0x13, EVENT_CYCLES },
	{ 0x00030, 2, 0x3c2, 0x04, EVENT_BRANCHES },
	{ 0x000c0, 2, 0x3c3, 0x04, EVENT_BRANCHES },
};

static bool is_p4(const struct counter *counter)
{
	return counter->select >= MSR_P4_FIRST_CCCR && counter->select <= MSR_P4_LAST_CCCR;
}

static void load_p4(struct cpu *cpu, const struct counter *counter, struct meter *meter)
{
	u64 control = get(cpu, counter->select);

	meter->top &= GENMASK_ULL(39, 0);
	meter->setup = (struct setup){ .interrupts = control & CCCR_PMI };
	for (size_t i = 0; i < ARRAY_SIZE(p4_events); i++) {
		u64 select = get(cpu, p4_events[i].selector);

		if (!(p4_events[i].counters & BIT(counter->slot)) ||
		    p4_events[i].wire != (control >> 13 & 7) || p4_events[i].code != (select >> 25 & 63))
			continue;
		meter->event = p4_events[i].event;
		meter->setup.rings = control & CCCR_ENABLE ? select >> 2 & BOTH_RINGS : 0;
	}
}

static void load_general(struct cpu *cpu, const struct counter *counter, struct meter *meter)
{
	bool amd = counter->select >= 0xc0000000;
	const struct encoding *encoding = amd ? amd_events : intel_events;
	u64 select = get(cpu, counter->select);

	while (encoding->code && encoding->code != (select & (amd ? AMD_EVENT : INTEL_EVENT)))
		encoding++;
	meter->event = encoding->event;
	meter->cmask = select >> 24;
	meter->inv = select & SELECT_INV;
	meter->edge = select & SELECT_EDGE;
	if (amd && (select & AMD_HOST_AND_GUEST) == AMD_GUEST_ONLY)
		meter->setup.rings = 0;
}

static void counter_overflow(struct vcpu *vcpu, struct meter *meter, const struct instruction *cause)
{
	struct cpu *cpu = vcpu->cpu;
	const struct counter *counter = &cpu->counters[meter->id];

	(void)cause;
	if (is_p4(counter))
		set(cpu, counter->select, get(cpu, counter->select) | CCCR_OVERFLOW);
	set(cpu, cpu->global_status, get(cpu, cpu->global_status) | BIT_ULL(counter->slot));
	vcpu->pmi_due |= meter->setup.interrupts && !(meter->flaws & BIT(FLAW_LOST_PMI));
}

static void load_counter(struct vcpu *vcpu, const struct counter *counter)
{
	struct cpu *cpu = vcpu->cpu;
	struct meter meter = {
		.value = &find_storage(cpu, counter->count)->value,
		.top = counter_mask(counter),
		.setup = setup_of(cpu, counter),
		.id = counter - cpu->counters,
		.flaws = counter->flaws,
		.overflow = has_pebs(cpu, counter) ? pebs_overflow : counter_overflow,
	};

	if (counter->slot >= MODEL_FIRST_FIXED)
		meter.event = fixed_events[counter->slot - MODEL_FIRST_FIXED];
	else if (is_p4(counter))
		load_p4(cpu, counter, &meter);
	else
		load_general(cpu, counter, &meter);

	if (!meter.setup.rings && meter.flaws & BIT(FLAW_NEVER_STOPS)) {
		meter.setup = (struct setup){ .rings = BOTH_RINGS };
		meter.overflow = NULL;
	}
	if (!meter.setup.rings || meter.flaws & BIT(FLAW_DEAD))
		return;
	if (meter.flaws & BIT(FLAW_RING_IGNORED))
		meter.setup.rings = BOTH_RINGS;
	vcpu->careful |= meter.cmask || meter.edge ||
			 meter.flaws & (BIT(FLAW_OVERCOUNT) | BIT(FLAW_UNDERCOUNT) | BIT(FLAW_SPIKE));
	vcpu->meters[vcpu->nr_meters++] = meter;
}

/* Returns whether anything counts or records. */
bool load_setup(struct vcpu *vcpu)
{
	struct cpu *cpu = vcpu->cpu;

	vcpu->nr_meters = 0;
	vcpu->careful = false;
	for_each_counter(counter, cpu)
		load_counter(vcpu, counter);
	load_ibs(vcpu);

	vcpu->lbr_call_stack = lbr_is_call_stack(cpu);
	for (int in_kernel = 0; in_kernel < 2; in_kernel++) {
		vcpu->lbr_kinds[in_kernel] = 0;
		for (u32 kind = MODEL_COND; kind <= MODEL_FAR; kind++)
			vcpu->lbr_kinds[in_kernel] |= lbr_keeps(cpu, kind, in_kernel) << kind;
	}
	return vcpu->nr_meters || vcpu->lbr_kinds[false] || vcpu->lbr_kinds[true];
}

/* Counts a whole block, unless it matters which of its instructions does what. */
bool count_at_once(struct vcpu *vcpu, enum ring ring, const u32 totals[EVENTS])
{
	struct meter *meter, *end = vcpu->meters + vcpu->nr_meters;

	if (vcpu->careful)
		return false;
	for (meter = vcpu->meters; meter < end; meter++)
		if (meter->setup.rings & ring && *meter->value + totals[meter->event] > meter->top)
			return false;
	for (meter = vcpu->meters; meter < end; meter++)
		if (meter->setup.rings & ring)
			*meter->value += totals[meter->event];
	return true;
}

/* What the meter adds in a cycle that has @events. */
static u32 increment(struct vcpu *vcpu, struct meter *meter, u32 events)
{
	struct counter *counter = &vcpu->cpu->counters[meter->id];
	bool counts = events & BIT(meter->event), counted = vcpu->asserted & BIT(meter->id);

	if (meter->cmask)
		counts = (counts >= meter->cmask) != meter->inv;
	if (meter->edge) {
		vcpu->asserted ^= (counts != counted) << meter->id;
		counts &= !counted;
	}
	if (counts && meter->flaws & BIT(FLAW_OVERCOUNT))
		return 1 + !(++vcpu->seen[meter->id] % 8);
	if (counts && meter->flaws & BIT(FLAW_UNDERCOUNT))
		return !!(++vcpu->seen[meter->id] % 64);
	if (counts && counter->flaws & BIT(FLAW_SPIKE) && ++meter->unbroken == 90000) {
		counter->flaws &= ~BIT(FLAW_SPIKE);
		return 1 + 10000;
	}
	return counts;
}

void count_instruction(struct vcpu *vcpu, enum ring ring, const struct instruction *insn)
{
	for (struct meter *meter = vcpu->meters; meter < vcpu->meters + vcpu->nr_meters; meter++) {
		u32 added;

		if (!(meter->setup.rings & ring))
			continue;
		added = increment(vcpu, meter, insn->events | BIT(EVENT_CYCLES));
		if (insn->branch != NO_BRANCH)
			added += increment(vcpu, meter, BIT(EVENT_CYCLES));
		while (added--) {
			if ((*meter->value)++ < meter->top)
				continue;
			*meter->value = 0;
			if (meter->overflow)
				meter->overflow(vcpu, meter, insn);
		}
	}
}

void note_branch(struct vcpu *vcpu, u64 from, u64 to, u32 kind)
{
	if (!(vcpu->lbr_kinds[(s64)to < 0] & BIT(kind)))
		return;
	vcpu->branches[vcpu->nr_branches++ % LBR_BACKLOG] = (struct record){ from, to, kind };
	/* There a return may uncover a call of any age. */
	if (vcpu->lbr_call_stack)
		flush_branches(vcpu);
}

void flush_branches(struct vcpu *vcpu)
{
	u64 count = vcpu->nr_branches;

	for (u64 i = count > LBR_BACKLOG ? count - LBR_BACKLOG : 0; i < count; i++) {
		const struct record *branch = &vcpu->branches[i % LBR_BACKLOG];

		lbr_record(vcpu->cpu, branch->from, branch->to, branch->info | MODEL_CYCLES(1));
	}
	vcpu->nr_branches = 0;
}
