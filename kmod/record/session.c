// SPDX-License-Identifier: GPL-2.0
#include <linux/anon_inodes.h>
#include <linux/module.h>
#include <net/genetlink.h>

#include "kmod/record/session.h"
#include "kmod/record/stream.h"

static DEFINE_MUTEX(sessions_lock);
static LIST_HEAD(sessions);
/* Includes those that are starting or ending, since they hold memory too. */
static atomic_t session_count;

void pmudbg_session_stop(struct pmudbg_session *session)
{
	mutex_lock(&session->lock);
	if (!session->stopped) {
		session->stopped = true;
		pmudbg_targets_close(session);
		/* A software event's handler may have been interrupted by the closing. */
		synchronize_rcu_expedited();
		pmudbg_stream_end(session->stream);
	}
	mutex_unlock(&session->lock);
}

static void free_session(struct pmudbg_session *session)
{
	if (session->stream)
		pmudbg_stream_destroy(session->stream);
	free_percpu(session->cpu);
	pmudbg_request_release(&session->request);
	kvfree(session);
}

static void stop_and_free(struct pmudbg_session *session)
{
	pmudbg_session_stop(session);
	pmudbg_hotplug_unwatch(session);
	free_session(session);
}

static ssize_t session_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct pmudbg_session *session = file->private_data;

	return pmudbg_stream_read(session->stream, to, size);
}

static __poll_t session_poll(struct file *file, poll_table *wait)
{
	struct pmudbg_session *session = file->private_data;

	return pmudbg_stream_poll(session->stream, file, wait);
}

static int session_release(struct inode *inode, struct file *file)
{
	struct pmudbg_session *session = file->private_data;

	mutex_lock(&sessions_lock);
	list_del(&session->entry);
	mutex_unlock(&sessions_lock);

	stop_and_free(session);
	atomic_dec(&session_count);
	return 0;
}

static const struct file_operations session_fops = {
	.owner		= THIS_MODULE,
	.read		= session_read,
	.poll		= session_poll,
	.release	= session_release,
};

struct pmudbg_session *pmudbg_session_of(struct file *file)
{
	return file->f_op == &session_fops ? file->private_data : NULL;
}

static int prepare(struct pmudbg_session *session, struct genl_info *info)
{
	int err;

	mutex_init(&session->lock);
	INIT_LIST_HEAD(&session->targets);
	err = pmudbg_request_parse(&session->request, info);
	if (err)
		return err;

	session->cpu = alloc_percpu(struct pmudbg_session_cpu);
	session->stream = pmudbg_stream_create(session->request.buffer_pages);
	return session->cpu && session->stream ? 0 : -ENOMEM;
}

static struct file *create_session(struct genl_info *info)
{
	struct pmudbg_session *session = kvzalloc(sizeof(*session), GFP_KERNEL);
	struct file *file;
	int err;

	if (!session)
		return ERR_PTR(-ENOMEM);
	err = prepare(session, info);
	if (err) {
		free_session(session);
		return ERR_PTR(err);
	}

	mutex_lock(&session->lock);
	err = pmudbg_hotplug_watch(session) ?: pmudbg_targets_open(session, info->extack);
	mutex_unlock(&session->lock);

	file = err ? ERR_PTR(err) :
		     anon_inode_getfile("[pmudbg]", &session_fops, session, O_RDONLY | O_NONBLOCK);
	if (IS_ERR(file)) {
		stop_and_free(session);
		return file;
	}

	mutex_lock(&sessions_lock);
	list_add_tail(&session->entry, &sessions);
	mutex_unlock(&sessions_lock);
	return file;
}

struct file *pmudbg_session_start(struct genl_info *info)
{
	struct file *file;

	if (!atomic_add_unless(&session_count, 1, PMUDBG_MAX_SESSIONS)) {
		GENL_SET_ERR_MSG(info, "the limit of " __stringify(PMUDBG_MAX_SESSIONS)
				 " sessions at once is reached; end one first");
		return ERR_PTR(-EBUSY);
	}
	file = create_session(info);
	if (IS_ERR(file))
		atomic_dec(&session_count);
	if (file == ERR_PTR(-ENOMEM))
		GENL_SET_ERR_MSG(info, "there is not enough memory for the session and its buffers");
	return file;
}

static void add_up(const struct pmudbg_session *session, struct pmudbg_status *status)
{
	unsigned int cpu, clauses = session->request.filter.clause_count;
	struct pmudbg_counts *sum = &status->counts;

	for_each_possible_cpu(cpu) {
		const struct pmudbg_counts *counts = &per_cpu_ptr(session->cpu, cpu)->counts;

		sum->kept += READ_ONCE(counts->kept);
		sum->lost += READ_ONCE(counts->lost);
		sum->throttled += READ_ONCE(counts->throttled);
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

int pmudbg_visit_sessions(int (*visit)(struct pmudbg_session *session, void *arg), void *arg)
{
	struct pmudbg_session *session;
	int err = 0;

	mutex_lock(&sessions_lock);
	list_for_each_entry(session, &sessions, entry) {
		err = visit(session, arg);
		if (err)
			break;
	}
	mutex_unlock(&sessions_lock);
	return err;
}
