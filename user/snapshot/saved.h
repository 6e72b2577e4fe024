/* SPDX-License-Identifier: GPL-2.0 */
/* The saved JSON dump. Documentation/dump-format.md is its specification. */
#ifndef PMUDBG_SAVED_H
#define PMUDBG_SAVED_H

#include "core/json.h"
#include "snapshot/snapshot.h"

#define SAVED_FORMAT	"pmudbg-dump"
#define SAVED_VERSION	1

/* Writes a dump a CPU at a time, so that its size does not matter. */
struct saved_writer {
	FILE *out;
	size_t written;
};

void saved_begin(struct saved_writer *writer, FILE *out);
void saved_add_cpu(struct saved_writer *writer, const struct cpu_snapshot *cpu);
/*
 * Closes the dump with what @snap says about the whole; its CPUs are not looked
 * at. @extra is NULL, or an object with more top-level members, which is freed.
 */
void saved_end(struct saved_writer *writer, const struct snapshot *snap, struct json_object *extra);

void saved_write(const struct snapshot *snap, FILE *out);

/* The parts that other commands' JSON shares. @pmu may be NULL. */
void json_add_register(struct json_object *parent, const char *key,
		       const struct pmudbg_pmu_info *pmu, const struct pmudbg_reg *reg);
void json_add_owner(struct json_object *parent, const char *key, const struct owner *owner);

/* Fills @snap from a parsed dump, or reports what is wrong with the file @name. */
int saved_read(struct json_object *root, const char *name, struct snapshot *snap);

#endif /* PMUDBG_SAVED_H */
