// SPDX-License-Identifier: GPL-2.0
/*
 * QEMU drops a translation before the store that outdates it. With a thread for each CPU,
 * another may translate the old bytes in between, and so keep the INT3 that Linux puts into
 * code while it patches it. No real CPU does that, and Linux ends in "Oops: int3".
 */
#include "model.h"

#define PAGE_WRITABLE	BIT_ULL(1)
#define PAGE_DIRTY	BIT_ULL(6)

static u64 kernel_breakpoint;

void catch_stale_breakpoints(void)
{
	divert_gate(VECTOR_BREAKPOINT, breakpoint_entry, &kernel_breakpoint);
}

u64 on_breakpoint(struct frame *frame)
{
	u8 *code = (u8 *)frame->ip - 1;
	u64 cr0, *page;
	int shift;

	if (frame->cs & 3 || *code == INT3)
		return kernel_breakpoint;

	/* Any store drops the translation, and an atomic one cannot undo the next patch. */
	cr0 = allow_writes();
	asm volatile("lock orb $0, %0" : "+m" (*code) : : "cc");
	set_cr0(cr0);
	/* Linux would take a dirty read-only page for a shadow stack. */
	page = page_entry((u64)code, &shift);
	if (!(*page & PAGE_WRITABLE))
		__atomic_fetch_and(page, ~PAGE_DIRTY, __ATOMIC_SEQ_CST);
	frame->ip--;
	return (u64)interrupt_return;
}
