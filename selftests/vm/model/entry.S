/* SPDX-License-Identifier: GPL-2.0 */
	.section .header, "a"
header:	/* struct image_header */
	.irp symbol, model, hook_cpuid, hook_read_msr, hook_write_msr
	.long \symbol - header
	.endr
	.irp symbol, hook_read_msr_safe, hook_write_msr_safe, hook_read_pmc
	.long \symbol - header
	.endr

/* Calls on_NAME(struct frame *), then goes where it says with the interrupt's frame intact. */
.macro ENTRY name
	.globl \name\()_entry
\name\()_entry:
	.irp register, rax, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
	push %\register
	.endr
	cld
	mov %rsp, %rdi
	call on_\name
	mov %rax, 9 * 8(%rsp)
	.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	pop %\register
	.endr
	ret
.endm

	.text
	ENTRY call
	ENTRY tick
	ENTRY step
	ENTRY invalid
	ENTRY breakpoint

/* Enters the kernel's safe write as its fault handler would, with -EIO and the same arguments. */
	.globl fail_write
fail_write:
	mov $-5, %eax
	mov %rcx, %r11
	mov %edi, %ecx
	jmp *%r11

/* Goes on at the tracepoint with its arguments, and with the frames that on_inline_write() leaves. */
	.globl trace_inline_write
trace_inline_write:
	mov %rsp, %rax
	.irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp, rax, rbx, rdx, rcx, rcx
	push %\register
	.endr
	mov %rsp, %rdi
	call on_inline_write
	.irp register, rcx, rcx, rdx, rbx, rcx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	pop %\register
	.endr
	mov %rcx, %rsp
	jmp *%rax

	.globl interrupt_return
interrupt_return:
	iretq

	.section .note.GNU-stack, "", @progbits
