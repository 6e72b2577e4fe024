// SPDX-License-Identifier: GPL-2.0
/* The checks that samples arrive: overflow and precise. */
#include "explain/verify/checks.h"
#include "explain/verify/interrupts.h"

#define OVERFLOWS	5
#define PRECISE_SAMPLES	2

/* It leaves half a period after the last overflow, for its interrupt to arrive in. */
static u64 period_for(u64 count, unsigned int overflows)
{
	return 2 * count / (2 * overflows + 1);
}

static void deliver_interrupts(struct seat *seat, u64 scale, struct check_result *result)
{
	struct sample_run run = { .work = work_spin, .rounds = 6 * ROUNDS * scale, .due = OVERFLOWS };
	u64 count;

	if (!seat_is_alive(seat, run.rounds / 4, &count, result))
		return;
	run.period = period_for(4 * count, run.due);
	if (!seat_sample(seat, &run, result))
		return;
	if (run.count < run.period || run.count >= ABSURD_COUNT) {
		result_conclude(result, CHECK_INCONCLUSIVE, MISCOUNTS);
		return;
	}

	result_figures(result, EXACTLY, run.count / run.period, run.nr_samples, "interrupts");
	if (result->measured != result->expected) {
		result_conclude(result, CHECK_FAIL, "The counter passes its period, but %s. %s",
				run.nr_samples ? "not each overflow brings one interrupt" :
						 "no interrupt arrives",
				seat->bank->bench->guest ?
				"The hypervisor does not inject it, or the host throttles the event behind it." :
				"Suspect the local APIC's entry for it, or firmware or a driver that takes the NMI.");
		return;
	}
	for (size_t i = 0; i < min(run.nr_samples, (size_t)MAX_SAMPLES); i++)
		result->unjudged = max(result->unjudged, (s64)(run.samples[i].first % run.period));
}

void check_overflow(struct bench *bench)
{
	struct bank bank = { .bench = bench, .attr = { SAMPLING, .sample_type = PERF_SAMPLE_READ } };
	struct check_result ignored = result_on(NO_COUNTER, NULL);

	if (!interrupts_allowed(bench))
		return;
	bank_open_all(&bank);
	bank_judge(&bank, deliver_interrupts);
	/* No status bit is left behind, if any counter can still interrupt. */
	bank_for_each(seat, &bank)
		if (bench->unanswered && !bench_has_failed(bench, seat->slot))
			deliver_interrupts(seat, 1, &ignored);
	bank_close(&bank);
}

/* Only the loop's branch can cause a sample of branches, and any of its instructions the others. */
static bool is_exact(const struct seat *seat, const struct taken_sample *sample)
{
	u64 last = (unsigned long)loop_spin_branch;
	u64 first = seat->event == &known_branches ? last : (unsigned long)loop_spin;

	/* IBS may also sample the kernel, and other tasks. */
	return sample->header.misc & PERF_RECORD_MISC_EXACT_IP &&
	       (seat->bank->pmu || (sample->first >= first && sample->first <= last));
}

static void deliver_precisely(struct seat *seat, u64 scale, struct check_result *result)
{
	struct sample_run run = { .work = work_spin, .rounds = 4 * ROUNDS * scale, .due = PRECISE_SAMPLES };
	bool ibs = seat->bank->pmu;
	u64 count = SPIN_INSTRUCTIONS * run.rounds;

	if (!ibs && !seat_is_alive(seat, run.rounds, &count, result))
		return;
	/* IBS has no room for the low bits, nor has Broadwell. */
	run.period = period_for(count, run.due) & ~63ULL;
	if (!seat_sample(seat, &run, result))
		return;

	result_figures(result, AT_LEAST, 1, run.nr_samples, "samples");
	if (!run.nr_samples) {
		result_conclude(result, CHECK_FAIL, "%s delivers no sample. %s", ibs ? "IBS" : "PEBS",
				seat->bank->bench->guest ?
				"The hypervisor offers it without emulating it, or the host uses it." :
				"Suspect firmware that has turned it off, or a lost interrupt.");
		return;
	}
	result->unjudged = 0;
	for (size_t i = 0; i < min(run.nr_samples, (size_t)MAX_SAMPLES); i++)
		result->unjudged += is_exact(seat, &run.samples[i]);
}

/* On the counter that Linux chooses: in a guest, PEBS works only where the host chooses the same. */
static struct check_result judge_precisely(struct bank *bank, const struct known_event *event)
{
	struct check_result result;

	bank->attr.sample_type = PERF_SAMPLE_IP;
	bank->most = 1;
	result = bank_add(bank, event) ? seat_judge(bank->seats, deliver_precisely) : bank->problem;
	bank_close(bank);
	return result;
}

/* The first way that the kernel has. It follows a task from 6.2 on, and tells rings apart later. */
static struct check_result judge_ibs(struct bench *bench)
{
	static const struct {
		struct known_event event;
		bool user_only, cpu_wide;
	} ways[] = {
		{ { .name = "ibs_op/cnt_ctl=1,swfilt=1/", .terms = "cnt_ctl=1,swfilt=1" }, true, false },
		{ { .name = "ibs_op/cnt_ctl=1/", .terms = "cnt_ctl=1" }, false, false },
		{ { .name = "ibs_op/cnt_ctl=1/", .terms = "cnt_ctl=1" }, false, true },
		{ { .name = "ibs_op//", .terms = "config=0" }, false, true },
	};
	struct bank bank = { .bench = bench, .pmu = bench->ibs, .attr = { SAMPLING } };
	struct bank counters = { .bench = bench, .attr.exclude_kernel = 1, .cpu_wide = true };
	struct check_result result = { .verdict = CHECK_SKIP };

	/* The counters' handler sees IBS's interrupts too, even those amid a switch of tasks. */
	if (bench->unanswered && !bank_add(&counters, &known_instructions))
		return counters.problem;
	bank_start_unanswered(&counters);
	for (size_t i = 0; i < ARRAY_SIZE(ways) && result.verdict == CHECK_SKIP; i++) {
		bank.attr.exclude_kernel = ways[i].user_only;
		bank.cpu_wide = ways[i].cpu_wide;
		result = judge_precisely(&bank, &ways[i].event);
	}
	bank_close(&counters);
	return result;
}

/* Linux opens any event as precise, but older cores have PEBS for only some. One is enough. */
static struct check_result judge_pebs(struct bench *bench, long levels)
{
	const struct known_event *const events[] = { &known_branches, &known_instructions, &known_cycles };
	struct bank bank = { .bench = bench, .attr = { SAMPLING, .precise_ip = min(levels, 2L) } };
	struct check_result worst = {};

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		struct check_result result = judge_precisely(&bank, events[i]);

		if (result.verdict == CHECK_PASS)
			return result;
		/* A failure stands only if no other event was left in doubt. */
		if (result.verdict == CHECK_INCONCLUSIVE ||
		    (worst.verdict != CHECK_INCONCLUSIVE && result.verdict >= worst.verdict))
			worst = result;
	}
	return worst;
}

void check_precise(struct bench *bench)
{
	long levels = strtol(sysfs_table_find(&bench->pmu->caps, "max_precise") ?: "0", NULL, 10);
	struct check_result result;

	if (!bench->ibs && levels <= 0) {
		bench_note(bench, CHECK_SKIP, "The kernel has neither PEBS nor IBS for this PMU.");
	} else if (interrupts_allowed(bench)) {
		result = bench->ibs ? judge_ibs(bench) : judge_pebs(bench, levels);
		bench_report(bench, &result);
	}
}
