// SPDX-License-Identifier: GPL-2.0
/* Snapshots and branch stacks as netlink attributes. */
#include "kmod/lbr.h"
#include "kmod/netlink.h"
#include "kmod/snapshot.h"
#include "lib/branch.h"

/* The caller cancels the whole message on failure, so no nest is unwound here. */
static int end_nest(struct sk_buff *skb, struct nlattr *nest, bool failed)
{
	if (failed)
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_pmu(struct sk_buff *skb, const struct pmudbg_pmu_info *pmu)
{
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_PMU);

	return end_nest(skb, nest, !nest ||
			nla_put_u32(skb, PMUDBG_A_PMU_KIND, pmu->kind) ||
			nla_put_string(skb, PMUDBG_A_PMU_VENDOR, pmu->vendor) ||
			nla_put_u32(skb, PMUDBG_A_PMU_FAMILY, pmu->family) ||
			nla_put_u32(skb, PMUDBG_A_PMU_MODEL, pmu->model) ||
			nla_put_u32(skb, PMUDBG_A_PMU_STEPPING, pmu->stepping) ||
			nla_put_u32(skb, PMUDBG_A_PMU_CORE_ID, pmu->core_id) ||
			nla_put_u32(skb, PMUDBG_A_PMU_VERSION, pmu->version) ||
			nla_put_u32(skb, PMUDBG_A_PMU_FLAGS, pmu->flags) ||
			nla_put_u32(skb, PMUDBG_A_PMU_GENERAL_MASK, pmu->general_mask) ||
			nla_put_u32(skb, PMUDBG_A_PMU_GENERAL_WIDTH, pmu->general_width) ||
			nla_put_u32(skb, PMUDBG_A_PMU_FIXED_MASK, pmu->fixed_mask) ||
			nla_put_u32(skb, PMUDBG_A_PMU_FIXED_WIDTH, pmu->fixed_width) ||
			nla_put_u32(skb, PMUDBG_A_PMU_LBR_KIND, pmu->lbr_kind) ||
			nla_put_u32(skb, PMUDBG_A_PMU_LBR_DEPTH, pmu->lbr_depth) ||
			nla_put_u32(skb, PMUDBG_A_PMU_LBR_FORMAT, pmu->lbr_format) ||
			nla_put_u32(skb, PMUDBG_A_PMU_LBR_MAP, pmu->lbr_map));
}

static int put_register(struct sk_buff *skb, const struct pmudbg_reg *reg)
{
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_REGISTER);

	return end_nest(skb, nest, !nest ||
			nla_put_u32(skb, PMUDBG_A_REGISTER_MSR, reg->msr) ||
			(!reg->faulted && nla_put_u64_64bit(skb, PMUDBG_A_REGISTER_VALUE, reg->value,
							    PMUDBG_A_REGISTER_PAD)));
}

/* How both replies begin. */
static int put_hardware(struct sk_buff *skb, unsigned int cpu, const struct pmudbg_pmu_info *pmu,
			const struct pmudbg_regs *regs)
{
	int err = nla_put_u32(skb, PMUDBG_A_CPU, cpu) ?: put_pmu(skb, pmu);

	for (unsigned int i = 0; i < regs->count && !err; i++)
		err = put_register(skb, &regs->reg[i]);
	return err;
}

static int put_owner(struct sk_buff *skb, unsigned int slot, const struct pmudbg_owner *owner)
{
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_OWNER);
	char handler[PMUDBG_SYMBOL_SIZE];

	if (owner->handler)
		pmudbg_owner_handler(owner, handler);

	return end_nest(skb, nest, !nest ||
			nla_put_u32(skb, PMUDBG_A_OWNER_SLOT, slot) ||
			nla_put_u32(skb, PMUDBG_A_OWNER_KIND, owner->kind) ||
			nla_put_u32(skb, PMUDBG_A_OWNER_FLAGS, owner->flags) ||
			(owner->pid && nla_put_u32(skb, PMUDBG_A_OWNER_PID, owner->pid)) ||
			(owner->comm[0] && nla_put_string(skb, PMUDBG_A_OWNER_COMM, owner->comm)) ||
			(owner->handler && nla_put_string(skb, PMUDBG_A_OWNER_HANDLER, handler)) ||
			(owner->period && nla_put_u64_64bit(skb, PMUDBG_A_OWNER_PERIOD, owner->period,
							    PMUDBG_A_OWNER_PAD)));
}

int pmudbg_reply_cpu(struct sk_buff *skb, unsigned int cpu)
{
	struct pmudbg_snapshot *snap = pmudbg_snapshot_take(cpu);
	unsigned int slot;
	int err;

	if (IS_ERR(snap))
		return PTR_ERR(snap);

	err = put_hardware(skb, cpu, &snap->pmu, &snap->regs);
	if (!err && snap->owners.known)
		err = nla_put_flag(skb, PMUDBG_A_OWNERS_KNOWN);
	for_each_set_bit(slot, &snap->owners.held, PMUDBG_SLOTS)
		err = err ?: put_owner(skb, slot, &snap->owners.slot[slot]);

	kfree(snap);
	return err;
}

static int put_address(struct sk_buff *skb, const struct pmudbg_lbr *lbr, int type, u64 address)
{
	if (pmudbg_lbr_hides(lbr, address))
		return 0;
	return nla_put_u64_64bit(skb, type, address, PMUDBG_A_BRANCH_PAD);
}

static int put_branch(struct sk_buff *skb, const struct pmudbg_lbr *lbr,
		      const struct pmudbg_branch *br)
{
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_BRANCH);

	return end_nest(skb, nest, !nest ||
			put_address(skb, lbr, PMUDBG_A_BRANCH_FROM, br->from) ||
			put_address(skb, lbr, PMUDBG_A_BRANCH_TO, br->to) ||
			nla_put_u32(skb, PMUDBG_A_BRANCH_FLAGS, br->flags) ||
			nla_put_u32(skb, PMUDBG_A_BRANCH_CYCLES, br->cycles) ||
			nla_put_u32(skb, PMUDBG_A_BRANCH_TYPE, br->type) ||
			nla_put_u32(skb, PMUDBG_A_BRANCH_HW_TYPE, br->hw_type));
}

int pmudbg_reply_lbr(struct sk_buff *skb, unsigned int cpu, u64 filter)
{
	struct pmudbg_lbr *lbr = pmudbg_lbr_take(cpu, filter);
	int err;

	if (IS_ERR(lbr))
		return PTR_ERR(lbr);

	err = put_hardware(skb, cpu, &lbr->pmu, &lbr->regs) ?:
	      nla_put_u32(skb, PMUDBG_A_LBR_STATE, lbr->state);
	if (!err && lbr->pid)
		err = nla_put_u32(skb, PMUDBG_A_LBR_PID, lbr->pid);
	for (unsigned int i = 0; i < lbr->count && !err; i++)
		err = put_branch(skb, lbr, &lbr->entries[i]);

	kfree(lbr);
	return err;
}
