// SPDX-License-Identifier: GPL-2.0
/* Runs a command, and prints the CPU microseconds of it and its children, and their peak KiB. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	int status;

	if (argc < 2)
		return 2;
	if (!fork()) {
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	if (wait3(&status, 0, &usage) < 0 || status)
		return 1;
	printf("%ld %ld\n", (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000 +
	       usage.ru_utime.tv_usec + usage.ru_stime.tv_usec, usage.ru_maxrss);
	return 0;
}
