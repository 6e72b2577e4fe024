// SPDX-License-Identifier: GPL-2.0
#include "classify/fit.h"

/* Fewer misfits than this prove nothing. */
#define EVIDENCE	8

void fit_count(struct program *program, const struct pmudbg_branch *branch)
{
	program->records++;
	program->misfits += branch->type == PMUDBG_BR_NONE || branch->type == PMUDBG_BR_UNKNOWN;
}

static bool mostly_misfits(const struct program *program)
{
	return 2 * program->misfits > program->records;
}

bool fit_is_hopeless(const struct program *program)
{
	return program->misfits >= EVIDENCE && mostly_misfits(program);
}

/* Even the right vmlinux differs from the running kernel at many of its branches. */
static bool is_suspect(const struct program *program)
{
	return mostly_misfits(program) ||
	       (!program->image->is_patched && program->misfits >= EVIDENCE &&
		10 * program->misfits > program->records);
}

void fit_warn(struct program *program)
{
	if (program->warned || !is_suspect(program))
		return;
	program->warned = true;
	notice("warning: %s does not fit the recording: %llu of %llu records match no branch in it",
	       program->image->path, program->misfits, program->records);
	if (fit_is_hopeless(program))
		notice("types that the recording does not prove are given as unknown");
	notice("give the build that was recorded; if other programs ran too, use " PERF_SCRIPT);
}

static const char *why_absent(const struct programs *programs, const struct program *program)
{
	if (!programs->has_mappings && program->image->is_movable)
		return "it is position-independent, so add --show-mmap-events to perf script";
	if (!programs->has_mappings)
		return "it does not fit the recording. Is it the program that was recorded?";
	if (!program->named)
		return "no mmap event has its name or layout. Is it the program that was recorded?";
	return "it was mapped, but not sampled; if other programs ran too, add pid to -F";
}

int fit_conclude(struct programs *programs, u64 records)
{
	int status = STATUS_OK;

	for (size_t i = 0; i < programs->count; i++) {
		const struct program *program = &programs->list[i];
		const char *path = program->image->path;
		bool other_build = program->other_build && !program->named;

		if (other_build)
			notice("warning: %s does not fit the recording: %s", path,
			       "it has another build id there; 'perf buildid-list' shows which");
		else if (records && !program->records)
			notice("warning: no record starts in %s: %s", path,
			       why_absent(programs, program));
		else if (program->stand_in_for && !program->named && !program->warned)
			notice("took %s for the recording's %s, which has the same layout", path,
			       program->stand_in_for);

		if (other_build || (program->warned && program->misfits >= EVIDENCE))
			status = STATUS_FOUND;
	}
	return status;
}
