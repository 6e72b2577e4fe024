/* SPDX-License-Identifier: GPL-2.0 */
OUTPUT_FORMAT(binary)
SECTIONS
{
	.text 0 : { *(.header) *(.text .text.*) *(.rodata .rodata.*) }
	/* QEMU translates a page's code again after each write to that page. */
	.data ALIGN(4096) : { *(.data) *(.bss) BYTE(0) }
	.pointers : { *(.data.rel*) *(.got*) }
	ASSERT(SIZEOF(.pointers) == 0, "the model's static data holds a pointer")
	/DISCARD/ : { *(*) }
}
