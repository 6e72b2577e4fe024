/* SPDX-License-Identifier: GPL-2.0 */
/* The list of perf's events, over netlink and in debugfs. */
#ifndef PMUDBG_EVENTS_H
#define PMUDBG_EVENTS_H

#include <linux/fs.h>

extern const struct file_operations pmudbg_events_fops;

#endif /* PMUDBG_EVENTS_H */
