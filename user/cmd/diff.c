// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cmd/commands.h"
#include "cmd/options.h"
#include "lib/msr-table.h"
#include "pmu/units.h"
#include "source/host/machine.h"
#include "source/input.h"
#include "source/module/query.h"
#include "util/nearest.h"
#include "view/changes.h"
#include "view/fleet.h"

struct diff_args {
	struct cpulist cpus;	/* empty for all */
	struct cpu_model model;
	unsigned int flags;
	bool group;
	u64 ignored;		/* by the index of ignorable() */
	bool with_registers, without_registers;	/* such dumps were read */
};

/* The last that an input says of each CPU. */
struct latest {
	struct cpu_snapshot cpus[PMUDBG_MAX_CPUS];
	struct cpulist dumped;
	struct cpu_snapshot line;	/* the last that names no CPU */
	bool repeated;
};

static void keep_latest(void *data, struct snapshot *snap, enum message_kind message)
{
	struct latest *latest = data;

	array_for_each(cpu, snap->cpus, snap->nr_cpus) {
		struct cpu_snapshot *kept = &latest->line;

		if (!message && !cpu->cpu_unknown) {
			latest->repeated |= cpulist_has(&latest->dumped, cpu->cpu);
			cpulist_add(&latest->dumped, cpu->cpu);
			kept = &latest->cpus[cpu->cpu];
		}
		cpu_snapshot_free(kept);
		*kept = *cpu;
		*cpu = (struct cpu_snapshot){};
	}
}

static int read_file(const char *path, const struct diff_args *request, struct snapshot *snap)
{
	struct latest *latest = xcalloc(1, sizeof(*latest));
	struct input input = {
		.model = request->model,
		.registers_only = true,
		.takes_sysfs = true,
		.takes_results = true,
		.on_snapshot = keep_latest,
		.data = latest,
	};
	int err = input_read(&input, path);

	*snap = input.about;
	cpulist_for_each(cpu, &latest->dumped)
		*array_push(snap->cpus, snap->nr_cpus) = latest->cpus[cpu];
	/* One line does not stand beside a whole dump. */
	if (!snap->nr_cpus && latest->line.nr_regs)
		*array_push(snap->cpus, snap->nr_cpus) = latest->line;
	else
		cpu_snapshot_free(&latest->line);
	/* A log may stand below a dump that has no CPUs. */
	if (snap->nr_cpus && snap->source == SOURCE_SYSFS)
		snap->source = SOURCE_LOG;
	if (!err && latest->repeated)
		notice("%s holds several dumps of one CPU; the last is compared", input.name);
	free(latest);
	return err;
}

static void print_json(const struct changes *changes, const struct cpulist *unresponsive)
{
	struct printer out;

	print_begin(&out, true);
	changes_add_json(&out, changes);
	json_add_cpus(&out.json, "unresponsive", unresponsive);
	print_end(&out);
}

/* The words of --ignore: the settings, "pids" and the switches. NULL ends them. */
static const char *ignorable(size_t index)
{
	if (index < NR_SETTINGS)
		return setting_defs[index].key;
	return index == NR_SETTINGS ? "pids" : pmu_switches[index - NR_SETTINGS - 1];
}

static char *join_ignorable(void)
{
	char *words = NULL;

	for (size_t i = 0; ignorable(i); i++)
		text_append(&words, ", ", ignorable(i));
	return words;
}

static int ignore_word(void *ignored, const char *word)
{
	struct nearest nearest = { .typed = word };

	/* These members of system{} are never compared. */
	if (!strcasecmp(word, "log") || !strcasecmp(word, "log_omitted"))
		return 0;
	for (size_t i = 0; ignorable(i); i++) {
		if (!strcasecmp(ignorable(i), word)) {
			*(u64 *)ignored |= BIT_ULL(i);
			return 0;
		}
		nearest_offer(&nearest, ignorable(i));
	}
	return fail("cannot ignore '%s'%s; --ignore takes pids, and a setting or a switch by the name that diff prints",
		    word, nearest.hint);
}

static int ignore_option(void *ignored, const char *text)
{
	return cli_each_word(text, ignore_word, ignored);
}

#define CLI_TARGET struct diff_args

static const struct cli_option options[] = {
	OPTION_CPUS(cpus),
	{ 0, "counts", NULL, "compare counts too, which move by themselves",
	  CLI_BITS(flags, CHANGES_COUNTS) },
	{ 0, "effective", NULL, "compare only what is in effect, on either side",
	  CLI_BITS(flags, CHANGES_EFFECTIVE) },
	{ 0, "ignore", "LIST", "leave out pids, or settings such as kernel",
	  CLI_PARSE(ignored, u64, ignore_option), .get_words = join_ignorable },
	{ 0, "group", NULL, "group by core type even if there are only two files", CLI_FLAG(group) },
	OPTION_MODEL(model),
	{}
};

static void forget(char **value)
{
	free(*value);
	*value = NULL;
}

/* What is not known is no difference. */
static void forget_ignored(struct snapshot *snap, u64 ignored)
{
	for (size_t i = 0; ignorable(i); i++) {
		if (!(ignored & BIT_ULL(i)))
			continue;
		if (i == SETTING_KERNEL)
			forget(&snap->kernel);
		if (i < NR_SETTINGS && snap->settings)
			forget(&snap->settings->values[i]);
		array_for_each(fact, snap->facts.list, snap->facts.count)
			if (!strcmp(fact->name, ignorable(i)))
				forget(&fact->value);
	}
}

static void keep_only(struct snapshot *snap, const struct cpulist *cpus)
{
	size_t kept = 0;

	array_for_each(cpu, snap->cpus, snap->nr_cpus) {
		if (cpulist_has(cpus, cpu->cpu))
			snap->cpus[kept++] = *cpu;
		else
			cpu_snapshot_free(cpu);
	}
	snap->nr_cpus = kept;
	snapshot_keep_units(snap, cpus);
	facts_keep_cpus(&snap->facts, cpus);
	cpulist_keep(&snap->unresponsive, cpus);
}

static bool names_no_cpu(const struct snapshot *snap)
{
	return snap->nr_cpus && snap->cpus->cpu_unknown;
}

/* Such a line can be held only against another about the same register. */
static int check_lines(const struct cli *cli, const struct snapshot snaps[SIDES])
{
	const struct snapshot *a = &snaps[BEFORE], *b = &snaps[AFTER];

	if (names_no_cpu(a) != names_no_cpu(b))
		return fail("%s has only a message that names no CPU, so no CPU of the other side can be paired with it; 'pmudbg decode' explains it",
			    cli->argv[names_no_cpu(b)]);
	if (names_no_cpu(a) && !pmudbg_msr_same(a->cpus->regs->msr, b->cpus->regs->msr))
		return fail("each side has only a message, and they are about different registers; 'pmudbg decode' explains them");
	return 0;
}

/* Leaves of @snap what the options ask for. */
static int narrow(struct diff_args *request, const char *name, struct snapshot *snap)
{
	if (cpulist_count(&request->cpus) && names_no_cpu(snap))
		return fail("%s has only a message that names no CPU, which -C cannot select", name);
	if (cpulist_count(&request->cpus))
		keep_only(snap, &request->cpus);
	forget_ignored(snap, request->ignored);
	if (changes_kind_of(snap) == FACTS_SYSFS)
		*(snap->source == SOURCE_SYSFS ? &request->without_registers : &request->with_registers) = true;
	return 0;
}

static bool has_anything(const struct snapshot *snap)
{
	if (snap->facts.set == FACTS_VERIFY)
		return cpulist_count(&snap->facts.cpus);
	return snap->nr_cpus || cpulist_count(&snap->unresponsive) || snap->source == SOURCE_SYSFS;
}

/* As much of this machine as @other holds. */
static int read_machine(const struct diff_args *request, const char *name, const struct snapshot *other,
			struct snapshot *snap)
{
	if (changes_kind_of(other) != FACTS_SYSFS)
		return fail("%s is %s; save another, and give both", name, changes_kind_name(other->facts.set));
	if (other->source == SOURCE_SYSFS)
		snap->source = SOURCE_SYSFS;
	else if (snapshot_machine(&request->cpus, snap))
		return -1;
	machine_describe(snap);
	return 0;
}

static int read_sides(const struct cli *cli, struct diff_args *request, struct snapshot snaps[SIDES])
{
	struct snapshot *a = &snaps[BEFORE], *b = &snaps[AFTER];

	if (read_file(cli->argv[0], request, a) || narrow(request, cli->argv[0], a))
		return -1;
	if (cli->argc > 1 ? read_file(cli->argv[1], request, b) : read_machine(request, cli->argv[0], a, b))
		return -1;
	if (narrow(request, cli->argv[cli->argc - 1], b))
		return -1;

	if (changes_kind_of(a) != changes_kind_of(b))
		return fail("%s is %s, and cannot be compared with %s", cli->argv[1],
			    changes_kind_name(changes_kind_of(b)), changes_kind_name(changes_kind_of(a)));
	if (!has_anything(a) && !has_anything(b))
		return fail("neither side has any of the CPUs that -C names");
	if (memcmp(&a->facts.cpus, &b->facts.cpus, sizeof(a->facts.cpus)) != 0) {
		facts_forget_cpus(&a->facts);
		facts_forget_cpus(&b->facts);
	}
	return check_lines(cli, snaps);
}

static bool lacks_cpus(const struct changes *changes)
{
	array_for_each(change, changes->list, changes->count)
		if (change->kind == CHANGE_CPU &&
		    (!strcmp(change->value[BEFORE], "absent") || !strcmp(change->value[AFTER], "absent")))
			return true;
	return false;
}

static int diff_two(const struct cli *cli, struct diff_args *request)
{
	struct snapshot snaps[SIDES] = {};
	int status = STATUS_FAILED;
	struct cpulist unresponsive;
	struct changes changes;

	if (read_sides(cli, request, snaps))
		goto out;

	changes_find(&changes, &snaps[BEFORE], &snaps[AFTER], request->flags);
	unresponsive = snaps[BEFORE].unresponsive;
	cpulist_merge(&unresponsive, &snaps[AFTER].unresponsive);
	if (cli->json)
		print_json(&changes, &unresponsive);
	else
		changes_print(&changes, NULL);
	if (changes.uncertain)
		notice("%s; what it lacks is not known, and was not compared", snaps->facts.set == FACTS_VERIFY ?
		       "one side ran fewer checks" : "a dump is incomplete, or may be cut short");
	if (lacks_cpus(&changes))
		notice("the sides have different CPUs; to compare them by core type, add --group");
	status = changes.count ? STATUS_FOUND : STATUS_OK;
	if (cpulist_notice_unresponsive(&unresponsive, "not every PMU was compared"))
		status = STATUS_FOUND;
	free(changes.list);
out:
	snapshot_free(&snaps[BEFORE]);
	snapshot_free(&snaps[AFTER]);
	return status;
}

static int read_member(void *request, const char *path, struct snapshot *snap)
{
	if (read_file(path, request, snap) || narrow(request, path, snap))
		return -1;
	if (names_no_cpu(snap))
		return fail("%s has only a message that names no CPU; 'pmudbg decode' explains it", path);
	return has_anything(snap) ? 0 : fail("%s has none of the CPUs that -C names", path);
}

static int diff_many(const struct cli *cli, struct diff_args *request)
{
	struct fleet fleet = { .read = read_member, .data = request, .flags = request->flags };
	int status;

	fleet_read(&fleet, cli->argv, cli->argc);
	fleet_print(&fleet, cli->json);
	if (fleet.uncertain)
		notice("some files hold less than others; what they lack is not known, and was not compared");
	status = fleet.unreadable.count ? STATUS_FAILED :
		 fleet.nr_groups > 1 || fleet.unresponsive ? STATUS_FOUND : STATUS_OK;
	fleet_free(&fleet);
	return status;
}

static int parse_options(struct cli *cli, struct diff_args *request)
{
	int from_stdin = 0;

	if (cli_parse(cli, request))
		return -1;
	if (request->ignored & BIT_ULL(NR_SETTINGS))
		request->flags |= CHANGES_NO_PIDS;
	for (int i = 0; i < cli->argc; i++)
		from_stdin += !strcmp(cli->argv[i], "-");

	if (!cli->argc)
		return fail("diff needs a dump to compare; save one with 'pmudbg dump --json'");
	return from_stdin > 1 ? fail("only one side can come from standard input") : 0;
}

static int run_diff(struct cli *cli)
{
	struct diff_args request = {};
	int status;

	if (parse_options(cli, &request))
		return STATUS_FAILED;
	status = request.group || cli->argc > 2 ? diff_many(cli, &request) : diff_two(cli, &request);
	if (request.with_registers && request.without_registers)
		notice("a dump that was saved with --no-module has no registers, so not all of those were compared");
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "Compare dumps or results, or group many machines",
	.operands = "A [B]...",
	.max_operands = INT_MAX,
	.options = options,
	.notes = "Each file is a saved dump, a kernel log, or the JSON of verify or of probe, and - is standard input. Without B, A is compared with this machine. Three or more are sorted into groups that are alike. The exit status is 1 if they differ.\n",
	.run = run_diff,
};
