// SPDX-License-Identifier: GPL-2.0
/* Works out who refused an event, by following the kernel's checks in their order. */
#include "system/access.h"

/* The highest level of perf_event_paranoid that allows each kind of event. */
enum {
	PARANOID_CPU_WIDE,
	PARANOID_KERNEL,
	PARANOID_USER,
};

unsigned int event_needs(const struct perf_event_attr *attr, pid_t pid)
{
	unsigned int needs = pid < 0 ? NEED_CPU_WIDE : 0;

	if (!attr->exclude_kernel ||
	    attr->branch_sample_type & (PERF_SAMPLE_BRANCH_KERNEL | PERF_SAMPLE_BRANCH_HV))
		needs |= NEED_KERNEL;
	if (attr->sample_type & PERF_SAMPLE_REGS_INTR)
		needs |= NEED_UNLOCKED;
	return needs;
}

static bool perfmon_capable(const struct access_facts *facts)
{
	return facts->cap_perfmon || facts->cap_sys_admin;
}

static enum gate gate_for(const struct access_facts *facts, unsigned int needs)
{
	return needs & NEED_CPU_WIDE ? facts->cpu_gate : facts->task_gate;
}

static int level_for(const struct access_facts *facts, unsigned int needs)
{
	if (perfmon_capable(facts))
		return PARANOID_USER;
	if (needs & NEED_CPU_WIDE)
		return PARANOID_CPU_WIDE;
	return needs & NEED_KERNEL ? PARANOID_KERNEL : PARANOID_USER;
}

/* A level that cannot be read is the likeliest cause of whatever it could cause. */
static bool paranoid_above(const struct access_facts *facts, int level)
{
	return !facts->paranoid_known || facts->paranoid > level;
}

static bool paranoid_bars_all(const struct access_facts *facts)
{
	return facts->opens_nothing && !facts->cap_sys_admin && paranoid_above(facts, PARANOID_USER);
}

static const char *missing_capability(const struct access_facts *facts, unsigned int needs)
{
	if (needs & NEED_SYS_ADMIN && !facts->cap_sys_admin)
		return "CAP_SYS_ADMIN";
	return needs & NEED_PERFMON && !perfmon_capable(facts) ? "CAP_PERFMON" : NULL;
}

/* perf's own checks give EACCES, and lockdown gives EPERM. */
static enum layer find_layer(const struct access_facts *facts, unsigned int needs, int error)
{
	int level = level_for(facts, needs);

	if (gate_for(facts, needs) != GATE_OPEN)
		return LAYER_SECCOMP;
	if (error == EPERM) {
		bool possible = facts->lockdown == LOCKDOWN_CONFIDENTIALITY ||
				(facts->lockdown == LOCKDOWN_UNKNOWN && !facts->opens_nothing);

		return needs & NEED_UNLOCKED && possible ? LAYER_LOCKDOWN : LAYER_LSM;
	}
	if (error != EACCES)
		return LAYER_NONE;
	/* No level makes up for a capability, while the capability makes up for most levels. */
	if (missing_capability(facts, needs))
		return LAYER_CAPABILITY;
	if (paranoid_bars_all(facts) || (level < PARANOID_USER && paranoid_above(facts, level)))
		return LAYER_PARANOID;
	return LAYER_LSM;
}

/* These say nothing about the event. */
static bool is_shortage(int error)
{
	return error == EMFILE || error == ENFILE || error == ENOMEM || error == ENOSPC ||
	       error == EBUSY || error == EINTR;
}

struct attempt attempt_judge(const struct access_facts *facts, unsigned int needs, int error)
{
	struct attempt attempt = { OUTCOME_ACCEPTED, error, needs, LAYER_NONE };

	if (!error)
		return attempt;
	attempt.layer = find_layer(facts, needs, error);
	if (attempt.layer != LAYER_NONE)
		attempt.outcome = OUTCOME_DENIED;
	else
		attempt.outcome = is_shortage(error) ? OUTCOME_UNKNOWN : OUTCOME_REJECTED;
	return attempt;
}

static const char *namespace_note(const struct access_facts *facts)
{
	return facts->user_namespace ? "; capabilities inside a user namespace do not count" : "";
}

static char *paranoid_cause(const struct access_facts *facts, unsigned int needs)
{
	const char *bars = needs & NEED_CPU_WIDE ? "CPU-wide events without CAP_PERFMON" :
						   "kernel profiling without CAP_PERFMON";

	if (!facts->paranoid_known)
		return xstrdup("probably perf_event_paranoid, which cannot be read here");
	if (paranoid_bars_all(facts))
		bars = "every event without CAP_SYS_ADMIN (CAP_PERFMON is not enough)";
	return xasprintf("perf_event_paranoid is %d, which bars %s%s", facts->paranoid, bars,
			 namespace_note(facts));
}

char *denial_cause(const struct access_facts *facts, const struct attempt *attempt)
{
	switch (attempt->layer) {
	case LAYER_SECCOMP:
		return xasprintf("a seccomp filter %s perf_event_open before the kernel sees it",
				 gate_for(facts, attempt->needs) == GATE_KILLS ?
				 "kills the caller of" : "fails");
	case LAYER_PARANOID:
		return paranoid_cause(facts, attempt->needs);
	case LAYER_CAPABILITY:
		return xasprintf("the event takes %s, whatever perf_event_paranoid is%s",
				 missing_capability(facts, attempt->needs), namespace_note(facts));
	case LAYER_LOCKDOWN:
		return xasprintf("%skernel lockdown in confidentiality mode, which bars kprobes and sampled registers even for root",
				 facts->lockdown == LOCKDOWN_UNKNOWN ? "probably " : "");
	default:
		return xstrdup("probably an LSM (SELinux, AppArmor or BPF), since perf_event_paranoid, capabilities, seccomp and lockdown do not explain it");
	}
}

static char *paranoid_fix(const struct access_facts *facts, unsigned int needs)
{
	static const char *const purposes[] = {
		[PARANOID_CPU_WIDE] = "CPU-wide events",
		[PARANOID_KERNEL] = "kernel profiling",
		[PARANOID_USER] = "per-task profiling",
	};
	bool perfmon_helps = !paranoid_bars_all(facts) && !facts->user_namespace;
	int level = level_for(facts, needs);

	return xasprintf("for %s, as root%s: sysctl kernel.perf_event_paranoid=%d%s",
			 facts->cap_perfmon ? "CAP_PERFMON to count" : purposes[level],
			 facts->user_namespace ? " on the host" : "", level,
			 perfmon_helps ? " (or give the program CAP_PERFMON)" : "");
}

static char *capability_fix(const struct access_facts *facts, unsigned int needs)
{
	const char *capability = missing_capability(facts, needs);
	bool also_level = paranoid_bars_all(facts) && !(needs & NEED_SYS_ADMIN);

	return xasprintf("run with %s%s%s", capability,
			 facts->user_namespace ? " outside the user namespace" : "",
			 also_level ? " after: sysctl kernel.perf_event_paranoid=2" : "");
}

char *denial_fix(const struct access_facts *facts, const struct attempt *attempt)
{
	switch (attempt->layer) {
	case LAYER_SECCOMP:
		return xstrdup("allow perf_event_open in the seccomp profile (Docker: --cap-add PERFMON; systemd: SystemCallFilter=perf_event_open)");
	case LAYER_PARANOID:
		return paranoid_fix(facts, attempt->needs);
	case LAYER_CAPABILITY:
		return capability_fix(facts, attempt->needs);
	case LAYER_LOCKDOWN:
		return xstrdup("boot with lockdown=integrity; a running kernel cannot lower its mode");
	default:
		return xstrdup("find the denial in the audit log (journalctl -g perf_event) and allow it in the policy");
	}
}

const char *layer_name(enum layer layer)
{
	static const char *const names[] = {
		[LAYER_NONE] = "none",
		[LAYER_SECCOMP] = "seccomp",
		[LAYER_PARANOID] = "perf_event_paranoid",
		[LAYER_CAPABILITY] = "capabilities",
		[LAYER_LOCKDOWN] = "lockdown",
		[LAYER_LSM] = "lsm",
	};

	return names[layer];
}

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = {
		[OUTCOME_UNKNOWN] = "unknown",
		[OUTCOME_ACCEPTED] = "accepted",
		[OUTCOME_REJECTED] = "rejected",
		[OUTCOME_DENIED] = "denied",
	};

	return names[outcome];
}

const char *errno_name(int error)
{
	return strerrorname_np(error) ?: "an unnamed errno";
}
