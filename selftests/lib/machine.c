// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine.h"
#include "model.h"

const char *machine_name(void)
{
	return getenv("MACHINE");
}

bool on_machine(const char *name)
{
	return machine_name() && !strcmp(machine_name(), name);
}

bool on_model(void)
{
	return machine_name() && !on_machine("none");
}

bool start_pmu(void)
{
	if (on_model())
		model_live(MODEL_LIVE_COUNT | MODEL_LIVE_PMI | MODEL_LIVE_LBR);
	return !access("/sys/devices/cpu", F_OK) || !access("/sys/devices/cpu_core", F_OK);
}

bool try_to_pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(0, sizeof(set), &set);
}

void pin_to_cpu(int cpu)
{
	if (!try_to_pin(cpu))
		err(1, "moving to CPU %d", cpu);
}

int load_module(void)
{
	int fd = open(getenv("PMUDBG_KO") ?: "pmudbg.ko", O_RDONLY);
	int error = fd < 0 || syscall(SYS_finit_module, fd, "", 0) ? errno : 0;

	close(fd);
	return error;
}

int unload_module(void)
{
	return syscall(SYS_delete_module, "pmudbg", 0) ? errno : 0;
}

int read_whole_file(const char *path)
{
	int fd = open(path, O_RDONLY), error;
	ssize_t size = fd < 0 ? -1 : 1;
	char text[4096];

	while (size > 0)
		size = read(fd, text, sizeof(text));
	error = size < 0 ? errno : 0;
	close(fd);
	return error;
}

bool read_msr(int cpu, u32 msr, u64 *value)
{
	char path[32];
	bool ok;
	int fd;

	snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		err(1, "%s", path);
	ok = pread(fd, value, sizeof(*value), msr) == sizeof(*value);
	close(fd);
	return ok;
}

int open_test_event(const struct test_event *event)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event->type,
		.config = event->config,
		.sample_period = event->period,
		.sample_type = event->branch_mask ? PERF_SAMPLE_BRANCH_STACK : 0,
		.branch_sample_type = event->branch_mask,
		.pinned = event->pinned,
		.exclude_kernel = event->user_only,
		.inherit = event->cpu < 0,
	};

	return (int)syscall(SYS_perf_event_open, &attr, event->cpu < 0 ? event->pid : -1,
			    event->cpu, -1, PERF_FLAG_FD_CLOEXEC);
}
