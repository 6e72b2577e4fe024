// SPDX-License-Identifier: GPL-2.0
/* pmudbg catch: waits for a fault, and prints the PMU as it was at that moment. */
#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "commands.h"
#include "core/nearest.h"
#include "core/outfile.h"
#include "core/signals.h"
#include "core/workload.h"
#include "doctor/verdict.h"
#include "module/session.h"
#include "module/settle.h"
#include "module/trace.h"
#include "snapshot/saved.h"
#include "view/writes.h"

#define ALL_TRIGGERS	(BIT(__PMUDBG_TRIGGER_MAX) - 1)
#define MAX_SECONDS	100000000
/* A signal that comes just before the wait is seen after this. */
#define ROUND_MS	1000

enum { OPT_ON = CLI_LONG, OPT_COUNT, OPT_TIMEOUT };

static const struct cli_option options[] = {
	{ OPT_ON, "on", "LIST", "stuck-pmi, unknown-nmi, foreign-write; the default is all" },
	{ 'C', "cpu", "LIST", "only these CPUs, such as 0,2-5" },
	{ OPT_COUNT, "count", "N", "end after so many incidents" },
	{ OPT_TIMEOUT, "timeout", "SECONDS", "end after so long; 0 takes only those that wait" },
	{ 'o', "output", "FILE", "also save the incidents there, as with --json" },
	{}
};

struct catching {
	u32 triggers;
	struct cpulist cpus;	/* empty for all */
	u64 count;		/* 0 for no limit */
	double seconds;		/* negative for no limit */
	bool json;
	const char *path;

	struct nl_socket nlsk;
	struct workload workload;
	struct outfile saved;
	int session, timer;
	u64 caught;
};

static int add_trigger(struct catching *c, const char *word)
{
	struct nearest nearest = { .typed = word };
	u32 trigger = trigger_by_name(word);

	if (trigger < __PMUDBG_TRIGGER_MAX) {
		c->triggers |= BIT(trigger);
		return 0;
	}
	if (!strcmp(word, "all")) {
		c->triggers = ALL_TRIGGERS;
		return 0;
	}
	for (trigger = 0; trigger < __PMUDBG_TRIGGER_MAX; trigger++)
		nearest_offer(&nearest, trigger_name(trigger));
	return fail("'%s' is no trigger; --on takes stuck-pmi, unknown-nmi, foreign-write or all%s",
		    word, nearest.hint);
}

static int triggers_option(struct catching *c, const char *text)
{
	char *copy = xstrdup(text), *rest = copy;
	int err = 0;

	while (rest && !err) {
		const char *word = strsep(&rest, ",");

		err = add_trigger(c, word + strspn(word, " "));
	}
	free(copy);
	return err;
}

static int take_option(struct catching *c, int key, const char *argument)
{
	char *end;

	switch (key) {
	case OPT_ON:
		return triggers_option(c, argument);
	case 'C':
		return cpulist_option(&c->cpus, argument);
	case OPT_COUNT:
		if (!parse_u64(argument, &c->count) || !c->count)
			return fail("--count takes a number from 1 up, not '%s'", argument);
		return 0;
	case OPT_TIMEOUT:
		c->seconds = strtod(argument, &end);
		if (end == argument || *end || !(c->seconds >= 0 && c->seconds <= MAX_SECONDS))
			return fail("--timeout takes seconds from 0 to %d, not '%s'", MAX_SECONDS,
				    argument);
		return 0;
	case 'o':
		if (!strcmp(argument, "-"))
			return fail("-o needs a file; --json saves the incidents to standard output");
		c->path = argument;
		return 0;
	}
	return -1;
}

static int parse_options(struct catching *c, struct cli *cli)
{
	int key;

	while ((key = cli_next(cli)) != CLI_END)
		if (take_option(c, key, cli->argument))
			return -1;
	if (!c->triggers)
		c->triggers = ALL_TRIGGERS;
	c->json = cli->json;
	if (cli->argc && c->seconds == 0)
		return fail("--timeout 0 does not wait, so it takes no COMMAND");
	return cpulist_require_online(&c->cpus);
}

static bool has_enough(const struct catching *c)
{
	return c->count && c->caught >= c->count;
}

static bool is_wanted(const struct catching *c, const struct incident *incident)
{
	return incident->trigger < __PMUDBG_TRIGGER_MAX && c->triggers & BIT(incident->trigger) &&
	       (!cpulist_count(&c->cpus) || cpulist_has(&c->cpus, incident->cpu));
}

static int print_incident(struct catching *c, const struct snapshot *snap)
{
	if (c->path) {
		saved_write_incident(snap, c->saved.file);
		if (outfile_commit(&c->saved) || outfile_flush(&c->saved))
			return -1;
	}

	if (c->json) {
		saved_write_incident(snap, stdout);
	} else {
		if (c->caught)
			putchar('\n');
		view_with_incidents(snap, 0);
		putchar('\n');
		doctor_verdict(snap);
	}
	c->caught++;
	if (fflush(stdout) || ferror(stdout))
		return fail("cannot write the output: %s", strerror(errno));
	return 0;
}

/*
 * Takes at most a store's worth, so that a storm of faults cannot keep the tool from
 * ending. An incident leaves the module only after it has been written out.
 */
static int take_incidents(struct catching *c, int session, u64 *lost)
{
	struct incident_reply reply = {};

	for (int i = 0; i < PMUDBG_MAX_INCIDENTS && !has_enough(c); i++) {
		bool wanted;
		int err;

		err = incident_get(&c->nlsk, session, reply.id + 1, &reply);
		forget_unsettled_counts(&reply.snap);
		wanted = !err && reply.id && is_wanted(c, reply.snap.cpus->incident);
		if (err)
			notice("%s", c->nlsk.problem);
		else if (wanted)
			err = print_incident(c, &reply.snap);
		snapshot_free(&reply.snap);
		if (err)
			return -1;

		*lost = reply.lost;
		if (!reply.id)
			break;
		if (wanted && incident_delete(&c->nlsk, session, reply.id))
			return fail("%s", c->nlsk.problem);
	}
	return 0;
}

/* Those that the module's parameter has kept. A container cannot have them, and goes on without. */
static int take_kept(struct catching *c)
{
	struct incident_reply reply;
	u64 lost = 0;
	int err;

	err = incident_get(&c->nlsk, PARAMETER_INCIDENTS, -1ULL, &reply);
	snapshot_free(&reply.snap);
	if (err == -EACCES && c->seconds != 0) {
		notice("%s", c->nlsk.problem);
		return 0;
	}
	if (take_incidents(c, PARAMETER_INCIDENTS, &lost))
		return -1;

	if (c->caught)
		notice("the module had kept %llu incident%s from before this catch", c->caught,
		       c->caught == 1 ? "" : "s");
	if (c->caught && lost)
		notice("since it was loaded it had no room for %llu more; the kernel log may have them",
		       lost);
	return 0;
}

/* Returns 1 when there is more to do, 0 at the end, or -1. */
static int wait_for_fault(struct catching *c)
{
	enum { SESSION, WORKLOAD, TIMER, OUTPUT };
	struct pollfd fds[] = {
		[SESSION] = { .fd = c->session, .events = POLLIN },
		[WORKLOAD] = { .fd = workload_fd(&c->workload), .events = POLLIN },
		[TIMER] = { .fd = c->timer, .events = POLLIN },
		[OUTPUT] = { .fd = STDOUT_FILENO },
	};
	char notices[PMUDBG_MAX_SAMPLE_SIZE];

	if (!signals_want_end() && poll(fds, ARRAY_SIZE(fds), ROUND_MS) < 0 && errno != EINTR)
		return fail("cannot wait for a fault: %s", strerror(errno));
	if (fds[OUTPUT].revents)
		return fail("cannot write the output: %s", strerror(EPIPE));
	if (read(c->session, notices, sizeof(notices)) < 0 && errno != EAGAIN && errno != EINTR)
		return fail("cannot wait for a fault: %s", strerror(errno));

	if (fds[WORKLOAD].revents && workload_exited(&c->workload))
		return 0;
	return !signals_want_end() && !fds[TIMER].revents;
}

static int follow(struct catching *c)
{
	struct session_status status;
	u64 lost = 0;
	int more;

	while (!has_enough(c) && (more = wait_for_fault(c))) {
		if (more < 0 || take_incidents(c, c->session, &lost))
			return -1;
	}
	if (has_enough(c))
		return 0;

	if (session_status(&c->nlsk, c->session, PMUDBG_CMD_RECORD_STOP, &status) ||
	    take_incidents(c, c->session, &lost))
		return -1;
	if (status.lost)
		notice("%llu more faults came while %d incidents were waiting, and were not kept",
		       status.lost, PMUDBG_MAX_INCIDENTS);
	return 0;
}

static int start_timer(struct catching *c)
{
	/* A timer of no time would never fire. */
	u64 nanoseconds = (u64)(c->seconds * 1e9) + 1;
	struct itimerspec limit = {
		.it_value = { (time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000) },
	};

	c->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (c->timer < 0 || timerfd_settime(c->timer, 0, &limit, NULL))
		return fail("cannot set the timeout: %s", strerror(errno));
	return 0;
}

/* The triggers are armed before the kept incidents are printed, so that no fault falls between. */
static int run_session(struct catching *c)
{
	int err = -1;

	c->session = catch_start(&c->nlsk, &c->cpus, c->triggers);
	if (c->session < 0)
		return -1;
	if ((c->seconds > 0 && start_timer(c)) || take_kept(c))
		goto close;

	err = 0;
	if (has_enough(c))
		goto close;
	c->workload.stdout_taken = c->json;
	if (!c->workload.child)
		notice("waiting for a fault; press Ctrl-C to end");
	if (workload_start(&c->workload) || follow(c))
		err = -1;
close:
	if (c->timer >= 0)
		close(c->timer);
	close(c->session);
	return err;
}

static int catch_faults(struct catching *c)
{
	int err;

	signals_catch();
	if (nlsock_open(&c->nlsk))
		return fail("%s", c->nlsk.problem);
	if (c->path && outfile_open(&c->saved, c->path))
		return -1;

	err = c->seconds == 0 ? take_kept(c) : run_session(c);
	if (c->path && outfile_close(&c->saved))
		return -1;
	if (!err && !c->caught && !c->json)
		puts("No fault was caught.");
	return err;
}

static int run_catch(struct cli *cli)
{
	struct catching c = { .seconds = -1, .timer = -1 };
	int err;

	setlinebuf(stderr);
	if (parse_options(&c, cli))
		return STATUS_FAILED;

	err = workload_prepare(&c.workload, cli->argc ? cli->argv : NULL, NULL, 0);
	if (!err)
		err = catch_faults(&c);
	nlsock_close(&c.nlsk);
	workload_end(&c.workload);

	if (err)
		return STATUS_FAILED;
	return c.caught ? STATUS_FOUND : STATUS_OK;
}

const struct command catch_command = {
	.name = "catch",
	.summary = "Wait for a fault, and show the PMU at that moment",
	.operands = "[-- COMMAND...]",
	.runs_command = true,
	.options = options,
	.notes = "It first prints the incidents that the module's parameter catch= has kept, and then\n"
		 "waits until Ctrl-C, a limit, or the end of COMMAND. Each line of the JSON is a saved\n"
		 "dump. The exit status is 1 if it caught an incident.\n",
	.run = run_catch,
};
