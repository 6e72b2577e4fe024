/* SPDX-License-Identifier: GPL-2.0 */
/* Every id that a finding may have. Documentation/commands/doctor.md has an entry for each. */
#ifndef PMUDBG_DOCTOR_IDS_H
#define PMUDBG_DOCTOR_IDS_H

struct finding_id {
	const char *id;
	const char *summary;
};

/* Ends with an empty entry. */
extern const struct finding_id finding_ids[];

/* NULL if no finding has this id. */
const struct finding_id *finding_id_find(const char *id);

#endif /* PMUDBG_DOCTOR_IDS_H */
