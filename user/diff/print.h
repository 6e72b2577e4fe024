/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMUDBG_DIFF_PRINT_H
#define PMUDBG_DIFF_PRINT_H

#include "core/json.h"
#include "diff/changes.h"

/* Neighbouring CPUs that changed alike share a heading. @time, if not NULL, starts each heading. */
void changes_print(const struct changes *changes, const char *time);
/* Adds the members of @change to @object. */
void json_add_change(struct json_object *object, const struct change *change);

#endif /* PMUDBG_DIFF_PRINT_H */
