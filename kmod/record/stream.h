/* SPDX-License-Identifier: GPL-2.0 */
/* Carries samples from any context on any CPU to one reader, in order of time. */
#ifndef PMUDBG_RECORD_STREAM_H
#define PMUDBG_RECORD_STREAM_H

#include <linux/pmudbg.h>
#include <linux/poll.h>

struct pmudbg_stream;

/* @pages is for each CPU. Returns NULL when memory is short. */
struct pmudbg_stream *pmudbg_stream_create(unsigned int pages);
/* No writer may be left. */
void pmudbg_stream_destroy(struct pmudbg_stream *stream);

/* Safe in an NMI. Preemption must be off. False if this CPU's buffer is full. */
bool pmudbg_stream_write(struct pmudbg_stream *stream, struct pmudbg_sample *sample);
/* Makes the stream poll as readable. */
void pmudbg_stream_wake(struct pmudbg_stream *stream);
/* Says that no writer is left, so that the reader comes to an end of file. */
void pmudbg_stream_end(struct pmudbg_stream *stream);

/* Whole samples; -EAGAIN rather than wait. */
ssize_t pmudbg_stream_read(struct pmudbg_stream *stream, char __user *to, size_t size);
__poll_t pmudbg_stream_poll(struct pmudbg_stream *stream, struct file *file, poll_table *wait);

#endif /* PMUDBG_RECORD_STREAM_H */
