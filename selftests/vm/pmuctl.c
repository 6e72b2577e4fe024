// SPDX-License-Identifier: GPL-2.0
/* The model's back door, for shell tests. Documentation/testing.md lists the commands. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"
#include "model.h"

static u64 number(const char *text)
{
	char *end;
	u64 value = strtoull(text, &end, 0);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static int cpu_named(const char *text)
{
	return !text || !strcmp(text, "all") ? MODEL_ALL_CPUS : (int)number(text);
}

static void do_read(char **args)
{
	printf("0x%016llx\n", model_read(cpu_named(args[0]), number(args[1])));
}

static void do_write(char **args)
{
	model_write(cpu_named(args[0]), number(args[1]), number(args[2]));
}

static void do_list(char **args)
{
	int cpu = cpu_named(args[0]);

	for (unsigned int i = 0; model_register(cpu, i); i++)
		printf("%#x\n", model_register(cpu, i));
}

static void do_fault(char **args)
{
	model_fault(cpu_named(args[0]), number(args[1]), strcmp(args[2], "off") != 0);
}

static void do_tally(char **args)
{
	int cpu = cpu_named(args[0]);

	printf("reads %llu writes %llu faults %llu\n", model_tally(cpu, MODEL_READS),
	       model_tally(cpu, MODEL_WRITES), model_tally(cpu, MODEL_FAULTS));
}

static void do_offline_writes(char **args)
{
	printf("%llu\n", model_tally(cpu_named(args[0]), MODEL_OFFLINE_WRITES));
}

static void do_push(char **args)
{
	model_branch(cpu_named(args[0]), number(args[1]), number(args[2]),
		     MODEL_FORCE | (args[3] ? number(args[3]) : MODEL_COND));
}

static void do_branches(char **args)
{
	bool interrupt = strcmp(args[0], "-n") != 0 || !args[1];

	model_hold_cpu();
	for (u64 rounds = number(args[!interrupt]); rounds; rounds--) {
		model_run_branches();
		if (interrupt)
			model_overflow();
	}
}

/* HOW is as for push. The PMI follows at once, so that no context switch wipes the record. */
static void do_sample(char **args)
{
	model_hold_cpu();
	model_branch(MODEL_THIS_CPU, number(args[0]), number(args[1]), number(args[2]));
	model_overflow();
}

static void do_skid(char **args)
{
	(void)args;
	model_skid();
}

static void do_spin(char **args)
{
	spin_on_branches(number(args[0]));
}

static void do_live(char **args)
{
	unsigned int what = 0;

	for (; *args; args++) {
		if (!strcmp(*args, "count"))
			what |= MODEL_LIVE_COUNT;
		else if (!strcmp(*args, "pmi"))
			what |= MODEL_LIVE_PMI;
		else if (!strcmp(*args, "lbr"))
			what |= MODEL_LIVE_LBR;
		else if (!strcmp(*args, "kernel"))
			what |= MODEL_LIVE_KERNEL;
		else
			errx(2, "'%s' is not count, pmi, lbr or kernel", *args);
	}
	model_live(what);
}

static int slot_named(const char *name)
{
	if (!name)
		return MODEL_ALL_SLOTS;
	if (!strncasecmp(name, "PMC", 3) && number(name + 3) < MODEL_FIRST_FIXED)
		return (int)number(name + 3);
	if (!strncasecmp(name, "FIXED", 5))
		return MODEL_FIRST_FIXED + (int)number(name + 5);
	errx(2, "'%s' is no counter, such as PMC2 or FIXED0", name);
}

static void do_flaw(char **args)
{
	/* In the order of enum model_flaw. */
	static const char * const flaws[] = {
		"none", "dead", "overcount", "undercount", "spike", "ring-ignored", "never-stops",
		"lost-pmi", "narrow", "rdpmc-wrong", "lbr-stale", "lbr-wrong",
	};
	size_t flaw = 0;

	while (strcmp(args[1], flaws[flaw]) != 0)
		if (++flaw == ARRAY_SIZE(flaws))
			errx(2, "'%s' is no flaw; see Documentation/testing.md", args[1]);
	if (!model_is_exact())
		errx(2, "flaws need a VM that runs with --exact");
	if (!model_flaw(cpu_named(args[0]), flaw, slot_named(args[2])))
		errx(1, "CPU %s has no %s that can be %s", args[0], args[2] ?: "part", args[1]);
}

static void do_save(char **args)
{
	(void)args;
	model_save();
}

static void do_restore(char **args)
{
	(void)args;
	model_restore();
}

/* Returns the command that follows the options. */
static char **parse_event(char **args, struct test_event *event)
{
	int count = 0, option;

	while (args[count])
		count++;
	while ((option = getopt(count + 1, args - 1, "+C:t:e:c:b:pu")) != -1) {
		switch (option) {
		case 'C':
			event->cpu = (int)number(optarg);
			break;
		case 't':
			event->type = number(optarg);
			break;
		case 'e':
			event->config = number(optarg);
			break;
		case 'c':
			event->period = number(optarg);
			break;
		case 'b':
			event->branch_mask = number(optarg);
			break;
		case 'p':
			event->pinned = true;
			break;
		case 'u':
			event->user_only = true;
			break;
		default:
			exit(2);
		}
	}
	return args + optind - 1;
}

static void do_event(char **args)
{
	struct test_event event = { .cpu = -1 };
	char **command = parse_event(args, &event);
	int status;

	/* Linux gives branch stacks only to sampling events. */
	if (event.branch_mask && !event.period)
		event.period = 1000003;
	if (!*command)
		errx(2, "event needs a command to run");
	if (open_test_event(&event) < 0)
		err(2, "perf_event_open");
	if (!fork()) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execvp(*command, command);
		err(127, "%s", *command);
	}
	if (wait(&status) < 0)
		err(2, "%s", *command);
	exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

static const struct {
	const char *name;
	int required;
	void (*run)(char **args);
} commands[] = {
	{ "rd", 2, do_read },
	{ "wr", 3, do_write },
	{ "list", 1, do_list },
	{ "fault", 3, do_fault },
	{ "tally", 0, do_tally },
	{ "offline-writes", 0, do_offline_writes },
	{ "push", 3, do_push },
	{ "branches", 1, do_branches },
	{ "sample", 3, do_sample },
	{ "skid", 0, do_skid },
	{ "spin", 1, do_spin },
	{ "live", 0, do_live },
	{ "flaw", 2, do_flaw },
	{ "save", 0, do_save },
	{ "restore", 0, do_restore },
	{ "event", 1, do_event },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (argc < 2 + commands[i].required || strcmp(argv[1], commands[i].name) != 0)
			continue;
		if (commands[i].run != do_event && commands[i].run != do_spin && !on_model())
			errx(2, "this machine has no modelled PMU");
		commands[i].run(argv + 2);
		return 0;
	}
	errx(2, "unknown command or too few arguments; see Documentation/testing.md");
}
