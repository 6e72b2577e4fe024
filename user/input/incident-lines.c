// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <strings.h>

#include "input/incident-lines.h"

#define DAMAGED	"the line about a write is damaged or cut off"

enum key { TIME, MSR, VALUE, PREVIOUS, HELD, FAILED, REMOTE, SOURCE, PID, TID, NR_KEYS };

static const char *const keys[NR_KEYS] = {
	"time", "msr", "value", "previous", "held", "failed", "remote", "source", "pid", "tid",
};

/* Seconds with all nine decimals. */
static bool parse_time(const char *text, u64 *time)
{
	size_t whole = strspn(text, "0123456789");

	if (!whole || whole > 10 || text[whole] != '.' || strlen(text + whole + 1) != 9 ||
	    strspn(text + whole + 1, "0123456789") != 9)
		return false;
	*time = strtoull(text, NULL, 10) * 1000000000 + strtoull(text + whole + 1, NULL, 10);
	return true;
}

static bool parse_source(const char *text, u64 *source)
{
	for (*source = 0; pmudbg_source_names[*source]; ++*source)
		if (!strcasecmp(text, pmudbg_source_names[*source]))
			return true;
	return false;
}

/* Takes one KEY=VALUE. A key from a later release is passed over. */
static bool parse_pair(char *word, u64 values[NR_KEYS], unsigned int *given)
{
	const char *name = strsep(&word, "=");
	enum key key = 0;

	if (!word)
		return false;
	while (key < NR_KEYS && strcasecmp(name, keys[key]) != 0)
		key++;
	if (key == NR_KEYS)
		return true;

	*given |= BIT(key);
	if (key == TIME)
		return parse_time(word, &values[key]);
	if (key == SOURCE)
		return parse_source(word, &values[key]);
	return parse_u64(word, &values[key]);
}

static bool parse_pairs(const char *text, size_t length, u64 values[NR_KEYS], unsigned int *given)
{
	char *copy = must(strndup(text, length)), *rest = copy;
	bool good = true;

	while (rest && good) {
		char *word = strsep(&rest, " \t\xc2\xa0");

		good = !*word || parse_pair(word, values, given);
	}
	free(copy);
	return good;
}

const char *incident_add_write_line(struct incident *incident, const char *text)
{
	const unsigned int required = BIT(TIME) | BIT(MSR) | BIT(SOURCE);
	const char *comm = strcasestr(text, "comm=");
	u64 values[NR_KEYS] = {};
	struct msr_write *write;
	unsigned int given = 0;

	if (incident->nr_writes == MAX_INCIDENT_WRITES)
		return "the incident has more writes than the module keeps";
	if (!parse_pairs(text, comm ? (size_t)(comm - text) : strlen(text), values, &given) ||
	    (given & required) != required || !comm != !(given & BIT(PID)) ||
	    (values[MSR] | values[PID] | values[TID]) > UINT32_MAX)
		return DAMAGED;

	write = array_push(incident->writes, incident->nr_writes);
	*write = (struct msr_write){
		.time = values[TIME], .cpu = incident->cpu, .msr = values[MSR],
		.value = values[VALUE], .previous = values[PREVIOUS], .held = values[HELD],
		.source = values[SOURCE], .pid = values[PID], .tid = values[TID],
		.flags = (given & BIT(VALUE) ? 0 : PMUDBG_WRITE_F_HIDDEN) |
			 (given & BIT(PREVIOUS) ? PMUDBG_WRITE_F_PREVIOUS : 0) |
			 (given & BIT(HELD) ? PMUDBG_WRITE_F_HELD : 0) |
			 (values[FAILED] ? PMUDBG_WRITE_F_FAILED : 0) |
			 (values[REMOTE] ? PMUDBG_WRITE_F_REMOTE : 0) |
			 (comm ? 0 : PMUDBG_WRITE_F_INTERRUPT),
	};
	if (comm)
		snprintf(write->comm, sizeof(write->comm), "%s", comm + strlen("comm="));
	return NULL;
}

const char *incident_add_stack_line(struct incident *incident, const char *text)
{
	struct msr_write *write;

	if (!incident->nr_writes)
		return "a stack comes before any write";
	write = &incident->writes[incident->nr_writes - 1];
	if (write->stack_size > MAX_SAVED_STACK)
		return "the stack is deeper than the module keeps";
	write_add_frame(write, text);
	return NULL;
}
