/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts known events on chosen counters of one CPU, and judges them.
 *
 * perf_event_open() cannot ask for a counter. But events that run together fill them all,
 * and Linux gives an event its last counter back whenever it can. So a bank has one event
 * seated on each counter, and each then runs alone, where no other counter can hide its fault.
 */
#ifndef PMUDBG_EXPLAIN_VERIFY_BENCH_H
#define PMUDBG_EXPLAIN_VERIFY_BENCH_H

#include "explain/verify/loops.h"
#include "explain/verify/result.h"
#include "lib/model.h"
#include "pmu/settings.h"
#include "source/host/access.h"

#define MAX_SEATS	(PMUDBG_MAX_GENERAL + PMUDBG_MAX_FIXED)
/* The usual lengths of a run of loop_spin(), before they are scaled. */
#define ROUNDS		5000ULL
#define SHORT_ROUNDS	1000ULL
#define MAX_SCALE	16
/* A period that no run reaches, and that every counter can take. */
#define PERIOD_NEVER	BIT_ULL(30)
/* No run counts this much. It comes of upper bits that the counter has lost. */
#define ABSURD_COUNT	BIT_ULL(31)

#define TAKEN		"Other events took the counter. 'pmudbg events' lists them."
#define MISCOUNTS	"The counter miscounts a plain loop, as the check 'count' shows."

/* What a bench writes to its pipe. */
struct check_message {
	int cpu;
	bool end;	/* of the check that @result names, which says no more */
	struct check_result result;
};

/* One CPU, as the process that is bound to it sees it. */
struct bench {
	int cpu;
	int neighbour;			/* another of its type that may be visited, or -1 */
	const struct sysfs_pmu *pmu;
	const struct sysfs_pmu *ibs;	/* or NULL */
	const struct settings *settings;
	struct pmudbg_pmu_info info;
	struct access access;
	bool guest;

	int results;			/* the pipe to the parent */
	enum check_id check;		/* the one that is running */
	u64 failed;			/* the slots on which it has failed */

	int rival;			/* a socket to another process on this CPU */
	u64 interrupt_ns;		/* what one is thought to cost; 0 until that is known */
	u64 interrupt_load;		/* what ours have added to the kernel's running sum */
	u64 unanswered;			/* counters whose overflow no interrupt has cleared */
	size_t sampler;			/* the seats before this one brought no branch samples */
};

struct known_event {
	const char *name;
	const char *terms;	/* as sysfs_pmu_encode() takes them */
	const char *unit;
	double least, most;	/* in a round of loop_spin(); equal if the count is known */
	u32 erratum;		/* that makes it count a little more */
	bool fixed_only;	/* on a general counter, its terms would mean another event */
	const char *ignored;	/* the term that does nothing, if the count is out of bounds */
};

extern const struct known_event known_instructions, known_branches, known_cycles, known_ref_cycles;

struct seat {
	struct bank *bank;
	const struct known_event *event;
	int fd;
	struct perf_event_mmap_page *page;
	int slot;		/* NO_COUNTER if perf hides it, as it does with RDPMC off */
};

/* The caller fills in the first members, and then opens it. */
struct bank {
	struct bench *bench;
	const struct sysfs_pmu *pmu;	/* NULL for the bench's */
	struct perf_event_attr attr;	/* all but the event */
	size_t most;			/* seats, or 0 for all. So few may sit anywhere */
	bool grouped;			/* they run together, and take turns with other events */
	bool cpu_wide;			/* they count every task */
	struct bank *twin;		/* for a trial that needs two events on each counter */

	struct seat seats[MAX_SEATS];
	size_t count;
	struct check_result problem;	/* why it is empty */
};

/* Seats @event, disabled, wherever it still fits. Returns whether the bank has any seat. */
bool bank_add(struct bank *bank, const struct known_event *event);
/* The same, and reports the problem. */
bool bank_open(struct bank *bank, const struct known_event *event);
/* Seats the best event for each counter, and reports those that others hold. */
bool bank_open_all(struct bank *bank);
/* Concludes the result of each running seat that has not the counter of its like. */
void bank_check_seats(const struct bank *bank, const struct bank *like, struct check_result *results);
/* seat_start() may have started the other seats too. */
void bank_stop(struct bank *bank);
void bank_close(struct bank *bank);

#define bank_for_each(item, bank) \
	for (struct seat *item = (bank)->seats; item < (bank)->seats + (bank)->count; item++)

struct reading {
	u64 count, enabled_ns, running_ns;
};

void seat_control(const struct seat *seat, unsigned long request);
void seat_set_period(const struct seat *seat, u64 period);
/* The counter that it is on now, or NO_COUNTER. */
int seat_slot_now(const struct seat *seat);

/* Those that take a @result conclude it if they return false. */

bool seat_read(const struct seat *seat, struct reading *reading, struct check_result *result);
/* It counts from 0, on its own counter. */
bool seat_start(struct seat *seat, struct check_result *result);
bool seat_stop(struct seat *seat, u64 *count, struct check_result *result);

/* It runs @rounds of some loop. */
typedef void work_fn(const struct bench *bench, u64 rounds);
void work_spin(const struct bench *bench, u64 rounds);

bool seat_count(struct seat *seat, work_fn *work, u64 rounds, u64 *count,
		struct check_result *result);
/* Counts loop_spin(), for a check that can say nothing of a counter that is dead or absurd. */
bool seat_is_alive(struct seat *seat, u64 rounds, u64 *count, struct check_result *result);
/* Sets the figures, and returns whether @rounds of loop_spin() can give @count. */
bool seat_expect(const struct seat *seat, u64 rounds, u64 count, struct check_result *result);
/* By how much a healthy counter may miss the known count @expected. */
u64 seat_slack(const struct seat *seat, u64 expected);
/* The raw counter that it last ran on. */
bool seat_rdpmc(const struct seat *seat, u64 *value, struct check_result *result);

/*
 * A trial that fails is repeated, each time with twice the @scale. A flaw shows at any
 * length, while an interrupt, a cold cache or a slow hypervisor soon counts for nothing.
 */
typedef void trial_fn(struct seat *seat, u64 scale, struct check_result *result);
/* One that runs all the seats at once, and has a result for each. */
typedef void joint_trial_fn(struct bank *bank, u64 scale, struct check_result *results);

struct check_result seat_judge(struct seat *seat, trial_fn *trial);
/* These report the results. They pass over counters on which the check has failed. */
void seat_report(struct seat *seat, trial_fn *trial);
void bank_judge(struct bank *bank, trial_fn *trial);
void bank_judge_jointly(struct bank *bank, joint_trial_fn *trial);

/* bank_open_all() with @attr, and bank_judge(). */
void bench_judge_all(struct bench *bench, const struct perf_event_attr *attr, trial_fn *trial);
bool bench_has_failed(const struct bench *bench, int slot);
void bench_report(struct bench *bench, const struct check_result *result);
/* Reports something that is about no counter. */
void bench_note(struct bench *bench, enum check_verdict verdict, const char *reason);
/* Binds this process to @cpu. */
bool bench_move(int cpu);

#endif /* PMUDBG_EXPLAIN_VERIFY_BENCH_H */
