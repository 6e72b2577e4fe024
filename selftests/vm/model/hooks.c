// SPDX-License-Identifier: GPL-2.0
/* What the kernel calls in place of CPUID, RDMSR, WRMSR and RDPMC. */
#include <cpuid.h>

#include "model.h"

#define MSR_LSTAR		0xc0000082
#define WARNING_LEVEL		"\0014"

#define native(hook, type)	((typeof(&(type)))model.native[hook])

struct model model;

/* In entry.S. */
__attribute__((visibility("hidden"))) int fail_write(u32 msr, u64 first, u32 second, u64 resume);
__attribute__((visibility("hidden"))) void trace_inline_write(u32 msr, u64 value, int failed);

struct cpu *this_cpu(void)
{
	u32 eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	return &model.cpus[ebx >> 24];
}

void hook_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	const struct cpu *cpu = this_cpu();
	u32 words[4];

	__cpuid_count(*eax, *ecx, words[0], words[1], words[2], words[3]);
	for (const struct leaf *leaf = cpu->leaves; leaf < cpu->leaves + cpu->nr_leaves; leaf++) {
		if (leaf->leaf != *eax || (leaf->subleaf != ANY_SUBLEAF && leaf->subleaf != *ecx))
			continue;
		for (int i = 0; i < 4; i++)
			words[i] = leaf->words[i] | (leaf->adds ? words[i] : 0);
	}
	*eax = words[0];
	*ebx = words[1];
	*ecx = words[2];
	*edx = words[3];
}

static bool is_online(const struct cpu *cpu)
{
	return *(u64 *)model.online_mask & BIT_ULL(cpu - model.cpus);
}

enum outcome { DONE, FAULTED, NOT_MODELLED };

static enum outcome access_register(u32 msr, u64 *value, bool writing)
{
	enum outcome outcome = NOT_MODELLED;
	struct cpu *cpu;
	u64 flags;

	asm volatile("pushfq; popq %0; cli" : "=r" (flags) : : "memory");
	cpu = this_cpu();
	if (is_modelled(cpu, msr)) {
		bool ok;

		if (!writing && msr == cpu->ambushed_msr) {
			cpu->ambushed_msr = 0;
			while (cpu->ambush_pmis-- && overflow_armed_counters(cpu))
				interrupt_the_model();
		}
		advance_counters(cpu);
		ok = writing ? kernel_write(cpu, msr, *value) : kernel_read(cpu, msr, value);
		cpu->tally[writing ? MODEL_WRITES : MODEL_READS]++;
		cpu->tally[MODEL_FAULTS] += !ok;
		cpu->tally[MODEL_OFFLINE_WRITES] += writing && !is_online(cpu);
		outcome = ok ? DONE : FAULTED;
	} else if (msr == MSR_LSTAR && writing) {
		/* The kernel sets up system calls after its exception gates. */
		open_call_gate();
		allow_user_rdpmc();
		catch_stale_breakpoints();
	}
	asm volatile("pushq %0; popfq" : : "r" (flags) : "memory", "cc");
	return outcome;
}

/* The emulator faults on no register, so the kernel cannot report this itself. */
static void report_unchecked(const char *instruction, u32 msr, void *caller)
{
	int (*log)(const char *fmt, ...) = (void *)model.printk;
	static u32 reports;

	if (reports++ < 100)
		log(WARNING_LEVEL "model: unchecked %s of 0x%x at %pS\n", instruction, msr, caller);
}

u64 hook_read_msr(u32 msr)
{
	u64 value = 0;
	enum outcome outcome = access_register(msr, &value, false);

	if (outcome == FAULTED)
		report_unchecked("RDMSR", msr, __builtin_return_address(0));
	return outcome == NOT_MODELLED ? native(HOOK_READ_MSR, hook_read_msr)(msr) : value;
}

static u64 written_value(u64 first, u32 second)
{
	return model.whole_values ? first : (u64)second << 32 | (u32)first;
}

/* Inlined, its local variable would keep the callers from ending in a jump. */
static __attribute__((noinline)) enum outcome write_register(u32 msr, u64 first, u32 second)
{
	u64 value = written_value(first, second);

	return access_register(msr, &value, true);
}

/*
 * The emulator ignores writes to the model's registers. Ending in the kernel's own
 * function therefore only fires its tracepoint, on a stack with no frame of ours.
 */
void hook_write_msr(u32 msr, u64 first, u32 second)
{
	enum outcome outcome = write_register(msr, first, second);

	if (outcome == FAULTED)
		report_unchecked("WRMSR", msr, __builtin_return_address(0));
	if (outcome != NOT_MODELLED && model.inline_writes)
		trace_inline_write(msr, written_value(first, second), 0);
	else
		native(HOOK_WRITE_MSR, hook_write_msr)(msr, first, second);
}

u64 hook_read_msr_safe(u32 msr, void *result)
{
	u64 value = 0;
	enum outcome outcome = access_register(msr, &value, false);
	int error = outcome == FAULTED ? -EIO : 0;

	if (outcome == NOT_MODELLED)
		return native(HOOK_READ_MSR_SAFE, hook_read_msr_safe)(msr, result);
	if (model.whole_values) {
		*(u64 *)result = value;
		return error;
	}
	*(int *)result = error;
	return value;
}

int hook_write_msr_safe(u32 msr, u64 first, u32 second)
{
	if (write_register(msr, first, second) == FAULTED)
		return fail_write(msr, first, second, model.after_fault);
	return native(HOOK_WRITE_MSR_SAFE, hook_write_msr_safe)(msr, first, second);
}

u64 hook_read_pmc(u32 index)
{
	u64 value = 0;
	u32 msr;

	counter_of_rdpmc(this_cpu(), index, &msr);
	access_register(msr, &value, false);
	return value;
}
