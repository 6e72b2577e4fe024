/* SPDX-License-Identifier: GPL-2.0 */
/* Who is writing an MSR, found from the kernel stack. */
#ifndef PMUDBG_TRACE_WRITER_H
#define PMUDBG_TRACE_WRITER_H

#include <linux/pmudbg.h>
#include <asm/unwind.h>

struct pid_namespace;
struct pmudbg_writers;

/* A write with room for its stack. Only @write.size bytes of it count. */
struct pmudbg_full_write {
	struct pmudbg_write write;
	char stack[PMUDBG_MAX_STACK_SIZE];
};

/**
 * pmudbg_writers_create() - prepares to name writers
 * @ns: in which their pids are given. The caller holds it.
 * @wanted: whether a write that one CPU asks of another will be looked up. Any context.
 * @data: for @wanted
 *
 * Return: the new object, or an ERR_PTR().
 */
struct pmudbg_writers *pmudbg_writers_create(struct pid_namespace *ns,
					     bool (*wanted)(void *data, unsigned int cpu, u32 msr),
					     void *data);
/* Nobody may be in pmudbg_find_writer(). */
void pmudbg_writers_destroy(struct pmudbg_writers *writers);

/*
 * Fills in the size, source, task and stack of @full, whose cpu, msr and value say what has
 * just been written, and adds to its flags. Without @perf_stack, the stack of one of perf's
 * own writes is cut short. Interrupts must be off. Safe in an NMI.
 *
 * The caller starts @state, since each frame of ours costs as much to unwind as the writer's.
 */
void pmudbg_find_writer(struct pmudbg_writers *writers, struct pmudbg_full_write *full,
			struct unwind_state *state, bool perf_stack);

#endif /* PMUDBG_TRACE_WRITER_H */
