// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <linux/capability.h>

#include "system/access.h"

/* The kernel gives the first user namespace a fixed inode number. */
#define FIRST_USER_NAMESPACE	0xeffffffdU

static void read_paranoid(struct access_facts *facts)
{
	char *text = read_first_line("/proc/sys/kernel/perf_event_paranoid");

	facts->paranoid_known = text;
	facts->paranoid = text ? (int)strtol(text, NULL, 10) : 0;
	free(text);
}

static void read_capabilities(struct access_facts *facts)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};
	struct stat ns;

	facts->user_namespace = !stat("/proc/self/ns/user", &ns) && ns.st_ino != FIRST_USER_NAMESPACE;
	if (facts->user_namespace || syscall(SYS_capget, &header, sets))
		return;
	facts->cap_perfmon = sets[CAP_TO_INDEX(CAP_PERFMON)].effective & CAP_TO_MASK(CAP_PERFMON);
	facts->cap_sys_admin = sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

/*
 * The kernel answers unknown flags with EINVAL before it checks any permission,
 * and never answers a missing attr with it. A filter gives both the same answer.
 */
static bool reaches_kernel(pid_t pid, int cpu)
{
	return syscall(SYS_perf_event_open, NULL, pid, cpu, -1, ~0UL) < 0 && errno == EINVAL &&
	       syscall(SYS_perf_event_open, NULL, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC) < 0 &&
	       errno != EINVAL;
}

/* A filter may kill the caller, as systemd's do, so a child goes first. */
static enum gate test_gate(pid_t pid, int cpu)
{
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
	pid_t child = fork();
	int status = 0;

	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		_exit(!reaches_kernel(pid, cpu));
	}
	if (child > 0)
		waitpid(child, &status, 0);
	signal(SIGCHLD, inherited);

	if (WIFSIGNALED(status))
		return GATE_KILLS;
	return WEXITSTATUS(status) ? GATE_FAILS : GATE_OPEN;
}

struct attempt access_try(const struct access_facts *facts, const struct perf_event_attr *attr,
			  pid_t pid, int cpu, unsigned int needs, int *fd)
{
	struct perf_event_attr disabled = *attr;
	int ret;

	needs |= event_needs(attr, pid);
	if (fd)
		*fd = -1;
	if ((pid < 0 ? facts->cpu_gate : facts->task_gate) == GATE_KILLS)
		return (struct attempt){ OUTCOME_DENIED, 0, needs, LAYER_SECCOMP };

	disabled.disabled = 1;
	ret = perf_open(&disabled, pid, cpu);
	if (fd)
		*fd = ret;
	else if (ret >= 0)
		close(ret);
	return attempt_judge(facts, needs, ret < 0 ? -ret : 0);
}

static void gather_facts(struct access_facts *facts, int cpu)
{
	int mode = prctl(PR_GET_SECCOMP);

	/* A filter may fail this call too. EINVAL is from a kernel without seccomp. */
	facts->seccomp = mode > 0 || (mode < 0 && errno != EINVAL);
	read_paranoid(facts);
	read_capabilities(facts);
	facts->lockdown = lockdown_read();
	if (facts->seccomp) {
		facts->task_gate = test_gate(0, -1);
		facts->cpu_gate = test_gate(-1, cpu);
	}
}

void access_gather(struct access *access)
{
	struct access_facts *facts = &access->facts;
	struct perf_event_attr clock = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.exclude_kernel = 1,
	};
	struct perf_event_attr kernel = clock, registers = clock;

	/* CPU 0 may be offline and a container's sysfs may lie, but this CPU is running us. */
	*access = (struct access){ .cpu = max(sched_getcpu(), 0) };
	gather_facts(facts, access->cpu);

	/* The least privileged event is judged as if denied, and then settles the matter. */
	facts->opens_nothing = true;
	access->per_task = access_try(facts, &clock, 0, -1, 0, NULL);
	facts->opens_nothing = access->per_task.outcome == OUTCOME_DENIED;

	access->cpu_wide = access_try(facts, &clock, -1, access->cpu, 0, NULL);

	kernel.exclude_kernel = 0;
	access->kernel = access_try(facts, &kernel, 0, -1, 0, NULL);

	registers.sample_period = 1000000;
	registers.sample_type = PERF_SAMPLE_REGS_INTR;
	registers.sample_regs_intr = 1;
	access->registers = access_try(facts, &registers, 0, -1, 0, NULL);
}
