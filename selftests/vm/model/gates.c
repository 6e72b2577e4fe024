// SPDX-License-Identifier: GPL-2.0
/* The model's entries in the kernel's interrupt descriptor table, which all CPUs share. */
#include "model.h"

#define CR0_WRITE_PROTECT	BIT(16)
#define USER_INTERRUPT_GATE	0xee

struct gate {
	u16 low;
	u16 segment;
	u8 stack;
	u8 type;
	u16 middle;
	u64 high;
};

static struct gate *gate_of(int vector)
{
	u16 descriptor[8] __attribute__((aligned(8)));
	struct gate *table;

	/* Two bytes of limit, then the address. */
	asm volatile("sidt 6(%1); movq 8(%1), %0" : "=r" (table) : "r" (descriptor) : "memory");
	return &table[vector];
}

u64 gate_handler(int vector)
{
	const struct gate *gate = gate_of(vector);

	return gate->high << 32 | (u64)gate->middle << 16 | gate->low;
}

void set_cr0(u64 cr0)
{
	asm volatile("mov %0, %%cr0" : : "r" (cr0) : "memory");
}

u64 allow_writes(void)
{
	u64 cr0;

	asm volatile("mov %%cr0, %0" : "=r" (cr0));
	set_cr0(cr0 & ~CR0_WRITE_PROTECT);
	return cr0;
}

/* The table is read-only, and another CPU may take this very interrupt meanwhile. */
static void write_gate(int vector, struct gate gate, void (*entry)(void))
{
	u64 cr0, first_half;

	gate.low = (u64)entry;
	gate.middle = (u64)entry >> 16;
	gate.high = (u64)entry >> 32;
	__builtin_memcpy(&first_half, &gate, sizeof(first_half));

	cr0 = allow_writes();
	asm volatile("movq %0, 8(%2); movq %1, (%2)"
		     : : "r" (gate.high), "r" (first_half), "r" (gate_of(vector)) : "memory");
	set_cr0(cr0);
}

void open_call_gate(void)
{
	struct gate gate = { .segment = gate_of(VECTOR_NMI)->segment, .type = USER_INTERRUPT_GATE };

	write_gate(MODEL_VECTOR, gate, call_entry);
}

void divert_gate(int vector, void (*entry)(void), u64 *kernel_handler)
{
	if (*kernel_handler)
		return;
	*kernel_handler = gate_handler(vector);
	write_gate(vector, *gate_of(vector), entry);
}
