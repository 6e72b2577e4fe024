// SPDX-License-Identifier: GPL-2.0
#include "snapshot/branch-stack.h"
#include "snapshot/changes.h"
#include "snapshot/events.h"
#include "snapshot/owners.h"

struct comparison {
	struct changes *changes;
	const struct cpu_snapshot *cpu[SIDES];
	bool counts;
	bool partial;		/* a side is from a log, which shows less than there is */
};

static struct change *add_change(const struct comparison *cmp, enum change_kind kind)
{
	struct change *change = array_push(cmp->changes->list, cmp->changes->count);

	change->kind = kind;
	memcpy(change->cpu, cmp->cpu, sizeof(change->cpu));
	return change;
}

static void compare_pmus(const struct comparison *cmp)
{
	const struct pmudbg_pmu_info *a = &cmp->cpu[BEFORE]->pmu, *b = &cmp->cpu[AFTER]->pmu;

	if (cmp->partial ? pmudbg_is_amd(a) != pmudbg_is_amd(b) : strcmp(a->vendor, b->vendor) != 0)
		add_change(cmp, CHANGE_PMU);
	for (const struct pmu_member *member = pmu_members; member->key; member++) {
		/* Of a log's PMU, all but the masks is guessed. */
		if (cmp->partial && member->attr != PMUDBG_A_PMU_GENERAL_MASK &&
		    member->attr != PMUDBG_A_PMU_FIXED_MASK)
			continue;
		if (pmu_member_get(a, member) != pmu_member_get(b, member))
			add_change(cmp, CHANGE_PMU)->member = member;
	}
}

/* A counter's registers have other addresses on other PMUs. */
static const struct pmudbg_reg *counterpart(const struct cpu_snapshot *cpu, u32 msr)
{
	unsigned int index;
	enum pmudbg_reg_role role = pmudbg_msr_role(msr, &index);

	if (role == PMUDBG_ROLE_OTHER || cpu_reg(cpu, msr) ||
	    pmudbg_is_amd(&cpu->pmu) != (msr >= REG_K7_EVTSEL))
		return cpu_reg(cpu, msr);
	return cpu_reg(cpu, pmudbg_counter_msr(&cpu->pmu, role, index));
}

static void compare_register(const struct comparison *cmp, const struct pmudbg_reg *a,
			     const struct pmudbg_reg *b)
{
	u64 bits = a && b && !a->faulted && !b->faulted ? a->value ^ b->value : 0;
	struct change *change;

	if (!cmp->counts)
		bits &= ~register_moving_bits((a ?: b)->msr);
	if (a && b && !bits && a->faulted == b->faulted)
		return;
	if ((!a || !b) && (cmp->partial || register_is_optional((a ?: b)->msr)))
		return;

	change = add_change(cmp, CHANGE_REGISTER);
	change->reg[BEFORE] = a;
	change->reg[AFTER] = b;
	change->bits = bits;
}

static void compare_registers(const struct comparison *cmp)
{
	const struct cpu_snapshot *a = cmp->cpu[BEFORE], *b = cmp->cpu[AFTER];

	for (size_t i = 0; i < a->nr_regs; i++)
		compare_register(cmp, &a->regs[i], counterpart(b, a->regs[i].msr));
	for (size_t i = 0; i < b->nr_regs; i++)
		if (!counterpart(a, b->regs[i].msr))
			compare_register(cmp, NULL, &b->regs[i]);
}

static bool owners_differ(const struct owner *a, const struct owner *b)
{
	return a->kind != PMUDBG_OWNER_UNKNOWN && b->kind != PMUDBG_OWNER_UNKNOWN &&
	       !owner_same(a, b);
}

static bool counters_differ(const struct comparison *cmp, const struct counter *a,
			    const struct counter *b)
{
	if (cmp->partial && (!a->control || !b->control))
		return false;
	if (a->enabled && a->extra && b->extra && a->extra->value != b->extra->value)
		return true;
	return a->state != b->state || (a->enabled && a->config != b->config) ||
	       owners_differ(a->owner, b->owner);
}

static void compare_counters(const struct comparison *cmp)
{
	const struct cpu_snapshot *before = cmp->cpu[BEFORE], *after = cmp->cpu[AFTER];
	struct counter a[MAX_COUNTERS], b[MAX_COUNTERS];
	size_t nr_a = cpu_counters(before, a), nr_b = cpu_counters(after, b);

	for (size_t i = 0; i < nr_a; i++)
		for (size_t j = 0; j < nr_b; j++)
			if (a[i].slot == b[j].slot && counters_differ(cmp, &a[i], &b[j]))
				add_change(cmp, CHANGE_COUNTER)->slot = a[i].slot;

	if ((!cmp->partial && cpu_lbr_state(before) != cpu_lbr_state(after)) ||
	    owners_differ(cpu_owner(before, PMUDBG_SLOT_LBR), cpu_owner(after, PMUDBG_SLOT_LBR)))
		add_change(cmp, CHANGE_COUNTER)->slot = PMUDBG_SLOT_LBR;
}

void changes_find(struct changes *changes, const struct snapshot *before,
		  const struct snapshot *after, bool counts)
{
	struct comparison cmp = {
		.changes = changes,
		.counts = counts,
		.partial = before->source == SOURCE_LOG || after->source == SOURCE_LOG,
	};
	size_t i = 0, j = 0;

	*changes = (struct changes){};
	while (i < before->nr_cpus || j < after->nr_cpus) {
		unsigned int a = i < before->nr_cpus ? before->cpus[i].cpu : PMUDBG_MAX_CPUS;
		unsigned int b = j < after->nr_cpus ? after->cpus[j].cpu : PMUDBG_MAX_CPUS;

		cmp.cpu[BEFORE] = a <= b ? &before->cpus[i++] : NULL;
		cmp.cpu[AFTER] = b <= a ? &after->cpus[j++] : NULL;
		if (a != b) {
			add_change(&cmp, CHANGE_CPU);
			continue;
		}
		compare_pmus(&cmp);
		compare_registers(&cmp);
		compare_counters(&cmp);
	}
}

struct slot_view view_slot(const struct cpu_snapshot *cpu, unsigned int slot)
{
	enum pmudbg_lbr_state lbr = cpu_lbr_state(cpu);
	struct counter counters[MAX_COUNTERS];
	size_t count = cpu_counters(cpu, counters);

	for (const struct counter *c = counters; c < counters + count; c++)
		if (c->slot == slot)
			return (struct slot_view){ counter_state_name(c->state),
				c->enabled ? counter_event(&cpu->pmu, c) : NULL, c->owner };
	return (struct slot_view){ pmudbg_lbr_state_name(lbr),
				   lbr >= PMUDBG_LBR_STATE_RECORDING ? cpu_lbr_filter(cpu) : NULL,
				   cpu_owner(cpu, slot) };
}
