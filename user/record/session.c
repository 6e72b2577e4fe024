// SPDX-License-Identifier: GPL-2.0
#include "module/attrs.h"
#include "record/session.h"

/* Each repeated attribute at its most, and room for the single ones. */
_Static_assert(PMUDBG_MAX_FILTER_TEXT + 8 * PMUDBG_MAX_PIDS + 40 * PMUDBG_MAX_COMPARISONS +
	       48 * PMUDBG_MAX_ENCODINGS + sizeof(struct cpulist) + 256 <= MODULE_BUFFER_SIZE,
	       "a request must fit the buffer");

static const u8 reply_policy[] = {
	[PMUDBG_A_SESSION_FD]	= MNL_TYPE_U32,
	[PMUDBG_A_STATUS]	= MNL_TYPE_NESTED,
	[PMUDBG_A_CGROUP_ID]	= MNL_TYPE_U64,
};

static const u8 status_policy[] = {
	[PMUDBG_A_STATUS_SEEN]		= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_KEPT]		= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_FILTERED]	= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_LOST]		= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_DROPPED]	= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_THROTTLED]	= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_TIME_ENABLED]	= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_TIME_RUNNING]	= MNL_TYPE_U64,
	[PMUDBG_A_STATUS_ERRORS]	= MNL_TYPE_U32,
	[PMUDBG_A_STATUS_HOTPLUGS]	= MNL_TYPE_U32,
	[PMUDBG_A_STATUS_CPUS_LEFT]	= MNL_TYPE_BINARY,
	[PMUDBG_A_STATUS_CPUS_JOINED]	= MNL_TYPE_BINARY,
	[PMUDBG_A_STATUS_CPUS_FAILED]	= MNL_TYPE_BINARY,
};

/* NULL if the reply is malformed or lacks it. */
static const struct nlattr *reply_attr(const struct nlmsghdr *reply, u16 type)
{
	const struct nlattr *attrs[ARRAY_SIZE(reply_policy)] = {};

	if (attrs_parse_reply(reply, attrs, reply_policy, ARRAY_SIZE(attrs)))
		return NULL;
	return attrs[type];
}

static void put_event(struct nlmsghdr *request, const struct event *event)
{
	for (size_t i = 0; i < event->count; i++) {
		struct nlattr *nest = mnl_attr_nest_start(request, PMUDBG_A_ENCODING);

		mnl_attr_put_u32(request, PMUDBG_A_ENCODING_TYPE, event->encodings[i].type);
		mnl_attr_put_u64(request, PMUDBG_A_ENCODING_CONFIG, event->encodings[i].config);
		mnl_attr_put_u64(request, PMUDBG_A_ENCODING_CONFIG1, event->encodings[i].config1);
		mnl_attr_put_u64(request, PMUDBG_A_ENCODING_CONFIG2, event->encodings[i].config2);
		mnl_attr_nest_end(request, nest);
	}
	mnl_attr_put_u32(request, PMUDBG_A_PRECISE, event->precise);
}

static void put_filter(struct nlmsghdr *request, const struct filter *filter)
{
	for (unsigned int i = 0; i < filter->program.count; i++) {
		const struct pmudbg_comparison *comparison = &filter->program.comparisons[i];
		struct nlattr *nest = mnl_attr_nest_start(request, PMUDBG_A_COMPARISON);

		mnl_attr_put_u32(request, PMUDBG_A_COMPARISON_CLAUSE, comparison->clause);
		mnl_attr_put_u32(request, PMUDBG_A_COMPARISON_TERM, comparison->term);
		mnl_attr_put_u32(request, PMUDBG_A_COMPARISON_OP, comparison->op);
		mnl_attr_put_u64(request, PMUDBG_A_COMPARISON_VALUE, comparison->value);
		mnl_attr_nest_end(request, nest);
	}
	if (filter->text)
		mnl_attr_put_strz(request, PMUDBG_A_FILTER_TEXT, filter->text);
}

/* Returns the flags that the target needs. */
static u32 put_target(struct nlmsghdr *request, const struct record_options *options,
		      int command_pid)
{
	if (options->some_cpus)
		mnl_attr_put(request, PMUDBG_A_CPU_MASK, sizeof(options->cpus), &options->cpus);
	for (size_t i = 0; i < options->pid_count; i++)
		mnl_attr_put_u32(request, PMUDBG_A_PID, options->pids[i]);
	if (options_cpu_wide(options) || options->pid_count)
		return 0;

	mnl_attr_put_u32(request, PMUDBG_A_PID, command_pid);
	return PMUDBG_RECORD_F_ENABLE_ON_EXEC;
}

static void put_start(struct nlmsghdr *request, const struct record_options *options,
		      const struct event *event, int command_pid)
{
	u32 flags = put_target(request, options, command_pid) | event->flags;

	put_event(request, event);
	put_filter(request, &options->filter);
	mnl_attr_put_u32(request, PMUDBG_A_RECORD_FLAGS,
			 flags | (options->thunks ? PMUDBG_RECORD_F_THUNKS : 0));
	if (options->period)
		mnl_attr_put_u64(request, PMUDBG_A_PERIOD, options->period);
	else
		mnl_attr_put_u32(request, PMUDBG_A_FREQUENCY, options->frequency);
	if (options->branch_filter)
		mnl_attr_put_u64(request, PMUDBG_A_BRANCH_FILTER, options->branch_filter);
	if (options->buffer_pages)
		mnl_attr_put_u32(request, PMUDBG_A_BUFFER_PAGES, options->buffer_pages);
}

static int take_fd(const struct nlmsghdr *reply, void *fd)
{
	const struct nlattr *attr = reply_attr(reply, PMUDBG_A_SESSION_FD);

	*(int *)fd = (int)attr_u32(attr);
	return attr ? 0 : -EBADMSG;
}

int session_start(struct module *module, const struct record_options *options, int command_pid)
{
	struct event event = options->event;
	int fd = -1, err;

	do {
		put_start(module_request(module, PMUDBG_CMD_RECORD_START, 0), options, &event,
			  command_pid);
		err = module_talk(module, take_fd, &fd);
	} while (err && event_relax(&event, err));

	return err ? fail("cannot sample %s: %s", event.name, module->problem) : fd;
}

static void take_cpus(struct cpulist *cpus, const struct nlattr *attr)
{
	if (attr)
		memcpy(cpus, mnl_attr_get_payload(attr),
		       min(sizeof(*cpus), (size_t)mnl_attr_get_payload_len(attr)));
}

int session_parse_status(const struct nlmsghdr *reply, void *data)
{
	const struct nlattr *nest = reply_attr(reply, PMUDBG_A_STATUS), *attr;
	const struct nlattr *attrs[ARRAY_SIZE(status_policy)] = {};
	struct session_status *status = data;

	if (!nest || attrs_parse_nest(nest, attrs, status_policy, ARRAY_SIZE(attrs)))
		return -EBADMSG;

	*status = (struct session_status){
		.seen = attr_u64(attrs[PMUDBG_A_STATUS_SEEN]),
		.kept = attr_u64(attrs[PMUDBG_A_STATUS_KEPT]),
		.filtered = attr_u64(attrs[PMUDBG_A_STATUS_FILTERED]),
		.lost = attr_u64(attrs[PMUDBG_A_STATUS_LOST]),
		.throttled = attr_u64(attrs[PMUDBG_A_STATUS_THROTTLED]),
		.time_enabled = attr_u64(attrs[PMUDBG_A_STATUS_TIME_ENABLED]),
		.time_running = attr_u64(attrs[PMUDBG_A_STATUS_TIME_RUNNING]),
		.errors = attr_u32(attrs[PMUDBG_A_STATUS_ERRORS]),
		.hotplugs = attr_u32(attrs[PMUDBG_A_STATUS_HOTPLUGS]),
	};
	take_cpus(&status->left, attrs[PMUDBG_A_STATUS_CPUS_LEFT]);
	take_cpus(&status->joined, attrs[PMUDBG_A_STATUS_CPUS_JOINED]);
	take_cpus(&status->failed, attrs[PMUDBG_A_STATUS_CPUS_FAILED]);

	mnl_attr_for_each_nested(attr, nest) {
		if (mnl_attr_get_type(attr) != PMUDBG_A_STATUS_DROPPED)
			continue;
		if (status->clause_count == ARRAY_SIZE(status->dropped))
			return -EBADMSG;
		status->dropped[status->clause_count++] = attr_u64(attr);
	}
	return 0;
}

int session_status(struct module *module, int fd, u8 command, struct session_status *status)
{
	mnl_attr_put_u32(module_request(module, command, 0), PMUDBG_A_SESSION_FD, fd);
	return module_talk(module, session_parse_status, status) ? fail("%s", module->problem) : 0;
}

static int take_cgroup_id(const struct nlmsghdr *reply, void *id)
{
	const struct nlattr *attr = reply_attr(reply, PMUDBG_A_CGROUP_ID);

	*(u64 *)id = attr_u64(attr);
	return attr ? 0 : -EBADMSG;
}

int session_cgroup_id(struct module *module, const char *path, u64 *id)
{
	mnl_attr_put_strz(module_request(module, PMUDBG_CMD_CGROUP_GET, 0), PMUDBG_A_CGROUP_PATH,
			  path);
	return module_talk(module, take_cgroup_id, id);
}

const struct pmudbg_sample *session_parse_sample(const void *bytes, size_t size)
{
	const struct pmudbg_sample *sample = bytes;

	if (size < sizeof(*sample) || sample->size > size || sample->size % sizeof(u64) ||
	    sample->size < sizeof(*sample) + sample->branch_count * sizeof(struct pmudbg_branch) ||
	    sample->comm[sizeof(sample->comm) - 1])
		return NULL;
	return sample;
}
