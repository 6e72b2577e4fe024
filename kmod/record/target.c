// SPDX-License-Identifier: GPL-2.0
/* A session's kernel counters, for each CPU or for each thread. */
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "kmod/compat.h"
#include "kmod/netlink.h"
#include "kmod/record/session.h"

#define ANY_CPU	(-1)

/* A CPU has the event of its own core type. A thread moves, and has them all. */
struct target {
	struct list_head entry;
	int cpu;
	bool in_error;
	unsigned int count;
	struct perf_event *events[PMUDBG_MAX_ENCODINGS];
};

static void check_target(struct pmudbg_health *health, struct target *target)
{
	for (unsigned int i = 0; i < target->count && !target->in_error; i++) {
		if (!pmudbg_event_in_error(target->events[i]))
			continue;
		target->in_error = true;
		health->errors++;
		if (target->cpu != ANY_CPU)
			cpumask_set_cpu(target->cpu, &health->failed);
	}
}

void pmudbg_targets_check(struct pmudbg_session *session)
{
	struct target *target;

	list_for_each_entry(target, &session->targets, entry)
		check_target(&session->health, target);
}

/* Releasing is the only way to stop inherited events: disabling misses the children. */
static void close_target(struct pmudbg_health *health, struct target *target)
{
	u64 enabled = 0, running;

	check_target(health, target);
	for (unsigned int i = 0; i < target->count; i++) {
		/* A thread's events are all enabled together, and take turns to run. */
		perf_event_read_value(target->events[i], &enabled, &running);
		health->time_running += running;
		perf_event_release_kernel(target->events[i]);
	}
	health->time_enabled += enabled;
	list_del(&target->entry);
	kfree(target);
}

void pmudbg_targets_close(struct pmudbg_session *session)
{
	struct target *target, *next;

	list_for_each_entry_safe(target, next, &session->targets, entry)
		close_target(&session->health, target);
}

static int add_event(struct pmudbg_session *session, struct target *target,
		     struct perf_event_attr *attr, struct task_struct *task)
{
	struct perf_event *event;

	event = perf_event_create_kernel_counter(attr, target->cpu, task, pmudbg_overflow, session);
	if (IS_ERR(event))
		return PTR_ERR(event);
	target->events[target->count++] = event;

	/* Kprobes and the like have a type of their own choosing, which only now shows. */
	if (pmudbg_event_is_software(event) && attr->type != PERF_TYPE_SOFTWARE)
		return -EPROTOTYPE;
	return 0;
}

/* -ENOENT for a CPU none of whose PMUs has the event. */
static int open_target(struct pmudbg_session *session, int cpu, struct task_struct *task)
{
	struct target *target = kzalloc(sizeof(*target), GFP_KERNEL);
	struct pmudbg_request *request = &session->request;
	int err = -ENOENT;

	if (!target)
		return -ENOMEM;
	target->cpu = cpu;
	list_add_tail(&target->entry, &session->targets);

	for (unsigned int i = 0; i < request->attr_count; i++) {
		err = add_event(session, target, &request->attrs[i], task);
		if (err == -ENOENT)
			continue;
		if (err || !task)
			break;
	}
	if (err == -ENOENT && target->count)
		return 0;
	if (err)
		close_target(&session->health, target);
	return err;
}

static int open_cpus(struct pmudbg_session *session)
{
	int result = -ENXIO;
	unsigned int cpu;

	for_each_cpu_and(cpu, &session->request.cpus, &session->online) {
		int err = open_target(session, cpu, NULL);

		if (!err || (err == -ENOENT && result))
			result = err;
		else if (err != -ENOENT && cpumask_test_cpu(cpu, &session->online))
			return err;
	}
	return result;
}

void pmudbg_targets_update_cpu(struct pmudbg_session *session, unsigned int cpu)
{
	struct pmudbg_health *health = &session->health;
	struct target *target;
	int err;

	if (session->request.pid_count || !cpumask_test_cpu(cpu, &session->request.cpus))
		return;

	list_for_each_entry(target, &session->targets, entry) {
		if (target->cpu == cpu) {
			close_target(health, target);
			cpumask_set_cpu(cpu, &health->left);
			break;
		}
	}
	if (!cpumask_test_cpu(cpu, &session->online))
		return;

	err = open_target(session, cpu, NULL);
	if (!err)
		cpumask_set_cpu(cpu, &health->joined);
	else if (err != -ENOENT && cpumask_test_cpu(cpu, &session->online))
		cpumask_set_cpu(cpu, &health->failed);
}

/*
 * All the threads are listed before the first is attached: one born afterwards
 * may have inherited the event, and would be sampled twice. Returns how many.
 */
static int get_threads(struct task_struct *process, struct task_struct ***threads)
{
	struct task_struct *thread;
	int room, count = 0;

	room = 2 * get_nr_threads(process);
	*threads = kvcalloc(room, sizeof(**threads), GFP_KERNEL);
	if (!*threads)
		return -ENOMEM;

	rcu_read_lock();
	/* Under PROVE_RCU_LIST, for_each_thread() names a lock that is not exported. */
	list_for_each_entry_rcu(thread, &process->signal->thread_head, thread_node)
		if (count < room)
			(*threads)[count++] = get_task_struct(thread);
	rcu_read_unlock();
	return count;
}

/*
 * The system call lets CAP_PERFMON, which every caller has, observe any task
 * that its pid namespace shows. This is the same rule.
 */
static int open_process(struct pmudbg_session *session, pid_t number)
{
	struct pid *pid = find_get_pid(number);
	struct task_struct *process = get_pid_task(pid, PIDTYPE_TGID), **threads;
	bool attached = false;
	int count, err = 0;

	put_pid(pid);
	if (!process)
		return -ESRCH;
	count = get_threads(process, &threads);
	put_task_struct(process);
	if (count < 0)
		return count;

	for (int i = 0; i < count; i++) {
		if (!err || err == -ESRCH)
			err = open_target(session, ANY_CPU, threads[i]);
		attached |= !err;
		put_task_struct(threads[i]);
	}
	kvfree(threads);

	if (err && err != -ESRCH)
		return err;
	return attached ? 0 : -ESRCH;
}

int pmudbg_targets_open(struct pmudbg_session *session, struct netlink_ext_ack *extack)
{
	const struct pmudbg_request *request = &session->request;
	int err = request->pid_count ? 0 : open_cpus(session);

	for (unsigned int i = 0; i < request->pid_count && !err; i++)
		err = open_process(session, request->pids[i]);
	return err ? pmudbg_refuse(extack, NULL, err, pmudbg_explain_errno(request, err)) : 0;
}
