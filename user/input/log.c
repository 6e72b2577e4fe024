// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "input/drafts.h"
#include "input/guess.h"
#include "input/log.h"
#include "input/phrase.h"
#include "lib/sysrq.h"
#include "snapshot/registers.h"

#define MAX_COMPLAINTS	5

/* Lines of a dump that are no register, as addresses that no register has. */
#define LINE_TITLE	0
#define LINE_ACTIVE	1

struct log {
	struct input *input;
	struct phrase_scanner scanner;
	struct drafts drafts;
	unsigned int complaints;

	/* What the log has told so far, of this boot and of the next dump. */
	struct cpu_model model;
	bool guest;
	enum occasion occasion;
};

static struct draft new_draft(const struct log *log, u64 cpu)
{
	return (struct draft){
		.cpu.cpu = cpu,
		.model = log->input->model.name ? log->input->model : log->model,
	};
}

static void complain(struct log *log, const struct captures *got, const char *problem)
{
	if (log->complaints++ < MAX_COMPLAINTS)
		notice("%s: line %lu: %s; it was left out", log->input->name, got->line, problem);
	assume(&log->input->about, "Damaged lines were left out, so some registers are not known.");
}

/* Whether the line for @msr belongs to the next dump of a CPU whose open dump is @dump. */
static bool begins_dump(const struct queued *dump, u32 msr)
{
	const struct cpu_snapshot *cpu = &dump->draft.cpu;
	unsigned int index;

	/* Where the last line was the one that should follow, the log runs backwards. */
	switch (msr) {
	case LINE_TITLE:
		return true;
	case LINE_ACTIVE:
		return cpu->has_active ||
		       (dump->last_msr != REG_V6_EVTSEL &&
			pmudbg_msr_role(dump->last_msr, &index) != PMUDBG_ROLE_OTHER);
	case REG_GLOBAL_CTRL:
		if (dump->last_msr != LINE_TITLE && dump->last_msr != REG_GLOBAL_STATUS)
			return true;
	}
	return cpu_reg(cpu, msr) || cpu->nr_regs == MAX_REGISTERS;
}

/* A console and a syslog may both have copied each line into one file. */
static bool is_echo(const struct queued *dump, u32 msr, u64 value)
{
	const struct cpu_snapshot *cpu = &dump->draft.cpu;

	if (dump->last_msr != msr || msr == LINE_TITLE)
		return false;
	return value == (msr == LINE_ACTIVE ? cpu->active : cpu->regs[cpu->nr_regs - 1].value);
}

/* The dump to add a line to, or NULL to pass it over. */
static struct draft *dump_for(struct log *log, const struct captures *got, u32 msr)
{
	struct queued *dump;

	if (got->number[0] >= PMUDBG_MAX_CPUS) {
		complain(log, got, "no machine has a CPU of that number");
		return NULL;
	}

	dump = log->drafts.open[got->number[0]];
	if (dump && is_echo(dump, msr, got->value))
		return NULL;
	if (!dump || begins_dump(dump, msr)) {
		struct draft draft = new_draft(log, got->number[0]);

		draft.occasion = log->occasion;
		log->occasion = OCCASION_UNKNOWN;
		dump = drafts_add(&log->drafts, &draft);
	}
	dump->last_msr = msr;
	return &dump->draft;
}

static void add_register(struct log *log, const struct captures *got, u32 msr)
{
	struct draft *dump = dump_for(log, got, msr);

	if (dump && msr == LINE_ACTIVE) {
		dump->cpu.has_active = true;
		dump->cpu.active = got->value;
	} else if (dump) {
		*array_push(dump->cpu.regs, dump->cpu.nr_regs) =
			(struct pmudbg_reg){ got->value, msr, got->fault };
	}
}

/* 0 for a word that is no label. */
static u32 label_msr(const char *word)
{
	/* Kernels before 2.6.32 have "used". */
	if (!strcmp(word, "active") || !strcmp(word, "used"))
		return LINE_ACTIVE;
	for (const struct pmudbg_sysrq_label *known = pmudbg_sysrq_labels; known->label; known++)
		if (!strcmp(word, known->label))
			return known->msr;
	return 0;
}

static void on_label(void *log, const struct captures *got)
{
	u32 msr = label_msr(got->word);

	if (msr)
		add_register(log, got, msr);
}

static void on_counter(void *log, const struct captures *got)
{
	static const struct pmudbg_pmu_info v6 = { .kind = PMUDBG_PMU_INTEL, .version = 6 };

	if (got->number[1] >=
	    (got->kind == PMUDBG_ROLE_FIXED_COUNTER ? PMUDBG_MAX_FIXED : PMUDBG_MAX_GENERAL))
		complain(log, got, "no CPU has a counter of that number");
	else
		add_register(log, got, pmudbg_counter_msr(&v6, got->kind, got->number[1]));
}

static void on_damage(void *log, const struct captures *got)
{
	if (got->kind ? !strcmp(got->word, "ctrl") || !strcmp(got->word, "count") :
			label_msr(got->word))
		complain(log, got, "the value does not have its 16 hex digits");
}

static void on_title(void *log, const struct captures *got)
{
	struct pmudbg_pmu_info pmu;
	struct draft *dump = parse_title(got->rest, &pmu) ? dump_for(log, got, LINE_TITLE) : NULL;

	if (dump) {
		dump->titled = true;
		dump->cpu.pmu = pmu;
	}
}

/* "kernel HANDLER", "process PID NAME" or "process that has exited". */
static void add_owner(struct cpu_snapshot *cpu, unsigned int slot, const char *text)
{
	struct owner owner = { .slot = slot, .kind = PMUDBG_OWNER_PROCESS };
	const char *rest = text + strcspn(text, " ");
	char *end;

	rest += strspn(rest, " ");
	if (!strncasecmp(text, "kernel", 6)) {
		owner.kind = PMUDBG_OWNER_KERNEL;
		owner.handler = xstrdup(rest);
	} else if (!strncasecmp(text, "process", 7)) {
		owner.pid = strtoul(rest, &end, 10);
		owner.flags = end == rest ? PMUDBG_OWNER_F_EXITED : 0;
		owner.comm = end == rest ? NULL : xstrdup(end + !!*end);
	} else {
		cpu->owners_known |= !strncasecmp(text, "nobody", 6);
		return;
	}
	cpu->owners_known = true;
	*array_push(cpu->owners, cpu->nr_owners) = owner;
}

static void on_owner(void *data, const struct captures *got)
{
	struct log *log = data;
	u64 cpu = got->number[0];
	struct queued *dump = cpu < PMUDBG_MAX_CPUS ? log->drafts.open[cpu] : NULL;
	u64 slot = got->kind + got->number[1];

	if (dump && slot < PMUDBG_SLOTS &&
	    cpu_owner(&dump->draft.cpu, slot)->kind < PMUDBG_OWNER_PROCESS)
		add_owner(&dump->draft.cpu, slot, got->rest);
}

static void add_message(struct log *log, enum message_kind kind, u64 msr, const u64 *value)
{
	struct draft draft = new_draft(log, 0);
	char name[NAME_SIZE];

	if (msr != (u32)msr || !register_name(msr, name)) {
		log->input->other_msr = msr;
		assume(&log->input->about, "A message about MSR 0x%llx was passed over: that is no register of a core PMU.",
		       msr);
		return;
	}
	draft.message = kind;
	/* These two say that perf had not started the counter. */
	draft.cpu.has_active = kind == MESSAGE_FIRMWARE || kind == MESSAGE_INACTIVE;
	*array_push(draft.cpu.regs, draft.cpu.nr_regs) =
		(struct pmudbg_reg){ value ? *value : 0, msr, !value };
	drafts_add(&log->drafts, &draft);
}

static void on_fault(void *log, const struct captures *got)
{
	add_message(log, got->kind, got->number[0], NULL);
}

static void on_value(void *log, const struct captures *got)
{
	add_message(log, got->kind, got->number[0], &got->number[1]);
}

static void on_amd_status(void *log, const struct captures *got)
{
	add_message(log, got->kind, REG_AMD_GLOBAL_STATUS, &got->number[0]);
}

/* The handler says this whenever it gives up, and prints a dump before it only once. */
static void on_reset(void *data, const struct captures *got)
{
	struct log *log = data;
	struct draft draft = { .message = MESSAGE_RESET, .cpu.in_handler = true };
	struct queued *dump;
	const u64 *ctrl;

	if (got->number[0] >= PMUDBG_MAX_CPUS)
		return;
	dump = log->drafts.open[got->number[0]];
	ctrl = dump ? cpu_value(&dump->draft.cpu, REG_GLOBAL_CTRL) : NULL;
	if (dump && dump->draft.occasion != OCCASION_SYSRQ && !(ctrl && *ctrl)) {
		dump->draft.occasion = OCCASION_STUCK;
		return;
	}
	draft.cpu.cpu = got->number[0];
	draft.cpu.pmu.kind = PMUDBG_PMU_INTEL;
	drafts_add(&log->drafts, &draft);
}

static void on_occasion(void *log, const struct captures *got)
{
	((struct log *)log)->occasion = got->kind;
}

enum { NEWS_BOOT, NEWS_GUEST, NEWS_NO_PMU };

static void on_news(void *data, const struct captures *got)
{
	struct log *log = data;

	if (got->kind == NEWS_BOOT) {
		log->model.name = NULL;
		log->guest = false;
		log->occasion = OCCASION_UNKNOWN;
	} else if (got->kind == NEWS_GUEST) {
		log->guest = true;
	} else {
		drafts_add(&log->drafts, &(struct draft){
			.message = MESSAGE_NO_PMU,
			.cpu.pmu.flags = log->guest ? PMUDBG_PMU_F_HYPERVISOR : 0,
		});
	}
}

static void on_cpuid(void *log, const struct captures *got)
{
	/* Family 0xf is the K8's, the Pentium 4's and that of many a virtual CPU. */
	if (got->number[0] != 0xf)
		model_by_number(got->number[0], got->number[1], &((struct log *)log)->model);
}

static void on_banner(void *data, const struct captures *got)
{
	struct log *log = data;

	if (!log->model.name)
		model_by_banner(got->rest, &log->model);
}

static const struct phrase phrases[] = {
	{ "cpu#%d: gen-pmc%d ctrl: %v", on_counter, PMUDBG_ROLE_SELECTOR },
	{ "cpu#%d: gen-pmc%d count: %v", on_counter, PMUDBG_ROLE_COUNTER },
	{ "cpu#%d: fixed-pmc%d count: %v", on_counter, PMUDBG_ROLE_FIXED_COUNTER },
	{ "cpu#%d: gen-pmc%d owner: %s", on_owner, 0 },
	{ "cpu#%d: gen-pmc%d %w:", on_damage, true },
	{ "cpu#%d: fixed-pmc%d owner: %s", on_owner, PMUDBG_SLOT_FIXED },
	{ "cpu#%d: fixed-pmc%d %w:", on_damage, true },
	{ "cpu#%d: lbr owner: %s", on_owner, PMUDBG_SLOT_LBR },
	{ "cpu#%d: pmu: %s", on_title, 0 },
	{ "cpu#%d: %w: %v", on_label, 0 },
	{ "cpu#%d: %w:", on_damage, false },

	{ "rdmsr from %x", on_fault, MESSAGE_READ_FAULT },
	{ "wrmsr to %x (tried to write %x)", on_value, MESSAGE_WRITE_FAULT },
	{ "wrmsr to %x", on_fault, MESSAGE_WRITE_FAULT },
	{ "hw-pmu resources (msr %x is %x)", on_value, MESSAGE_FIRMWARE },
	{ "failed to access perfctr msr (msr %x is", on_fault, MESSAGE_BOOT_TEST },
	{ "perfcntrglobalstatus bits are set (%x)", on_amd_status, MESSAGE_RESERVED },
	{ "overflows for inactive pmcs: %x", on_amd_status, MESSAGE_INACTIVE },
	{ "software events only", on_news, NEWS_NO_PMU },
	{ "clearing pmu state on cpu#%d", on_reset, 0 },

	{ "irq loop stuck!", on_occasion, OCCASION_STUCK },
	{ "show regs", on_occasion, OCCASION_SYSRQ },
	{ "linux version %d.", on_news, NEWS_BOOT },
	{ "hypervisor detected", on_news, NEWS_GUEST },
	{ "pmu not available due to virtualization", on_news, NEWS_GUEST },
	{ "(family: %x, model: %x", on_cpuid, 0 },
	{ "(fam: %x, model: %x", on_cpuid, 0 },
	{ "performance events: %s", on_banner, 0 },
	{}
};

struct log *log_begin(struct input *input)
{
	struct log *log = xcalloc(1, sizeof(*log));

	log->input = input;
	log->drafts.input = input;
	phrase_init(&log->scanner, phrases, log);
	return log;
}

void log_add_line(struct log *log, const char *line, size_t length, unsigned long number)
{
	const char *end = line + length, *cr;

	/* A serial console may end its lines with CR alone. */
	for (; (cr = memchr(line, '\r', end - line)) && cr + 1 < end; line = cr + 1)
		phrase_scan(&log->scanner, line, cr - line, number);
	phrase_scan(&log->scanner, line, end - line, number);
}

void log_end(struct log *log)
{
	phrase_finish(&log->scanner);
	drafts_flush(&log->drafts);
	if (log->complaints > MAX_COMPLAINTS)
		notice("%s: %u more damaged lines were left out", log->input->name,
		       log->complaints - MAX_COMPLAINTS);
	free(log);
}
