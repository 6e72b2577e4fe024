// SPDX-License-Identifier: GPL-2.0
/* A sampling session's start, its status and its end. */
#include <linux/slab.h>

#include "kmod/record/record.h"
#include "kmod/record/session.h"

static void add_up(const struct pmudbg_session *session, struct pmudbg_status *status)
{
	unsigned int cpu, clauses = session->request.filter.clause_count;
	struct pmudbg_counts *sum = &status->counts;

	for_each_possible_cpu(cpu) {
		const struct pmudbg_counts *counts = &per_cpu_ptr(session->cpu, cpu)->counts;

		sum->kept += READ_ONCE(counts->kept);
		sum->lost += READ_ONCE(counts->lost);
		sum->throttled += READ_ONCE(counts->throttled);
		sum->branches += READ_ONCE(counts->branches);
		for (unsigned int i = 0; i < clauses; i++)
			sum->dropped[i] += READ_ONCE(counts->dropped[i]);
	}
	for (unsigned int i = 0; i < clauses; i++)
		status->filtered += sum->dropped[i];
	status->seen = sum->kept + status->filtered + sum->lost;
	status->clause_count = clauses;
}

struct pmudbg_status *pmudbg_session_status(struct pmudbg_session *session)
{
	struct pmudbg_status *status = kzalloc(sizeof(*status), GFP_KERNEL);

	if (!status)
		return NULL;
	add_up(session, status);

	mutex_lock(&session->lock);
	pmudbg_targets_check(session);
	status->health = session->health;
	mutex_unlock(&session->lock);
	return status;
}

static int put_cpus(struct sk_buff *skb, int type, const struct cpumask *cpus)
{
	if (cpumask_empty(cpus))
		return 0;
	return nla_put(skb, type, BITS_TO_BYTES(nr_cpu_ids), cpumask_bits(cpus));
}

static int put_health(struct sk_buff *skb, const struct pmudbg_health *health)
{
	if (pmudbg_put_count(skb, PMUDBG_A_STATUS_TIME_ENABLED, health->time_enabled) ||
	    pmudbg_put_count(skb, PMUDBG_A_STATUS_TIME_RUNNING, health->time_running) ||
	    nla_put_u32(skb, PMUDBG_A_STATUS_ERRORS, health->errors) ||
	    nla_put_u32(skb, PMUDBG_A_STATUS_HOTPLUGS, health->hotplugs) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_LEFT, &health->left) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_JOINED, &health->joined) ||
	    put_cpus(skb, PMUDBG_A_STATUS_CPUS_FAILED, &health->failed))
		return -EMSGSIZE;
	return 0;
}

static int put_counts(struct sk_buff *skb, const struct pmudbg_status *status)
{
	const struct pmudbg_counts *counts = &status->counts;

	if (pmudbg_put_counts(skb, counts->kept, status->filtered, counts->lost) ||
	    pmudbg_put_count(skb, PMUDBG_A_STATUS_THROTTLED, counts->throttled) ||
	    pmudbg_put_count(skb, PMUDBG_A_STATUS_BRANCHES, counts->branches))
		return -EMSGSIZE;

	for (unsigned int i = 0; i < status->clause_count; i++)
		if (pmudbg_put_count(skb, PMUDBG_A_STATUS_DROPPED, counts->dropped[i]))
			return -EMSGSIZE;
	return 0;
}

static int session_put_status(struct pmudbg_stream *stream, struct sk_buff *skb)
{
	struct pmudbg_status *status = pmudbg_session_status(pmudbg_session_of(stream));
	int err;

	if (!status)
		return -ENOMEM;
	err = put_counts(skb, status);
	if (!err)
		err = put_health(skb, &status->health);
	kfree(status);
	return err;
}

static void session_stop(struct pmudbg_stream *stream)
{
	struct pmudbg_session *session = pmudbg_session_of(stream);

	mutex_lock(&session->lock);
	session->stopped = true;
	pmudbg_targets_close(session);
	mutex_unlock(&session->lock);
	/* A software event's handler may have been interrupted by the closing. */
	synchronize_rcu_expedited();
}

static void session_free(struct pmudbg_stream *stream)
{
	struct pmudbg_session *session = pmudbg_session_of(stream);

	pmudbg_hotplug_unwatch(session);
	pmudbg_stream_destroy(stream);
	free_percpu(session->cpu);
	pmudbg_request_release(&session->request);
	kvfree(session);
}

static const struct pmudbg_stream_ops session_ops = {
	.stop		= session_stop,
	.put_status	= session_put_status,
	.show		= pmudbg_session_show,
	.free		= session_free,
};

static int open_events(struct pmudbg_session *session, struct netlink_ext_ack *extack)
{
	int err;

	mutex_lock(&session->lock);
	err = pmudbg_hotplug_watch(session);
	if (!err)
		err = pmudbg_targets_open(session, extack);
	mutex_unlock(&session->lock);
	return err;
}

static struct pmudbg_stream *session_start(struct genl_info *info)
{
	struct pmudbg_session *session = kvzalloc(sizeof(*session), GFP_KERNEL);
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);

	mutex_init(&session->lock);
	INIT_LIST_HEAD(&session->targets);
	err = pmudbg_request_parse(&session->request, info);
	if (err)
		goto release;
	session->cpu = alloc_percpu(struct pmudbg_session_cpu);
	if (!session->cpu) {
		err = -ENOMEM;
		goto release;
	}
	err = pmudbg_stream_init(&session->stream, &session_ops, &session->request.cpus,
				 session->request.buffer_pages, info->extack);
	if (err)
		goto free_counts;

	err = open_events(session, info->extack);
	if (err) {
		session_stop(&session->stream);
		session_free(&session->stream);
		return ERR_PTR(err);
	}
	return &session->stream;

free_counts:
	free_percpu(session->cpu);
release:
	pmudbg_request_release(&session->request);
	kvfree(session);
	return ERR_PTR(err);
}

int pmudbg_record_start_doit(struct sk_buff *skb, struct genl_info *info)
{
	return pmudbg_stream_open(info, session_start);
}
