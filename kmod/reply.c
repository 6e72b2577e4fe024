// SPDX-License-Identifier: GPL-2.0
/* Snapshots and branch stacks as netlink attributes. */
#include "kmod/lbr.h"
#include "kmod/netlink.h"
#include "kmod/snapshot.h"
#include "lib/branch.h"

/* An attribute of a nest, which is left out unless it is present. */
struct member {
	u16 type;
	u8 size;
	bool present;
	u64 value;
};

#define U32_IF(present, type, value)	{ type, sizeof(u32), present, value }
#define U64_IF(present, type, value)	{ type, sizeof(u64), present, value }
#define U32(type, value)		U32_IF(true, type, value)
#define U64(type, value)		U64_IF(true, type, value)

static int put_members(struct sk_buff *skb, const struct member *members, size_t count, int pad)
{
	for (const struct member *member = members; member < members + count; member++) {
		int err;

		if (!member->present)
			continue;
		if (member->size == sizeof(u32))
			err = nla_put_u32(skb, member->type, member->value);
		else
			err = nla_put_u64_64bit(skb, member->type, member->value, pad);
		if (err)
			return err;
	}
	return 0;
}

/* The caller cancels the whole message on failure, so no nest is unwound in this file. */
static int put_pmu(struct sk_buff *skb, const struct pmudbg_pmu_info *pmu)
{
	const struct member members[] = {
		U32(PMUDBG_A_PMU_FAMILY, pmu->family),
		U32(PMUDBG_A_PMU_MODEL, pmu->model),
		U32(PMUDBG_A_PMU_STEPPING, pmu->stepping),
		U32(PMUDBG_A_PMU_CORE_ID, pmu->core_id),
		U32(PMUDBG_A_PMU_VERSION, pmu->version),
		U32(PMUDBG_A_PMU_FLAGS, pmu->flags),
		U32(PMUDBG_A_PMU_GENERAL_MASK, pmu->general_mask),
		U32(PMUDBG_A_PMU_GENERAL_WIDTH, pmu->general_width),
		U32(PMUDBG_A_PMU_FIXED_MASK, pmu->fixed_mask),
		U32(PMUDBG_A_PMU_FIXED_WIDTH, pmu->fixed_width),
		U32(PMUDBG_A_PMU_LBR_KIND, pmu->lbr_kind),
		U32(PMUDBG_A_PMU_LBR_DEPTH, pmu->lbr_depth),
		U32(PMUDBG_A_PMU_LBR_FORMAT, pmu->lbr_format),
		U32(PMUDBG_A_PMU_LBR_MAP, pmu->lbr_map),
		U32_IF(pmu->unavailable, PMUDBG_A_PMU_UNAVAILABLE, pmu->unavailable),
	};
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_PMU);

	if (!nest || nla_put_u32(skb, PMUDBG_A_PMU_KIND, pmu->kind) ||
	    nla_put_string(skb, PMUDBG_A_PMU_VENDOR, pmu->vendor) ||
	    put_members(skb, members, ARRAY_SIZE(members), PMUDBG_A_PMU_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_register(struct sk_buff *skb, const struct pmudbg_reg *reg)
{
	const struct member members[] = {
		U32(PMUDBG_A_REGISTER_MSR, reg->msr),
		U64_IF(!reg->faulted, PMUDBG_A_REGISTER_VALUE, reg->value),
	};
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_REGISTER);

	if (!nest || put_members(skb, members, ARRAY_SIZE(members), PMUDBG_A_REGISTER_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* How both replies begin. */
static int put_hardware(struct sk_buff *skb, unsigned int cpu, const struct pmudbg_pmu_info *pmu,
			const struct pmudbg_regs *regs)
{
	if (nla_put_u32(skb, PMUDBG_A_CPU, cpu) || put_pmu(skb, pmu))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < regs->count; i++)
		if (put_register(skb, &regs->reg[i]))
			return -EMSGSIZE;
	return 0;
}

static int put_owner_names(struct sk_buff *skb, const struct pmudbg_owner *owner)
{
	char handler[PMUDBG_SYMBOL_SIZE];

	if (owner->comm[0] && nla_put_string(skb, PMUDBG_A_OWNER_COMM, owner->comm))
		return -EMSGSIZE;
	if (!owner->handler)
		return 0;
	pmudbg_owner_handler(owner, handler);
	return nla_put_string(skb, PMUDBG_A_OWNER_HANDLER, handler);
}

int pmudbg_put_owner(struct sk_buff *skb, int slot, const struct pmudbg_owner *owner)
{
	const struct pmudbg_guest *guest = &owner->guest;
	bool kvm = owner->flags & PMUDBG_OWNER_F_KVM;
	const struct member holder[] = {
		U32_IF(slot >= 0, PMUDBG_A_OWNER_SLOT, slot),
		U32(PMUDBG_A_OWNER_KIND, owner->kind),
		U32(PMUDBG_A_OWNER_FLAGS, owner->flags),
		U32_IF(owner->pid, PMUDBG_A_OWNER_PID, owner->pid),
	};
	const struct member event[] = {
		U64_IF(owner->period, PMUDBG_A_OWNER_PERIOD, owner->period),
		U64(PMUDBG_A_OWNER_ID, owner->id),
		U64(PMUDBG_A_OWNER_SELECTOR, owner->selector),
		U32_IF(owner->extra_msr, PMUDBG_A_OWNER_EXTRA_MSR, owner->extra_msr),
		U64_IF(owner->extra_msr, PMUDBG_A_OWNER_EXTRA_VALUE, owner->extra_value),
		U64_IF(owner->has_count, PMUDBG_A_OWNER_LAST_COUNT, owner->last_count),
		U64_IF(owner->has_count, PMUDBG_A_OWNER_TOTAL, owner->total),
		U64(PMUDBG_A_OWNER_TIME_RUNNING, owner->time_running),
		U32_IF(kvm && guest->pid, PMUDBG_A_OWNER_GUEST_PID, guest->pid),
		U32_IF(kvm && guest->vcpu >= 0, PMUDBG_A_OWNER_GUEST_VCPU, guest->vcpu),
		U32_IF(kvm, PMUDBG_A_OWNER_GUEST_SLOT, guest->slot),
	};
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_OWNER);

	if (!nest || put_members(skb, holder, ARRAY_SIZE(holder), PMUDBG_A_OWNER_PAD) ||
	    put_owner_names(skb, owner) ||
	    put_members(skb, event, ARRAY_SIZE(event), PMUDBG_A_OWNER_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_owners(struct sk_buff *skb, const struct pmudbg_owners *owners)
{
	unsigned int slot;

	if (owners->known && nla_put_flag(skb, PMUDBG_A_OWNERS_KNOWN))
		return -EMSGSIZE;
	for_each_set_bit(slot, &owners->held, PMUDBG_SLOTS)
		if (pmudbg_put_owner(skb, slot, &owners->slot[slot]))
			return -EMSGSIZE;
	if (owners->rotating && nla_put_flag(skb, PMUDBG_A_ROTATING))
		return -EMSGSIZE;
	return 0;
}

int pmudbg_put_snapshot(struct sk_buff *skb, unsigned int cpu, const struct pmudbg_snapshot *snap)
{
	if (put_hardware(skb, cpu, &snap->pmu, &snap->regs))
		return -EMSGSIZE;
	return put_owners(skb, &snap->owners);
}

int pmudbg_reply_cpu(struct sk_buff *skb, unsigned int cpu)
{
	struct pmudbg_snapshot *snap = pmudbg_snapshot_take(cpu);
	int err;

	if (IS_ERR(snap))
		return PTR_ERR(snap);

	err = pmudbg_put_snapshot(skb, cpu, snap);
	kfree(snap);
	return err;
}

static int put_branch(struct sk_buff *skb, const struct pmudbg_lbr *lbr,
		      const struct pmudbg_branch *br)
{
	const struct member members[] = {
		U64_IF(!pmudbg_lbr_hides(lbr, br->from), PMUDBG_A_BRANCH_FROM, br->from),
		U64_IF(!pmudbg_lbr_hides(lbr, br->to), PMUDBG_A_BRANCH_TO, br->to),
		U32(PMUDBG_A_BRANCH_FLAGS, br->flags),
		U32(PMUDBG_A_BRANCH_CYCLES, br->cycles),
		U32(PMUDBG_A_BRANCH_TYPE, br->type),
		U32(PMUDBG_A_BRANCH_HW_TYPE, br->hw_type),
	};
	struct nlattr *nest = nla_nest_start(skb, PMUDBG_A_BRANCH);

	if (!nest || put_members(skb, members, ARRAY_SIZE(members), PMUDBG_A_BRANCH_PAD))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

int pmudbg_put_branches(struct sk_buff *skb, const struct pmudbg_lbr *lbr)
{
	if (nla_put_u32(skb, PMUDBG_A_LBR_STATE, lbr->state))
		return -EMSGSIZE;
	if (lbr->pid && nla_put_u32(skb, PMUDBG_A_LBR_PID, lbr->pid))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < lbr->count; i++)
		if (put_branch(skb, lbr, &lbr->entries[i]))
			return -EMSGSIZE;
	return 0;
}

int pmudbg_reply_lbr(struct sk_buff *skb, unsigned int cpu, u64 filter)
{
	struct pmudbg_lbr *lbr = pmudbg_lbr_take(cpu, filter);
	int err;

	if (IS_ERR(lbr))
		return PTR_ERR(lbr);

	err = put_hardware(skb, cpu, &lbr->pmu, &lbr->regs);
	if (!err)
		err = pmudbg_put_branches(skb, lbr);
	kfree(lbr);
	return err;
}
