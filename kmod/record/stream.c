// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/ring_buffer.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/timerqueue.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "kmod/record/stream.h"

/*
 * A CPU's oldest unread sample. It has been consumed from the ring, where it
 * stays valid until the next one of that CPU is.
 */
struct cursor {
	struct timerqueue_node node;
	const struct pmudbg_sample *sample;
};

struct pmudbg_stream {
	struct trace_buffer *ring;
	/* The ring's own waiting is not exported. */
	unsigned int __percpu *unannounced;
	unsigned int watermark;
	struct irq_work wakeup;
	wait_queue_head_t wait;
	bool ready, ended;

	struct mutex read_lock;		/* covers what follows */
	struct timerqueue_head oldest;	/* the cursors that have a sample */
	struct cursor cursors[];
};

void pmudbg_stream_wake(struct pmudbg_stream *stream)
{
	WRITE_ONCE(stream->ready, true);
	wake_up_interruptible(&stream->wait);
}

static void wake_reader(struct irq_work *work)
{
	pmudbg_stream_wake(container_of(work, struct pmudbg_stream, wakeup));
}

static long allocate_smallest_ring(void *arg)
{
	struct pmudbg_stream *stream = arg;

	stream->ring = ring_buffer_alloc(0, 0);
	return stream->ring ? 0 : -ENOMEM;
}

/*
 * ring_buffer_alloc() warns when it fails for any CPU but the first, and it
 * fails as soon as its caller is killed. So a worker makes the smallest ring,
 * and the caller enlarges that, which may fail quietly.
 */
static int allocate_ring(struct pmudbg_stream *stream, unsigned long size)
{
	return work_on_cpu(WORK_CPU_UNBOUND, allocate_smallest_ring, stream) ?:
	       ring_buffer_resize(stream->ring, size, RING_BUFFER_ALL_CPUS);
}

struct pmudbg_stream *pmudbg_stream_create(unsigned int pages)
{
	struct pmudbg_stream *stream;
	unsigned int cpu;

	stream = kvzalloc(struct_size(stream, cursors, nr_cpu_ids), GFP_KERNEL);
	if (!stream)
		return NULL;

	stream->watermark = pages * PAGE_SIZE / 4;
	init_irq_work(&stream->wakeup, wake_reader);
	init_waitqueue_head(&stream->wait);
	mutex_init(&stream->read_lock);
	timerqueue_init_head(&stream->oldest);
	for_each_possible_cpu(cpu)
		timerqueue_init(&stream->cursors[cpu].node);

	stream->unannounced = alloc_percpu(unsigned int);
	if (!stream->unannounced || allocate_ring(stream, pages * PAGE_SIZE)) {
		pmudbg_stream_destroy(stream);
		return NULL;
	}
	return stream;
}

void pmudbg_stream_destroy(struct pmudbg_stream *stream)
{
	irq_work_sync(&stream->wakeup);
	if (stream->ring)
		ring_buffer_free(stream->ring);
	free_percpu(stream->unannounced);
	kvfree(stream);
}

bool pmudbg_stream_write(struct pmudbg_stream *stream, struct pmudbg_sample *sample)
{
	if (ring_buffer_write(stream->ring, sample->size, sample))
		return false;

	if (this_cpu_add_return(*stream->unannounced, sample->size) >= stream->watermark) {
		this_cpu_write(*stream->unannounced, 0);
		irq_work_queue(&stream->wakeup);
	}
	return true;
}

void pmudbg_stream_end(struct pmudbg_stream *stream)
{
	/* A reader that sees the end also sees every sample. */
	smp_store_release(&stream->ended, true);
	pmudbg_stream_wake(stream);
}

static void advance(struct pmudbg_stream *stream, struct cursor *cursor)
{
	struct ring_buffer_event *event;

	event = ring_buffer_consume(stream->ring, cursor - stream->cursors, NULL, NULL);
	cursor->sample = event ? ring_buffer_event_data(event) : NULL;
}

static void enqueue(struct pmudbg_stream *stream, struct cursor *cursor)
{
	if (cursor->sample) {
		cursor->node.expires = cursor->sample->time;
		timerqueue_add(&stream->oldest, &cursor->node);
	}
}

/*
 * Copies the samples of the CPU that has the oldest, for as long as it does.
 * Returns 1 if there may be more to copy, 0 if not, or an error.
 */
static int copy_run(struct pmudbg_stream *stream, u64 horizon, char __user **to, size_t *room)
{
	struct timerqueue_node *next = timerqueue_getnext(&stream->oldest);
	struct cursor *cursor;
	int result = 1;

	if (!next || next->expires > horizon)
		return 0;
	cursor = container_of(next, struct cursor, node);
	timerqueue_del(&stream->oldest, next);
	next = timerqueue_getnext(&stream->oldest);
	if (next)
		horizon = min_t(u64, horizon, next->expires);

	while (cursor->sample && cursor->sample->time <= horizon) {
		size_t size = cursor->sample->size;

		if (size > *room) {
			WRITE_ONCE(stream->ready, true);
			result = 0;
			break;
		}
		if (copy_to_user(*to, cursor->sample, size)) {
			result = -EFAULT;
			break;
		}
		*to += size;
		*room -= size;
		advance(stream, cursor);
	}
	enqueue(stream, cursor);
	return result;
}

ssize_t pmudbg_stream_read(struct pmudbg_stream *stream, char __user *to, size_t size)
{
	/* Pairs with pmudbg_stream_end(). */
	bool ended = smp_load_acquire(&stream->ended);
	/* Later samples wait, since a CPU that is empty now may yet write an earlier one. */
	u64 horizon = ended ? KTIME_MAX : ktime_get_mono_fast_ns();
	size_t room = size;
	unsigned int cpu;
	int result;

	if (size < PMUDBG_MAX_SAMPLE_SIZE)
		return -EINVAL;
	if (mutex_lock_interruptible(&stream->read_lock))
		return -ERESTARTSYS;

	WRITE_ONCE(stream->ready, false);
	for_each_possible_cpu(cpu) {
		if (!stream->cursors[cpu].sample) {
			advance(stream, &stream->cursors[cpu]);
			enqueue(stream, &stream->cursors[cpu]);
		}
	}
	while ((result = copy_run(stream, horizon, &to, &room)) > 0)
		cond_resched();
	mutex_unlock(&stream->read_lock);

	if (room < size)
		return size - room;
	return result ?: ended ? 0 : -EAGAIN;
}

__poll_t pmudbg_stream_poll(struct pmudbg_stream *stream, struct file *file, poll_table *wait)
{
	poll_wait(file, &stream->wait, wait);
	return READ_ONCE(stream->ready) || READ_ONCE(stream->ended) ? EPOLLIN | EPOLLRDNORM : 0;
}
