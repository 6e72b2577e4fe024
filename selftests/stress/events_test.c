// SPDX-License-Identifier: GPL-2.0
// The list of events is read while events open, close, rotate and migrate, tasks and cgroups
// end, and CPUs come and go. The debug kernel judges the lifetimes, and this test the lists.
// test-machines: alderlake zen4
// test-cpus: 4
// test-cmdline: nmi_watchdog=1
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "schedule/list.h"
#include "testlib.h"

#define SECONDS		20
#define LEAST_ROUNDS	5
#define HELD		48
#define ANCHORS		12
#define CPUS		4
#define CGROUP		"/sys/fs/cgroup/churn"

struct worker {
	const char *name;
	void (*round)(void);
};

/* What the processes share. */
static struct {
	bool stop;
	unsigned long rounds[16];
	unsigned long states[PMUDBG_EVENT_DETACHED + 1], inherited, cgroups;
} volatile *shared;

/* Events that stay open throughout, so that each list must have them. */
static u64 anchors[ANCHORS];

static int open_event(pid_t pid, int cpu, int leader, unsigned long flags)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.config = random() % 2 ? PERF_COUNT_HW_BRANCH_MISSES : PERF_COUNT_HW_INSTRUCTIONS,
		.pinned = leader < 0 && !(random() % 8),
		.inherit = cpu < 0,
	};

	/* Beside the watchdog, perf gives such an event up. */
	attr.exclusive = attr.pinned && random() % 2;
	return syscall(SYS_perf_event_open, &attr, pid, cpu, leader, flags);
}

/*
 * perf lets an event join a leader that hotplug has left out of its context, and then frees that
 * leader under it. So no group is formed while its CPU comes or goes. Closing the result unlocks.
 */
static int lock_cpu(int cpu, int how)
{
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "cpu%d.lock", cpu);
	fd = open(name, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || flock(fd, how))
		err(1, "%s", name);
	return fd;
}

/* Replaces a few of the events held by a new group, so that leaders close before members too. */
static void open_group(pid_t pid, int cpu, unsigned long flags)
{
	static int held[HELD];
	int first = random() % (HELD - 2), size = 1 + random() % 3;
	int lock = cpu >= 0 && size > 1 ? lock_cpu(cpu, LOCK_SH) : -1;

	for (int i = first; i < first + size; i++) {
		if (held[i] > 0)
			close(held[i]);
		held[i] = open_event(pid, cpu, i == first ? -1 : held[first], flags);
	}
	if (lock >= 0)
		close(lock);
	ioctl(held[random() % HELD], random() % 3 ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void wander(void)
{
	try_to_pin(random() % CPUS);
	usleep(random() % 2000);
}

static void churn_cpus(void)
{
	open_group(-1, random() % CPUS, 0);
	usleep(10000);
}

/* The child's children inherit the events, which stay open after all have gone. */
static void churn_tasks(void)
{
	pid_t child = fork();

	if (!child) {
		for (int i = 0; i < 3; i++) {
			wander();
			srandom(random() + !fork());
		}
		wander();
		while (wait(NULL) > 0)
			;
		_exit(0);
	}
	for (int i = 0; i < 3; i++)
		open_group(child, random() % 4 ? -1 : random() % CPUS, 0);
	waitpid(child, NULL, 0);
}

/* An opener that exits with its events open, while its child still has the descriptors. */
static void churn_openers(void)
{
	pid_t opener = fork();

	srandom(random() + 1);
	if (opener) {
		waitpid(opener, NULL, 0);
		return;
	}
	open_group(0, -1, 0);
	open_group(-1, random() % CPUS, 0);
	if (!fork())
		usleep(20000);
	wander();
	_exit(0);
}

/* The events outlive their cgroup. */
static void churn_cgroups(void)
{
	int fd;

	mkdir(CGROUP, 0755);
	fd = open(CGROUP, O_RDONLY);
	if (fd < 0)
		err(1, CGROUP);
	open_group(fd, random() % CPUS, PERF_FLAG_PID_CGROUP);
	close(fd);
	if (shell("echo 0 >" CGROUP "/cgroup.procs").status)
		errx(1, "cannot enter " CGROUP);
	rmdir(CGROUP);
}

static void flip_cpu(void)
{
	int cpu = 2 + random() % (CPUS - 2), lock = lock_cpu(cpu, LOCK_EX);

	if (shell("cd /sys/devices/system/cpu/cpu%d; echo $((1 - $(cat online))) >online", cpu).status)
		errx(1, "hotplug failed");
	close(lock);
	usleep(300000);
}

static void check_list(const struct event_list *list)
{
	for (size_t i = 0; i < ANCHORS; i++)
		if (!event_list_find(list, anchors[i]))
			errx(1, "event %llu is open, and was not listed", anchors[i]);
	if (list->total != list->count)
		errx(1, "%zu events were listed, of %zu", list->count, list->total);

	array_for_each(event, list->events, list->count) {
		if (event > list->events && event[-1].owner.id >= event->owner.id)
			errx(1, "event %llu is listed twice, or out of order", event->owner.id);
		if (event->state > PMUDBG_EVENT_DETACHED)
			errx(1, "event %llu has the state %u", event->owner.id, event->state);
		if ((event->state == PMUDBG_EVENT_ACTIVE) != (event->owner.slot < PMUDBG_SLOTS))
			errx(1, "event %llu has the state %u and the counter %u", event->owner.id,
			     event->state, event->owner.slot);
		shared->states[event->state]++;
		shared->inherited += !!event->parent;
		shared->cgroups += !!event->cgroup;
	}
}

static void read_netlink(void)
{
	static struct event_source source;
	static struct event_list before;
	static struct nl_socket nlsk;
	struct event_list list;

	if (!source.nlsk) {
		source.nlsk = &nlsk;
		if (nlsock_open(&nlsk) || event_source_open(&source))
			errx(1, "%s", nlsk.problem);
	}
	if (event_list_query(&source, &list))
		errx(1, "%s", nlsk.problem);
	check_list(&list);
	event_list_explain(&list, before.count ? &before : NULL);
	event_list_free(&before);
	before = list;
}

/* The file is read long after its events have closed, or not to its end. */
static void read_debugfs(void)
{
	int fd = open("/sys/kernel/debug/pmudbg/events", O_RDONLY);
	char text[4096];

	if (fd < 0 || read(fd, text, sizeof(text)) <= 0)
		err(1, "debugfs");
	usleep(20000);
	while (random() % 16 && read(fd, text, sizeof(text)) > 0)
		;
	close(fd);
}

static void run_tool(void)
{
	struct shell_result result = shell("pmudbg events && pmudbg events --json -p %d -C 0-1",
					   getppid());

	if (result.status)
		errx(1, "status %d: %s", result.status, result.err);
	shell_free(&result);
}

static const struct worker workers[] = {
	{ "CPU-wide events", churn_cpus },
	{ "tasks", churn_tasks },
	{ "openers", churn_openers },
	{ "cgroups", churn_cgroups },
	{ "hotplug", flip_cpu },
	{ "netlink", read_netlink },
	{ "debugfs", read_debugfs },
	{ "the tool", run_tool },
};

static pid_t start_worker(size_t index)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	srandom(index + 1);
	/* A slow kernel gets more time, and not less work. */
	while (!shared->stop || shared->rounds[index] < LEAST_ROUNDS) {
		workers[index].round();
		shared->rounds[index]++;
	}
	_exit(0);
}

/* Half are CPU 0's, and half a sleeping task's. Returns that task. */
static pid_t open_anchors(void)
{
	pid_t sleeper = fork();

	if (!sleeper)
		pause();
	for (size_t i = 0; i < ANCHORS; i++) {
		int fd = open_test_event(&(struct test_event){
			.cpu = i % 2 ? -1 : 0, .pid = sleeper, .config = PERF_COUNT_HW_BRANCH_MISSES,
		});

		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_ID, &anchors[i]))
			err(1, "perf_event_open");
	}
	return sleeper;
}

TEST(the_list_is_read_while_all_changes)
{
	pid_t pids[ARRAY_SIZE(workers)], sleeper;
	int status;

	NEED_MODEL();
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, shared);
	/* Cgroups get perf's controller only once the root's set of controllers has changed. */
	ASSERT_EQ(0, shell("for sign in + -; do echo ${sign}cpuset; done >%s",
			   "/sys/fs/cgroup/cgroup.subtree_control").status);
	sleeper = open_anchors();

	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		pids[i] = start_worker(i);
	sleep(SECONDS * atoi(getenv("SLOWDOWN") ?: "1"));
	shared->stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++) {
		ASSERT_EQ(pids[i], waitpid(pids[i], &status, 0));
		TH_LOG("%s: %lu rounds", workers[i].name, shared->rounds[i]);
		EXPECT_EQ(0, status);
	}
	kill(sleeper, SIGKILL);

	/* The lists did meet each kind of event. */
	for (size_t state = 0; state < ARRAY_SIZE(shared->states); state++) {
		EXPECT_GT(shared->states[state], 0)
			TH_LOG("no event had the state %zu", state);
	}
	EXPECT_GT(shared->inherited, 0);
	EXPECT_GT(shared->cgroups, 0);
}

TEST_HARNESS_MAIN
