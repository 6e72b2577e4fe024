/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IMPLANT_H
#define IMPLANT_H

#include <stdio.h>

#include "selftests/vm/model/state.h"

/* Reads what selftests/vm/describe prints. */
void read_description(struct model *model, FILE *in);

#endif /* IMPLANT_H */
