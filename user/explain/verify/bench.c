// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <setjmp.h>
#include <signal.h>

#include "explain/refusal/refusal.h"
#include "explain/verify/bench.h"
#include "profile/perf/ring.h"

#define RDPMC_FIXED	BIT(30)
/* The code between the system calls that start and stop a counter is well short of this. */
#define EXTRA_ROUNDS	300

const struct known_event known_instructions = {
	"instructions", "instructions", "instructions", SPIN_INSTRUCTIONS, SPIN_INSTRUCTIONS,
	.erratum = PMUDBG_ERRATUM_EXTRA_INSTRUCTIONS,
};

const struct known_event known_branches = {
	"branches", "branch-instructions", "branches", 1, 1,
	.erratum = PMUDBG_ERRATUM_EXTRA_BRANCHES,
};

/* Today's cores take 21. The reference clock may be several times as fast or as slow. */
const struct known_event known_cycles = {
	"cycles", "cpu-cycles", "cycles", .least = 7, .most = 400,
};

const struct known_event known_ref_cycles = {
	"ref-cycles", "ref-cycles", "reference cycles", .least = 2, .most = 4000,
};

/*
 * Each is seated where the earlier ones leave room, so the last ones find their fixed counters.
 * Linux names no event for those of a CPU that it does not know, but takes their encodings.
 */
static const struct known_event *const lineup[] = {
	&known_instructions, &known_branches, &known_cycles, &known_ref_cycles,
	&(const struct known_event){ "slots", "slots", "slots", .least = 4, .most = 8000 },
	&(const struct known_event){ "topdown-retiring", "topdown-retiring", "slots", .least = 4,
				     .most = 8000 },
	&(const struct known_event){ "slots", "event=0,umask=4", "slots", .least = 4, .most = 8000,
				     .fixed_only = true },
	&(const struct known_event){ "topdown-retiring", "event=0,umask=7", "slots", .least = 4,
				     .most = 8000, .fixed_only = true },
};

/* Results */

bool bench_has_failed(const struct bench *bench, int slot)
{
	return slot != NO_COUNTER && bench->failed & BIT_ULL(slot);
}

void bench_report(struct bench *bench, const struct check_result *result)
{
	struct check_message message = { .cpu = bench->cpu, .result = *result };

	if (result->verdict == CHECK_FAIL && result->slot != NO_COUNTER)
		bench->failed |= BIT_ULL(result->slot);
	message.result.check = bench->check;
	if (write(bench->results, &message, sizeof(message)) != sizeof(message))
		_exit(STATUS_FAILED);
}

void bench_note(struct bench *bench, enum check_verdict verdict, const char *reason)
{
	struct check_result result = result_on(NO_COUNTER, NULL);

	result_conclude(&result, verdict, "%s", reason);
	bench_report(bench, &result);
}

bool bench_move(int cpu)
{
	struct cpulist one = {};

	cpulist_add(&one, cpu);
	return !sched_setaffinity(0, sizeof(one.bits), (cpu_set_t *)one.bits);
}

/* One event. A sanitizer would put much code of its own around ioctl() and read(). */

void seat_control(const struct seat *seat, unsigned long request)
{
	syscall(SYS_ioctl, seat->fd, request, 0);
}

void seat_set_period(const struct seat *seat, u64 period)
{
	syscall(SYS_ioctl, seat->fd, PERF_EVENT_IOC_PERIOD, &period);
}

/* A pinned event that has found no counter reads as the end of a file. */
bool seat_read(const struct seat *seat, struct reading *reading, struct check_result *result)
{
	return syscall(SYS_read, seat->fd, reading, sizeof(*reading)) == sizeof(*reading) ||
	       result_conclude(result, CHECK_INCONCLUSIVE, TAKEN);
}

int seat_slot_now(const struct seat *seat)
{
	u32 index = __atomic_load_n(&seat->page->index, __ATOMIC_ACQUIRE);

	if (!index--)
		return NO_COUNTER;
	return (u8)index + (index & RDPMC_FIXED ? PMUDBG_SLOT_FIXED : 0);
}

static bool is_seated(struct seat *seat)
{
	if (seat->bank->most)
		seat->slot = seat_slot_now(seat);
	return seat->slot == seat_slot_now(seat);
}

bool seat_start(struct seat *seat, struct check_result *result)
{
	seat_control(seat, PERF_EVENT_IOC_RESET);
	seat_control(seat, PERF_EVENT_IOC_ENABLE);
	if (is_seated(seat))
		return true;

	/* Others' events wait for counters, and Linux has dealt anew. Leave them no room. */
	bank_for_each(other, seat->bank)
		seat_control(other, PERF_EVENT_IOC_ENABLE);
	seat_control(seat, PERF_EVENT_IOC_RESET);
	if (is_seated(seat))
		return true;
	seat_control(seat, PERF_EVENT_IOC_DISABLE);
	return result_conclude(result, CHECK_INCONCLUSIVE, TAKEN);
}

bool seat_stop(struct seat *seat, u64 *count, struct check_result *result)
{
	/* A throttled event shows no counter, and has not moved. */
	bool stayed = seat_slot_now(seat) == NO_COUNTER || is_seated(seat);
	struct reading reading;

	seat_control(seat, PERF_EVENT_IOC_DISABLE);
	if (!seat_read(seat, &reading, result))
		return false;
	*count = reading.count;
	return stayed || result_conclude(result, CHECK_INCONCLUSIVE, TAKEN);
}

void work_spin(const struct bench *bench, u64 rounds)
{
	(void)bench;
	loop_spin(rounds);
}

bool seat_count(struct seat *seat, work_fn *work, u64 rounds, u64 *count,
		struct check_result *result)
{
	if (!seat_start(seat, result))
		return false;
	work(seat->bank->bench, rounds);
	return seat_stop(seat, count, result);
}

bool seat_is_alive(struct seat *seat, u64 rounds, u64 *count, struct check_result *result)
{
	if (!seat_count(seat, work_spin, rounds, count, result))
		return false;
	return (*count >= rounds / 2 && *count < ABSURD_COUNT) ||
	       result_conclude(result, CHECK_INCONCLUSIVE, MISCOUNTS);
}

/* To an AMD CPU, each entry into a guest is an instruction and a branch of the guest's. */
u64 seat_slack(const struct seat *seat, u64 expected)
{
	const struct bench *bench = seat->bank->bench;

	if (pmudbg_has_erratum(&bench->info, seat->event->erratum) ||
	    (bench->guest && pmudbg_is_amd(&bench->info)))
		return expected / 128;
	return expected / 1024;
}

bool seat_expect(const struct seat *seat, u64 rounds, u64 count, struct check_result *result)
{
	const struct known_event *event = seat->event;
	u64 least = (u64)(event->least * (double)rounds), most = (u64)(event->most * (double)rounds);
	u64 extra = (u64)(event->most * EXTRA_ROUNDS);

	if (least == most)
		result_figures(result, ABOUT, least, count, event->unit);
	else if (count > most || !least)
		result_figures(result, AT_MOST, most, count, event->unit);
	else
		result_figures(result, AT_LEAST, least, count, event->unit);
	/* A longer run excuses only an excess that it would tolerate itself. */
	result->gross = count < least ||
			(least == most && count > most + seat_slack(seat, MAX_SCALE * most) + extra);
	return !result->gross && count <= most + seat_slack(seat, most) + extra;
}

static sigjmp_buf rdpmc_faulted;

static void on_fault(int number)
{
	siglongjmp(rdpmc_faulted, number);
}

bool seat_rdpmc(const struct seat *seat, u64 *value, struct check_result *result)
{
	u32 index = seat->slot % PMUDBG_SLOT_FIXED, low, high;
	volatile bool worked = false;

	if (seat->slot == NO_COUNTER)
		return result_conclude(result, CHECK_BARRED,
				       "RDPMC is turned off, so counters cannot be named or read directly. As root, write 1 to %s/%s/rdpmc.",
				       SYSFS_PMU_DIR, seat->bank->bench->pmu->name);
	signal(SIGSEGV, on_fault);
	signal(SIGILL, on_fault);
	if (!sigsetjmp(rdpmc_faulted, true)) {
		asm volatile("rdpmc" : "=a" (low), "=d" (high)
			     : "c" (seat->slot < PMUDBG_SLOT_FIXED ? index : index | RDPMC_FIXED)
			     : "memory");
		*value = (u64)high << 32 | low;
		worked = true;
	}
	signal(SIGSEGV, SIG_DFL);
	signal(SIGILL, SIG_DFL);
	return worked ||
	       result_conclude(result, CHECK_FAIL,
			       "RDPMC faults, although perf says that this process may use it. Suspect a hypervisor that allows it in ring 0 alone.");
}

/* Banks */

static bool explain_refusal(struct bank *bank, const struct perf_event_attr *attr,
			    const struct attempt *attempt)
{
	const struct access_facts *facts = &bank->bench->access.facts;
	struct event_refusal refusal = {};
	char *text;

	/* It is only that the bank is full. */
	if (bank->count)
		return false;
	if (attempt->outcome == OUTCOME_DENIED) {
		refusal.cause = denial_cause(facts, attempt);
		refusal.fix = denial_fix(facts, attempt);
		result_conclude(&bank->problem, CHECK_BARRED,
				"This process may not open the event: %s. Fix: %s", refusal.cause, refusal.fix);
	} else {
		refusal = refusal_of_attrs(attr, 1, bank->cpu_wide ? -1 : 0, bank->bench->cpu,
					   attempt->error);
		text = refusal_format(&refusal);
		result_conclude(&bank->problem,
				attempt->outcome == OUTCOME_REJECTED ? CHECK_SKIP : CHECK_INCONCLUSIVE,
				"The event does not open: %s", text);
		free(text);
	}
	refusal_free(&refusal);
	return false;
}

/* A pinned event is never multiplexed: it has its counter all the time, or says that it has none. */
static bool open_event(struct bank *bank, struct seat *seat)
{
	const struct access_facts *facts = &bank->bench->access.facts;
	int pid = bank->cpu_wide ? -1 : 0, cpu = bank->cpu_wide ? bank->bench->cpu : -1;
	struct perf_event_attr attr = bank->attr;
	struct attempt attempt;

	if (!sysfs_pmu_encodes(bank->pmu ?: bank->bench->pmu, seat->event->terms, &attr))
		return result_conclude(&bank->problem, CHECK_SKIP, "The PMU does not offer %s.",
				       seat->event->name);
	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.pinned = !bank->grouped;
	if (bank->grouped && bank->count) {
		seat->fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, bank->seats->fd, 0);
		return seat->fd >= 0;
	}

	attempt = access_try(facts, &attr, pid, cpu, 0, &seat->fd);
	/* While a guest has a mediated vPMU, no event may count in guests. */
	if (attempt.error == EOPNOTSUPP && !attr.exclude_guest) {
		attr.exclude_guest = 1;
		if (access_try(facts, &attr, pid, cpu, 0, &seat->fd).outcome == OUTCOME_ACCEPTED)
			bank->attr.exclude_guest = 1;
		attr.exclude_guest = 0;
	}
	return seat->fd >= 0 || explain_refusal(bank, &attr, &attempt);
}

static void close_seat(struct seat *seat)
{
	if (seat->page)
		perf_ring_unmap(seat->page);
	close(seat->fd);
}

/* Leaves the new seat running, unless it is in a group. */
static bool add_seat(struct bank *bank, const struct known_event *event)
{
	struct seat *seat = &bank->seats[bank->count];
	struct reading reading;

	*seat = (struct seat){ .bank = bank, .event = event, .slot = NO_COUNTER };
	bank->problem = result_on(NO_COUNTER, event->name);
	if (!open_event(bank, seat))
		return false;

	seat->page = perf_ring_map(seat->fd, !!bank->attr.sample_type);
	if (seat->page && !bank->grouped)
		seat_control(seat, PERF_EVENT_IOC_ENABLE);
	if (seat->page && seat_read(seat, &reading, &bank->problem)) {
		bank->count++;
		return true;
	}
	result_conclude(&bank->problem, CHECK_INCONCLUSIVE, "%s", seat->page ?
			"No counter is free: other events are pinned to them. 'pmudbg events' lists those." :
			"The event's page cannot be mapped. Raise kernel.perf_event_mlock_kb.");
	close_seat(seat);
	return false;
}

static bool fill(struct bank *bank, const struct known_event *const *events, size_t count)
{
	struct check_result first = {};

	for (size_t i = 0; i < count; i++) {
		/* The first event has left no general counter free, if it opened at all. */
		if (events[i]->fixed_only && (!bank->count || bank->seats->event != events[0]))
			continue;
		while (bank->count < (bank->most ?: MAX_SEATS) && add_seat(bank, events[i]))
			;
		if (!i || bank->problem.verdict > first.verdict)
			first = bank->problem;
	}
	bank->problem = first;

	bank_for_each(seat, bank)
		seat->slot = seat_slot_now(seat);
	if (!bank->grouped)
		bank_stop(bank);
	return bank->count;
}

bool bank_add(struct bank *bank, const struct known_event *event)
{
	return fill(bank, &event, 1);
}

bool bank_open(struct bank *bank, const struct known_event *event)
{
	if (!bank_add(bank, event))
		bench_report(bank->bench, &bank->problem);
	return bank->count;
}

/*
 * Pinned events that were there first have the lowest counters that suit them, so they show
 * as gaps. Whoever has one fixed counter has the first two, and may lack the fourth.
 */
static u64 held_slots(struct bank *bank)
{
	u64 ours = 0, all = 0;

	bank_for_each(seat, bank) {
		if (seat->slot == NO_COUNTER)
			continue;
		ours |= BIT_ULL(seat->slot);
		all |= seat->slot < PMUDBG_SLOT_FIXED ? GENMASK_ULL(seat->slot, 0) :
							3ULL << PMUDBG_SLOT_FIXED;
	}
	/* With every general counter held, it is not known how many there are. */
	return (ours ? all | 1 : 0) & ~ours;
}

bool bank_open_all(struct bank *bank)
{
	struct bench *bench = bank->bench;

	if (!fill(bank, lineup, ARRAY_SIZE(lineup)))
		bench_report(bench, &bank->problem);
	for (u64 held = held_slots(bank); held; held &= held - 1) {
		struct check_result result = result_on(__builtin_ctzll(held), NULL);

		result_conclude(&result, CHECK_INCONCLUSIVE, "Another event is pinned to the counter%s",
				setting_number(bench->settings, SETTING_NMI_WATCHDOG, 0) ?
				", such as the NMI watchdog's. To free that one, run: sysctl kernel.nmi_watchdog=0" :
				". 'pmudbg dump' says whose it is.");
		bench_report(bench, &result);
	}
	return bank->count;
}

void bank_check_seats(const struct bank *bank, const struct bank *like, struct check_result *results)
{
	for (size_t i = 0; i < bank->count; i++)
		if (seat_slot_now(&bank->seats[i]) != like->seats[i].slot)
			result_conclude(&results[i], CHECK_INCONCLUSIVE, TAKEN);
}

void bank_stop(struct bank *bank)
{
	bank_for_each(seat, bank)
		seat_control(seat, PERF_EVENT_IOC_DISABLE);
}

void bank_close(struct bank *bank)
{
	while (bank->count)
		close_seat(&bank->seats[--bank->count]);
}

/* Judging */

struct judgement {
	struct check_result result;
	struct check_result evidence;	/* the last failure that longer runs do not excuse */
	unsigned int failures, gross;
	bool passed, settled;
};

/*
 * The longest try stands, since it is the least open to chance, and one failure alone is not
 * proof. But length excuses neither a gross error nor a failure after a pass.
 */
static void weigh(struct judgement *judgement, const struct check_result *result, u64 scale)
{
	if (result->verdict == CHECK_FAIL) {
		judgement->failures++;
		judgement->gross += result->gross;
		if (result->gross || (judgement->passed && !judgement->gross))
			judgement->evidence = *result;
	}
	judgement->passed |= result->verdict == CHECK_PASS;
	judgement->result = *result;
	judgement->settled = !judgement->failures && result->verdict < CHECK_INCONCLUSIVE;
	if (scale < MAX_SCALE)
		return;

	if (judgement->evidence.verdict == CHECK_FAIL)
		judgement->result = judgement->evidence;
	if (judgement->result.verdict != CHECK_FAIL || judgement->gross > 1)
		return;
	if (judgement->passed)
		result_conclude(&judgement->result, CHECK_INCONCLUSIVE,
				"Some runs were wrong, and others right. If that repeats on an idle machine, the counter has a fault that comes and goes.");
	else if (judgement->failures == 1)
		result_conclude(&judgement->result, CHECK_INCONCLUSIVE,
				"One run was wrong, and the others were disturbed.");
}

struct check_result seat_judge(struct seat *seat, trial_fn *trial)
{
	struct judgement judgement = {};

	for (u64 scale = 1; scale <= MAX_SCALE && !judgement.settled; scale *= 2) {
		struct check_result result = result_on(seat->slot, seat->event->name);

		trial(seat, scale, &result);
		weigh(&judgement, &result, scale);
	}
	return judgement.result;
}

void seat_report(struct seat *seat, trial_fn *trial)
{
	struct check_result result;

	if (bench_has_failed(seat->bank->bench, seat->slot))
		return;
	result = seat_judge(seat, trial);
	bench_report(seat->bank->bench, &result);
}

void bank_judge(struct bank *bank, trial_fn *trial)
{
	bank_for_each(seat, bank)
		seat_report(seat, trial);
}

void bank_judge_jointly(struct bank *bank, joint_trial_fn *trial)
{
	struct judgement judgements[MAX_SEATS] = {};
	struct check_result results[MAX_SEATS];
	bool settled = false;

	for (u64 scale = 1; scale <= MAX_SCALE && !settled; scale *= 2) {
		for (size_t i = 0; i < bank->count; i++)
			results[i] = result_on(bank->seats[i].slot, bank->seats[i].event->name);
		trial(bank, scale, results);

		settled = true;
		for (size_t i = 0; i < bank->count; i++) {
			if (judgements[i].settled || bench_has_failed(bank->bench, results[i].slot))
				continue;
			weigh(&judgements[i], &results[i], scale);
			if (judgements[i].settled || scale == MAX_SCALE)
				bench_report(bank->bench, &judgements[i].result);
			settled &= judgements[i].settled;
		}
	}
}

void bench_judge_all(struct bench *bench, const struct perf_event_attr *attr, trial_fn *trial)
{
	struct bank bank = { .bench = bench, .attr = *attr };

	bank_open_all(&bank);
	bank_judge(&bank, trial);
	bank_close(&bank);
}
