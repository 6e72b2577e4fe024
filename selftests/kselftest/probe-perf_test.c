// SPDX-License-Identifier: GPL-2.0
// Random lists from perf's grammar and event files. probe -e must reach the verdict of stock perf stat.
// PROBE_SEED and PROBE_LISTS in the environment give other lists, and more.
// test-machines: skylake sapphirerapids alderlake zen4
// test-quick: skylake
// test-kernels: 7.3
// test-programs: perf
#include "explain/refusal/refusal.h"
#include "pmu/event-files.h"
#include "util/print.h"
#include "testlib.h"

#define LISTS		38
#define ONE_OF(...)	pick((const char *const[]){ __VA_ARGS__ }, \
			     ARRAY_SIZE(((const char *const[]){ __VA_ARGS__ })))

static char **listed;
static size_t nr_listed;
static bool amd, hybrid, topdown;

static const char *pick(const char *const *words, size_t count)
{
	return words[random() % count];
}

static bool chance(int percent)
{
	return random() % 100 < percent;
}

static void read_names(void)
{
	struct pmudbg_pmu_info cpu = pmu_local("cpu");
	char *rest = shell("cd %s && cat $(ls | grep -v -e uncore -e metric) | grep -F '\"EventName\"' | cut -d'\"' -f4",
			   event_map_folder(&cpu)).out, *name;

	while ((name = strsep(&rest, "\n")) && *name)
		*array_push(listed, nr_listed) = name;
	amd = pmudbg_is_amd(&cpu);
	hybrid = !strcmp(machine_name(), "alderlake");
	topdown = hybrid || !strcmp(machine_name(), "sapphirerapids");
}

static const char *core_name(void)
{
	if (chance(45))
		return pick((const char *const *)listed, nr_listed);
	if (topdown && chance(35))
		return ONE_OF("slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound",
			      "topdown-be-bound", "topdown-heavy-ops", "topdown-mem-bound");
	if (chance(30))
		return ONE_OF("L1-dcache-loads", "L1-dcache-load-misses", "l1d-loads", "LLC-store-misses",
			      "dTLB-misses", "iTLB-read-access", "bpu", "node-prefetches", "L1-icache-stores");
	return ONE_OF("cycles", "cpu-cycles", "instructions", "branches", "branch-misses", "ref-cycles",
		      "cache-misses", "Cache-References", "bus-cycles", "stalled-cycles-backend");
}

/* perf may spin for good on a group whose leader's PMU lacks the CPU, so a hybrid gets no cpu=. */
static const char *term(void)
{
	return chance(60) ? ONE_OF("cmask=1", "inv", "edge=1", "cmask=2,inv=1") :
			    ONE_OF("percore=1", "name=x", "name='a:b,c=d'", hybrid ? "percore=0" : "cpu=0",
				   "metric-id=m", "any", "cmask", "cmask=256", "config1=1", "call-graph=fp");
}

static char *bare_event(void)
{
	const char *pmu = hybrid ? ONE_OF("cpu_core", "cpu_atom", "cpu_*") : ONE_OF("cpu", "cpu", "cp?");
	unsigned int code = random() % 0x100, umask = 1 << random() % 8;

	switch (random() % 12) {
	case 0:
		return xasprintf("%s/%s/", pmu, core_name());
	case 1:
		return xasprintf("%s/%s,%s/", pmu, core_name(), term());
	case 2:
		return xasprintf("%s/%s/", core_name(), term());
	case 3:
		return xasprintf("%s/event=%#x,umask=%#x/", pmu, code, umask);
	case 4:
		return chance(70) ? xasprintf("r%02x%02x", umask, code) :
				    xasprintf("%s/r%02x%02x/", pmu, umask, code);
	case 5:
		return xstrdup(ONE_OF("cs", "task-clock", "dummy", "tsc", "msr/tsc/",
				      "software/config=2/", "sched:sched_wak*", "mem:0x1000:rw", "1:3",
				      "mem:0x1001/4:w", amd ? "ibs_op//" : "mem-loads"));
	default:
		return xstrdup(core_name());
	}
}

static char *one_event(void)
{
	char *event = bare_event();
	const char *colon = event[strlen(event) - 1] == '/' ? "" : ":";

	if (chance(25))
		text_append(&event, colon, ONE_OF("u", "k", "u", "uk", "H", "G", "I", "P", "p", "upp", "D", "S"));
	return event;
}

static char *one_list(void)
{
	char *list = NULL;

	for (long items = 1 + random() % 3; items--;) {
		long size = chance(20) ? 5 + random() % 5 : 1 + random() % 3;
		bool braces = chance(50);
		char *events = NULL;

		/* A large group is to fail for its size, and not for a slip in one of its events. */
		for (long i = 0; i < size; i++)
			text_take(&events, ",", size > 3 ? xasprintf("r%02lxc%ld", random() % 4, 4 + random() % 2) :
							   one_event());
		if (size > 3)
			text_append(&events, ",", core_name());
		if (braces)
			text_take(&list, ",", xasprintf("%s{%s}%s", ONE_OF("", "", "", "g"), events,
							ONE_OF("", "", "", ":u", ":W", ":W", ":D")));
		else
			text_append(&list, ",", events);
		free(events);
	}
	/* Never in braces, where perf may crash on them. */
	if (chance(10))
		text_append(&list, ",", ONE_OF("duration_time", "tool/user_time/", "num_cpus"));
	return list;
}

/* A line is COUNT;UNIT;EVENT;TIME;PERCENT. */
static const char *perfs_verdict(const struct shell_result *perf)
{
	const char *verdict = "fits";

	if (strstr(perf->err, "event syntax error"))
		return "unread";
	if (strstr(perf->err, "<not supported>") || strstr(perf->err, "No supported events"))
		return "refused";
	if (perf->status)
		return "failed";
	for (const char *line = perf->err; *line; line = strchrnul(line, '\n') + !!strchr(line, '\n')) {
		const char *field = line;

		for (int i = 0; i < 4 && *field != '\n' && *field; i++)
			field += strcspn(field, ";\n") + (field[strcspn(field, ";\n")] == ';');
		if (starts_with(line, "<not counted>"))
			return "never";
		if (field[-1] == ';' && strtod(field, NULL) < 99)
			verdict = "multiplexed";
	}
	return verdict;
}

/* A short run of a task does not show more than that. */
static const char *whether_it_opens(const char *verdict)
{
	return !strcmp(verdict, "fits") || !strcmp(verdict, "multiplexed") || !strcmp(verdict, "never") ?
	       "opens" : verdict;
}

TEST(probe_agrees_with_perf_stat)
{
	int lists = getenv("PROBE_LISTS") ? atoi(getenv("PROBE_LISTS")) : LISTS;
	struct shell_result perf;
	char *advice = NULL;

	NEED_MODEL();
	ASSERT_TRUE(start_pmu());
	read_names();
	ASSERT_GT(nr_listed, 100U);
	srandom(strlen(machine_name()) + (getenv("PROBE_SEED") ? atoi(getenv("PROBE_SEED")) : 0));

	for (int i = 0; i < lists; i++) {
		bool per_task = chance(20);
		char *list = one_list();
		struct shell_result probe = shell("pmudbg probe --json %s -e \"%s\"", per_task ? "--per-task" : "", list);
		const char *ours = probe.status == 2 ? "unread" : text_at(probe.json, "/fit/verdict"), *theirs;
		const char *instead = json_object_get_string(probe.json ? value_at(probe.json, "/fit/instead") : NULL);

		perf = shell("perf stat -x';' -e \"%s\" %s", list, per_task ? "true" : "-a --timeout 300");
		theirs = perfs_verdict(&perf);
		if (per_task) {
			ours = whether_it_opens(ours);
			theirs = whether_it_opens(theirs);
		}
		printf("# %-12s %s\n", theirs, list);
		EXPECT_STREQ(theirs, ours) TH_LOG("perf:\n%s\npmudbg:\n%s%s", perf.err, probe.out, probe.err);

		/* perf stat does not sample, and all these lists together would run out of breakpoints. */
		if (instead && !strstr(instead, "period=") && !strstr(instead, "mem:"))
			text_take(&advice, " ", xasprintf("-e \"%s\"", instead));
		shell_free(&perf);
		shell_free(&probe);
		free(list);
	}

	ASSERT_NE(NULL, advice);
	perf = shell("perf stat -x';' -a --timeout 10 %s", advice);
	EXPECT_STREQ("opens", whether_it_opens(perfs_verdict(&perf))) TH_LOG("%s\n%s", advice, perf.err);
}

/* Nobody regroups for a caller of the kernel. */
TEST(an_attr_is_explained_as_it_is)
{
	struct perf_event_attr metric = { .type = PERF_TYPE_RAW, .config = 0x8000, .exclude_kernel = 1 };
	struct perf_event_attr crowd[5];
	struct event_refusal refusal;

	NEED_MODEL();
	SKIP_UNLESS(!strcmp(machine_name(), "sapphirerapids"), "its events are Sapphire Rapids'");
	refusal = refusal_of_attrs(&metric, 1, 0, -1, EINVAL);
	EXPECT_STREQ("{slots,cpu/config=0x8000/uh}", refusal.instead ?: "");

	for (size_t i = 0; i < ARRAY_SIZE(crowd); i++)
		crowd[i] = (struct perf_event_attr){ .type = PERF_TYPE_RAW, .config = 0x144 };
	refusal = refusal_of_attrs(crowd, ARRAY_SIZE(crowd), -1, 1, EINVAL);
	EXPECT_NE(NULL, strstr(refusal_format(&refusal), "only on PMC0-3 (EINVAL)")) TH_LOG("%s", refusal.cause);
}

TEST_HARNESS_MAIN
