# SPDX-License-Identifier: GPL-2.0
CFLAGS ?= -O2 -g
TOOL_CFLAGS := -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 \
	-D_GNU_SOURCE -D'PMUDBG_VERSION="$(VERSION)"' -I. -Iuser -Iinclude/uapi
TOOL_LIBS := -lmnl -ljson-c -ldw -lelf -lpfm -lzstd -liberty
TOOL_SOURCES := $(sort $(wildcard lib/*.c user/*.c user/*/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(BUILD)/tool/%.o)

# Loading and relocating these would be two thirds of a dump. So where their archives are
# installed they are linked in, at a fixed address, unless LINK=shared.
ARCHIVES := json-c dw elf pfm zstd iberty z lzma bz2
MISSING_ARCHIVES = $(filter-out /%,$(foreach lib,$(ARCHIVES),$(shell $(CC) -print-file-name=lib$(lib).a)))
LINK ?= $(if $(MISSING_ARCHIVES),shared,static)
LINK_shared := $(TOOL_LIBS)
LINK_static := -no-pie $(ARCHIVES:%=-l:lib%.a) $(filter-out $(ARCHIVES:%=-l%),$(TOOL_LIBS))

tool: user/pmudbg

user/pmudbg: $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK_$(LINK))

$(BUILD)/tool/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(TOOL_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/tool/user/main.o: VERSION

-include $(TOOL_OBJECTS:.o=.d)
