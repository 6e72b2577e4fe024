// SPDX-License-Identifier: GPL-2.0
#include "core/util.h"
#include "system/kvm.h"

/* KVM clears the parameter where the hardware or the kernel cannot do it. */
bool mediated_vpmu_is_on(void)
{
	static const char *const modules[] = { "kvm_intel", "kvm_amd" };
	bool on = false;

	for (size_t i = 0; i < ARRAY_SIZE(modules) && !on; i++) {
		char *text = read_first_line("/sys/module/%s/parameters/enable_mediated_pmu", modules[i]);

		on = text && *text == 'Y';
		free(text);
	}
	return on;
}
