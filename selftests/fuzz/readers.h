/* SPDX-License-Identifier: GPL-2.0 */
/* Gives one input to every command that reads logs and saved dumps. */
#ifndef PMUDBG_FUZZ_READERS_H
#define PMUDBG_FUZZ_READERS_H

#include <sys/mman.h>
#include <unistd.h>

#include "commands.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static inline void run_command(const struct command *command, char *first, char *second)
{
	optind = 0;
	command->run(&(struct cli){
		.command = command, .argc = 3, .argv = (char *[]){ first, first, second, NULL }
	});
}

static inline int open_text(char path[32], const void *data, size_t size)
{
	int fd = memfd_create("input", 0);

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, 32, "/proc/self/fd/%d", fd);
	return fd;
}

/* diff compares the part before @split with the whole. */
static inline void run_commands(const u8 *data, size_t size, size_t split)
{
	char whole[32], part[32];
	int fds[] = { open_text(whole, data, size), open_text(part, data, split) };

	run_command(&decode_command, size % 2 ? "--json" : "--all", whole);
	run_command(&doctor_command, size % 3 ? "--json" : "-mzen4", whole);
	run_command(&diff_command, part, whole);
	close(fds[0]);
	close(fds[1]);
}

#endif /* PMUDBG_FUZZ_READERS_H */
