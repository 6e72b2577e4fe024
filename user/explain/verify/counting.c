// SPDX-License-Identifier: GPL-2.0
/* The checks of a counter that is left in peace: count, ring, width and rdpmc. */
#include <sys/random.h>

#include "explain/verify/checks.h"

#define USER_MODE	(&(const struct perf_event_attr){ .exclude_kernel = 1 })

/* count */

static bool are_near(s64 a, s64 b, u64 slack)
{
	return (u64)llabs(a - b) <= slack;
}

static void explain_miscount(const struct seat *seat, struct check_result *result)
{
	const struct pmudbg_model *model = pmudbg_model(&seat->bank->bench->info);
	bool guest = seat->bank->bench->guest;

	if (seat->slot >= PMUDBG_SLOT_FIXED && model && (*model->cores)->kind == PMUDBG_PMU_ZHAOXIN)
		result_conclude(result, CHECK_FAIL,
				"The counter is wrong. Suspect Linux's driver for Zhaoxin, which from 6.11 on writes a fixed counter's start value to the wrong MSR.");
	else if (!result->measured)
		result_conclude(result, CHECK_FAIL, "The counter stands still. %s", guest ?
				"The hypervisor offers a PMU that it does not emulate, filters this event out, or has no counter free on the host." :
				"Suspect firmware or a driver that has turned it off, or else the counter itself.");
	else if (result->measured >= (s64)ABSURD_COUNT)
		result_conclude(result, CHECK_FAIL,
				"The counter does not keep the start value that perf writes. It is narrower than it claims, or the driver writes the wrong register.");
	else if (seat->event->ignored)
		result_conclude(result, CHECK_FAIL, "The counter ignores %s. %s", seat->event->ignored,
				guest ? "The hypervisor does not pass that field on to the host's counter." :
					"Suspect a driver that drops the field from the selector.");
	else if (result->measured < result->expected)
		result_conclude(result, CHECK_FAIL, "The counter loses events. %s", guest ?
				"The host may be sharing the counter behind it with other events." :
				"Suspect firmware or a driver that stops it at times, or an erratum.");
	else
		result_conclude(result, CHECK_FAIL,
				"The counter counts too much. It counts time, another event or the kernel's work as well%s.",
				guest ? ", or the hypervisor's" : "");
}

/* Interrupts and faults only ever add to a count, and never much. */
static bool least_count(struct seat *seat, u64 rounds, u64 *least, struct check_result *result)
{
	u64 counts[2];

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		if (!seat_count(seat, work_spin, rounds, &counts[i], result))
			return false;
		if (!seat_expect(seat, rounds, counts[i], result) && result->gross) {
			explain_miscount(seat, result);
			return false;
		}
	}
	*least = min(counts[0], counts[1]);
	return true;
}

/* The difference between two lengths is free of the code around the loop. */
static void count_loop(struct seat *seat, u64 scale, struct check_result *result)
{
	const struct known_event *event = seat->event;
	u64 rounds = ROUNDS * scale, once, twice;
	bool right;

	if (event->least != event->most) {
		if (seat_count(seat, work_spin, rounds, &once, result) &&
		    !seat_expect(seat, rounds, once, result))
			explain_miscount(seat, result);
		return;
	}
	if (!least_count(seat, rounds, &once, result) ||
	    !least_count(seat, 2 * rounds, &twice, result))
		return;
	right = seat_expect(seat, 2 * rounds, twice, result);
	if (right) {
		result_figures(result, EXACTLY, result->expected / 2, twice - once, event->unit);
		right = are_near(result->measured, result->expected, seat_slack(seat, result->expected));
	}
	if (!right)
		explain_miscount(seat, result);
}

/*
 * Cycles are not known, but must be the same as on a counter that has counted the known right.
 * That one may have another flaw, so it takes two to speak against a fixed counter.
 */
static void count_beside_general(struct seat *seat, u64 scale, struct check_result *result)
{
	unsigned int against = 0;
	u64 count, witnessed;

	bank_for_each(witness, seat->bank) {
		if (witness->slot >= PMUDBG_SLOT_FIXED || bench_has_failed(seat->bank->bench, witness->slot))
			continue;
		if (!seat_start(witness, result))
			return;
		seat_count(seat, work_spin, 4 * ROUNDS * scale, &count, result);
		if (!seat_stop(witness, &witnessed, result) || result->verdict != CHECK_PASS ||
		    are_near((s64)count, (s64)witnessed, witnessed / 128))
			return;
		if (++against < 2)
			continue;
		result_figures(result, ABOUT, witnessed, count, seat->event->unit);
		result_conclude(result, CHECK_FAIL,
				"The counter disagrees with two general ones that count the same event, and that count instructions right.");
		return;
	}
}

/* Whatever is done for one counter adds to the others, so they all stop before any is judged. */
static void count_together(struct bank *bank, u64 scale, struct check_result *results)
{
	u64 rounds = 20 * ROUNDS * scale;
	struct reading reading;

	bank_for_each(seat, bank)
		seat_control(seat, PERF_EVENT_IOC_ENABLE);
	bank_check_seats(bank, bank, results);
	bank_for_each(seat, bank)
		seat_control(seat, PERF_EVENT_IOC_RESET);
	loop_spin(rounds);
	bank_stop(bank);

	bank_for_each(seat, bank) {
		struct check_result *result = &results[seat - bank->seats];

		if (result->verdict != CHECK_PASS || !seat_read(seat, &reading, result) ||
		    seat_expect(seat, rounds, reading.count, result))
			continue;
		if (bank->bench->guest && result->measured < result->expected)
			result_conclude(result, CHECK_INCONCLUSIVE,
					"The counter is right by itself, but loses events unnoticed while all the others run. The host has fewer counters free than it offers, as it does when its own NMI watchdog is on.");
		else
			result_conclude(result, CHECK_FAIL,
					"The counter is right by itself, but not while all the others run. Suspect two counters that share a register.");
	}
}

/* With one branch in seven cycles or more, these bounds hold however a core bunches them. */
static const struct known_event qualified[] = {
	{ "branches/cmask=2/", "branch-instructions,cmask=2", "cycles with two branches",
	  .least = 0, .most = 0.5, .ignored = "cmask" },
	{ "branches/cmask=1,inv/", "branch-instructions,cmask=1,inv", "cycles with no branch",
	  .least = 4, .most = 400, .ignored = "inv" },
	{ "branches/cmask=1,inv,edge/", "branch-instructions,cmask=1,inv,edge", "gaps between branches",
	  .least = 0, .most = 2, .ignored = "edge" },
};

static void count_event(struct bench *bench, const struct known_event *event)
{
	struct bank bank = { .bench = bench, .attr = *USER_MODE };

	bank_open(&bank, event);
	bank_judge(&bank, count_loop);
	bank_for_each(seat, &bank)
		if (seat->slot >= PMUDBG_SLOT_FIXED && event->least != event->most)
			seat_report(seat, count_beside_general);
	bank_close(&bank);
}

void check_count(struct bench *bench)
{
	struct bank bank = { .bench = bench, .attr = *USER_MODE };

	if (!bank_open_all(&bank))
		return;
	bank_judge(&bank, count_loop);
	bank_judge_jointly(&bank, count_together);
	bank_close(&bank);

	count_event(bench, &known_branches);
	count_event(bench, &known_cycles);
	count_event(bench, &known_ref_cycles);
	array_for_each(event, qualified, ARRAY_SIZE(qualified))
		count_event(bench, event);
}

/* ring. The yardstick is what the same counter makes of a loop in user mode. */

/* Each round has the kernel run a cipher for some 100,000 instructions. */
static void work_in_kernel(const struct bench *bench, u64 rounds)
{
	static char bytes[8192];

	(void)bench;
	while (rounds--)
		if (syscall(SYS_getrandom, bytes, sizeof(bytes), GRND_INSECURE) < 0)
			syscall(SYS_getrandom, bytes, sizeof(bytes), GRND_NONBLOCK);
}

#define RING_CAUSE	"Its ring bits have no effect, as with a hypervisor that does not pass them on."

static void count_user_alone(struct seat *seat, u64 scale, struct check_result *result)
{
	u64 yardstick, count;

	if (!seat_is_alive(seat, SHORT_ROUNDS * scale, &yardstick, result) ||
	    !seat_count(seat, work_in_kernel, scale, &count, result))
		return;
	result_figures(result, AT_MOST, yardstick, count, seat->event->unit);
	if (count > yardstick)
		result_conclude(result, CHECK_FAIL,
				"With :u, the counter counts the kernel too. " RING_CAUSE);
}

static void count_kernel_alone(struct seat *seat, u64 scale, struct check_result *result)
{
	struct seat *twin = &seat->bank->twin->seats[seat - seat->bank->seats];
	u64 rounds = 4 * ROUNDS * scale, user, count = 0, busy = 0;

	if (twin->slot != seat->slot || twin->event != seat->event) {
		result_conclude(result, CHECK_INCONCLUSIVE, TAKEN);
		return;
	}
	if (!seat_is_alive(twin, rounds, &user, result))
		return;
	bank_stop(twin->bank);
	if (seat_count(seat, work_spin, rounds, &count, result))
		seat_count(seat, work_in_kernel, scale, &busy, result);
	bank_stop(seat->bank);
	if (result->verdict != CHECK_PASS)
		return;

	result_figures(result, AT_MOST, user / 2, count, seat->event->unit);
	if (count > user / 2) {
		result_conclude(result, CHECK_FAIL,
				"With :k, the counter counts user code too. " RING_CAUSE);
		return;
	}
	result_figures(result, AT_LEAST, user / (4 * ROUNDS / SHORT_ROUNDS), busy, seat->event->unit);
	if (result->measured < result->expected)
		result_conclude(result, CHECK_FAIL,
				"With :k, the counter misses the kernel's work. Suspect a hypervisor that counts the guest's user mode alone.");
}

void check_ring(struct bench *bench)
{
	struct bank user = { .bench = bench, .attr = *USER_MODE };
	struct bank kernel = { .bench = bench, .attr.exclude_user = 1, .twin = &user };
	char byte;

	if (getrandom(&byte, 1, GRND_INSECURE) < 0 && getrandom(&byte, 1, GRND_NONBLOCK) < 0) {
		bench_note(bench, CHECK_INCONCLUSIVE,
			   "getrandom() fails, and is what keeps the kernel busy for this check.");
		return;
	}
	if (!bank_open_all(&user))
		return;
	bank_judge(&user, count_user_alone);
	bank_stop(&user);
	bank_open_all(&kernel);
	bank_judge(&kernel, count_kernel_alone);
	bank_close(&kernel);
	bank_close(&user);
}

/* width. perf starts a counter at minus its period, and takes bits that are lost for events. */

#define WIDTH_RERUNS	5

static void hold_width(struct seat *seat, u64 scale, struct check_result *result)
{
	unsigned int width = seat->page->pmc_width;
	/* All the upper bits set; then a carry through them all, where perf can write that. */
	const u64 periods[] = { PERIOD_NEVER, BIT_ULL(width - 2) + SHORT_ROUNDS };
	u64 count = 0, again;

	for (size_t i = 0; i < ARRAY_SIZE(periods) && count < ABSURD_COUNT; i++) {
		seat_set_period(seat, periods[i]);
		if (!seat_count(seat, work_spin, 2 * SHORT_ROUNDS * scale, &count, result))
			return;
	}
	/* The jump comes once for each time on the CPU, so two turns look like one more bit. */
	for (int i = 0; i < WIDTH_RERUNS && count >= ABSURD_COUNT; i++) {
		if (!seat_count(seat, work_spin, SHORT_ROUNDS, &again, result))
			return;
		count |= again;
	}
	if (!count) {
		result_conclude(result, CHECK_INCONCLUSIVE, MISCOUNTS);
	} else if (count < ABSURD_COUNT) {
		result_figures(result, EXACTLY, width, width, "bits");
	} else {
		result_figures(result, EXACTLY, width, __builtin_ctzll(count & -ABSURD_COUNT), "bits");
		result_conclude(result, CHECK_FAIL,
				"The counter loses its upper bits, so counts jump by huge amounts. CPUID claims too wide a counter, or writes to it are cut short or go astray.");
	}
}

void check_width(struct bench *bench)
{
	bench_judge_all(bench, &(struct perf_event_attr){
		.exclude_kernel = 1, .sample_period = PERIOD_NEVER,
	}, hold_width);
}

/* rdpmc */

/* As perf_event.h describes it. The sign of the offset varies, so only the counter's bits count. */
static bool read_directly(const struct seat *seat, u64 *count, struct check_result *result)
{
	const volatile struct perf_event_mmap_page *page = seat->page;
	u32 lock;

	do {
		lock = page->lock;
		if (!seat_rdpmc(seat, count, result))
			return false;
		*count += page->offset;
	} while (page->lock != lock);
	*count &= GENMASK_ULL(page->pmc_width - 1, 0);
	return true;
}

static void agree_with_read(struct seat *seat, u64 scale, struct check_result *result)
{
	struct reading before;
	u64 direct = 0, after;

	if (!seat_is_alive(seat, SHORT_ROUNDS, &after, result) || !seat_start(seat, result))
		return;
	loop_spin(SHORT_ROUNDS * scale);
	if (seat_read(seat, &before, result))
		read_directly(seat, &direct, result);
	if (!seat_stop(seat, &after, result) || result->verdict != CHECK_PASS)
		return;

	if (direct < before.count)
		result_figures(result, AT_LEAST, before.count, direct, seat->event->unit);
	else
		result_figures(result, AT_MOST, after, direct, seat->event->unit);
	if (direct < before.count || direct > after)
		result_conclude(result, CHECK_FAIL,
				"RDPMC in user mode disagrees with read(), so programs that read their own counters are misled. Suspect the hypervisor's RDPMC, or the offset in perf's mapped page.");
}

void check_rdpmc(struct bench *bench)
{
	bench_judge_all(bench, USER_MODE, agree_with_read);
}
