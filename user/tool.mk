# SPDX-License-Identifier: GPL-2.0
CFLAGS ?= -O2 -g
TOOL_CFLAGS := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	-D_GNU_SOURCE -D'PMUDBG_VERSION="$(VERSION)"' -I. -Iuser -Iinclude/uapi
TOOL_LIBS := -lmnl -ljson-c -ldw -lelf -lpfm -lzstd -liberty
TOOL_SOURCES := $(sort $(wildcard lib/*.c user/*.c user/*/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/tool/%.o)

tool: user/pmudbg

user/pmudbg: $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/tool/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tool/user/main.o: VERSION

-include $(TOOL_OBJECTS:.o=.d)
