# SPDX-License-Identifier: GPL-2.0
# Tests, fuzzers and benchmarks: see Documentation/testing.md.

PMUDBG_CACHE ?= $(HOME)/.cache/pmudbg
KSRC ?= $(PMUDBG_CACHE)/source
SHARED ?= $(wildcard $(abspath ../shared))
EVENT_FILES ?= $(PMUDBG_CACHE)/source-7.3/tools/perf/pmu-events/arch/x86
MESSAGE_SOURCE = $(PMUDBG_CACHE)/source-7.3
KERNEL ?= 6.1 6.12 7.3
INSTALL_PATH ?= $(BUILD)/kselftest_install
FUZZ_SECONDS ?= 120
DEBIAN13 ?= $(if $(SUITE),,yes)

T := $(BUILD)/selftests
TEST_ENV = env -u MACHINE -u KERNEL SRCTREE=$(CURDIR) SELFTESTS=$(CURDIR)/selftests \
	BUILT=$(abspath $(T)) FIXTURES=$(abspath $(T)/fixtures) KSRC=$(abspath $(KSRC)) \
	EVENT_FILES=$(EVENT_FILES) PMUDBG_EVENTS=$(EVENT_FILES) SHARED=$(SHARED) \
	PMUDBG_CACHE=$(PMUDBG_CACHE) KERNELS='$(KERNEL)' MACHINES='$(MACHINE)'
TEST_CFLAGS := $(TOOL_CFLAGS) -Iselftests/lib -isystem $(KSRC)/tools/testing/selftests
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# pick(WORDS, SOURCES): the sources that a word names, as FOLDER, NAME or FOLDER/NAME.
pick = $(sort $(foreach word,$1,$(foreach source,$2,$(if $(filter $(word), \
	$(call test_id,$(source)) $(subst /, ,$(call test_id,$(source)))),$(source)))))
test_id = $(patsubst %_test,%,$(basename $(1:selftests/%=%)))
programs = $(patsubst %.c,$(BUILD)/%,$(filter %.c,$1))
test_libs = $(TOOL_LIBS) $$(. selftests/lib/runner.sh; setting $1 libs)

HOST_TESTS := $(wildcard selftests/unit/*_test.c selftests/cli/*.sh)
VM_TESTS := $(wildcard $(foreach d,kselftest stress,selftests/$d/*_test.c selftests/$d/*.sh))
CRASH_TESTS := $(wildcard selftests/crash/*.sh)
FUZZERS := $(wildcard selftests/fuzz/*.c)
BENCHMARKS := $(wildcard selftests/bench/*.sh)
BENCH_PROGRAMS := $(call programs,$(wildcard selftests/bench/*.c))
FIXTURE_STAMPS := $(patsubst selftests/fixtures/%,$(T)/stamps/%,$(wildcard selftests/fixtures/*.[cS]))
LIBRARY_SOURCES := $(filter-out user/main.c,$(TOOL_SOURCES))
TESTLIB_SOURCES := $(wildcard selftests/lib/*.c)

.PHONY: check check-debug check-rt check-clang check-machines check-hardware check-headers
.PHONY: install-kselftests demo fuzz bench lint vm fixtures host-programs debian13
.PRECIOUS: $(PMUDBG_CACHE)/kernels/%/ready

# Packages, kernels and the kernel's source

packages-%:
	@scripts/install-packages tool $*

# Nothing is compiled before the goal's packages are there.
goal-packages = $(if $(filter $1,$(MAKECMDGOALS)),packages-$2)
PACKAGES := $(call goal-packages,check check-machines check-hardware bench,check) \
	$(call goal-packages,fuzz,fuzz) $(call goal-packages,vm,vm)
$(TOOL_OBJECTS) $(FIXTURE_STAMPS) $(T)/vm/model.bin $(T)/released/ready: | $(PACKAGES)

$(PMUDBG_CACHE)/debian13/ready: | packages-vm
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/fetch-debian13

$(PMUDBG_CACHE)/source/tools: | packages-vm
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/fetch-source

$(PMUDBG_CACHE)/source-7.3/tools/perf/pmu-events/arch/x86 $(MESSAGE_SOURCE)/kernel/events: | packages-vm
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/fetch-source 7.3

$(PMUDBG_CACHE)/qemu-plugin/ready: | packages-vm
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/fetch-qemu

$(PMUDBG_CACHE)/kernels/debug/ready: | $(PMUDBG_CACHE)/kernels/6.12/ready packages-debug-kernel
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/build-kernel debug

$(PMUDBG_CACHE)/kernels/clang/ready: | $(PMUDBG_CACHE)/kernels/6.12/ready packages-debug-kernel packages-clang-kernel
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/build-kernel clang

$(PMUDBG_CACHE)/kernels/%/ready: scripts/fetch-kernel | packages-vm
	PMUDBG_CACHE=$(PMUDBG_CACHE) scripts/fetch-kernel $*

MODULE_SOURCES := Kbuild VERSION $(shell find kmod lib include -name '*.[ch]' -o -name '*.sh' 2>/dev/null)
# Builds the target's folder for the kernel that is the first prerequisite. Debug information
# would slow the build, each boot and each insmod.
KBUILD = packaging/make-module $(<D)/build -s M=$(abspath $(@D)) W=1 CFLAGS_MODULE=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= \
	PAHOLE=$(<D)/usr/bin/pahole modules

# Kbuild writes beside the sources, so each kernel gets a tree of links to them.
$(BUILD)/module/%/pmudbg.ko: $(PMUDBG_CACHE)/kernels/%/ready $(MODULE_SOURCES)
	@scripts/link-module-tree $(@D)
	+$(KBUILD)
	@touch $@

$(BUILD)/module/changed-perf/pmudbg.ko: $(PMUDBG_CACHE)/kernels/7.3/ready $(MODULE_SOURCES)
	@scripts/link-module-tree $(@D)
	+$(KBUILD) KCFLAGS='-include $(abspath selftests/vm/changed-perf.h)'
	@touch $@

# The tool's code in three builds: as shipped, sanitized, and instrumented for libFuzzer

$(T)/plain/%.o: %.c | $(KSRC)/tools $(PACKAGES)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(T)/sanitized/%.o: %.c | $(KSRC)/tools $(PACKAGES)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(T)/fuzzing/%.o: %.c | $(PACKAGES)
	@mkdir -p $(@D)
	clang $(TEST_CFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(T)/plain.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/tool/%.o) $(TESTLIB_SOURCES:%.c=$(T)/plain/%.o)
$(T)/sanitized.a: $(patsubst %.c,$(T)/sanitized/%.o,$(LIBRARY_SOURCES) $(TESTLIB_SOURCES))
$(T)/fuzzing.a: $(LIBRARY_SOURCES:%.c=$(T)/fuzzing/%.o)
$(T)/plain.a $(T)/sanitized.a $(T)/fuzzing.a:
	@rm -f $@
	@$(AR) qcsT $@ $^

$(T)/sanitized/pmudbg: $(TOOL_SOURCES:%.c=$(T)/sanitized/%.o)
	$(CC) $(SANITIZE) -o $@ $^ $(TOOL_LIBS)

$(call programs,$(HOST_TESTS)): $(BUILD)/%: $(T)/sanitized/%.o $(T)/sanitized.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) -o $@ $^ $(call test_libs,$*.c)

$(call programs,$(VM_TESTS)) $(BENCH_PROGRAMS): $(BUILD)/%: $(T)/plain/%.o $(T)/plain.a
	@mkdir -p $(@D)
	$(CC) -o $@ $^ -Wl,--as-needed $(call test_libs,$*.c)

$(call programs,$(FUZZERS)): $(BUILD)/%: $(T)/fuzzing/%.o $(T)/fuzzing.a
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(call test_libs,$*.c)

# The tool of the last release. Where git does not have that commit, its tests skip.
$(T)/released/ready: selftests/data/released-commit
	@rm -rf $(@D) && mkdir -p $(@D)
	if git archive -o $(@D)/source.tar $$(cat $<) 2>/dev/null; then \
		tar -C $(@D) -xf $(@D)/source.tar && $(MAKE) -s -C $(@D) tool CFLAGS=-O0 LINK=shared && \
		ln -s user/pmudbg $(@D)/pmudbg-released && touch $@; fi

fixtures: $(FIXTURE_STAMPS)
$(T)/stamps/%: selftests/fixtures/% $(TESTLIB_SOURCES) $(wildcard selftests/*/*.h)
	@mkdir -p $(@D) $(T)/fixtures
	scripts/build-fixture $< $(T)/fixtures
	@touch $@

-include $(shell find $(T) -name '*.d' 2>/dev/null)
-include selftests/vm/vm.mk

# Goals

CHOSEN := $(call pick,$(or $(SUITE),unit cli crash kselftest stress), \
	$(HOST_TESTS) $(CRASH_TESTS) $(VM_TESTS))

CHOSEN_ON_HOST := $(filter $(HOST_TESTS),$(CHOSEN))

host-programs: $(call programs,$(CHOSEN_ON_HOST)) $(T)/sanitized/pmudbg

# The same once more, for the release whose libraries differ from Debian 12's.
debian13: $(PMUDBG_CACHE)/debian13/ready | $(KSRC)/tools
	@$(MAKE) --no-print-directory host-programs BUILD=$(BUILD)/debian13 CC=$(<D)/gcc SANITIZE=-Og

check: packages-check $(EVENT_FILES) $(call programs,$(CHOSEN)) fixtures \
		$(if $(CHOSEN_ON_HOST),host-programs $(if $(DEBIAN13),debian13)) \
		$(if $(filter $(CRASH_TESTS),$(CHOSEN)),$(T)/sanitized/pmudbg) \
		$(if $(filter-out $(HOST_TESTS),$(CHOSEN)),vm) \
		$(if $(filter %/message-source.sh,$(CHOSEN)),$(MESSAGE_SOURCE)/kernel/events) \
		$(and $(filter 7.3,$(KERNEL)),$(filter %/owners-unknown.sh,$(CHOSEN)), \
		      $(BUILD)/module/changed-perf/pmudbg.ko) \
		$(if $(filter %/released.sh %/lockdown.sh %/units-intel.sh,$(CHOSEN)),$(T)/released/ready)
	$(if $(CHOSEN),,$(error No test is named $(SUITE)))
	@$(TEST_ENV) BUILT_FOR_DEBIAN13=$(if $(DEBIAN13),$(abspath $(BUILD)/debian13/selftests)) \
		selftests/run $(CHOSEN_ON_HOST) $(filter-out $(HOST_TESTS),$(CHOSEN))

check-debug check-rt check-clang:
	@STRESS_SECONDS=10 $(MAKE) --no-print-directory check SUITE='$(or $(SUITE),crash kselftest stress)' \
		KERNEL=$(if $(filter check-rt,$@),6.12-rt,$(@:check-%=%))

KSELFTESTS := $(call pick,$(or $(SUITE),kselftest),$(VM_TESTS))

check-machines: packages-check $(call programs,$(KSELFTESTS)) fixtures vm
	@$(TEST_ENV) selftests/run-on-recordings $(KSELFTESTS)

install-kselftests: $(call programs,$(KSELFTESTS)) fixtures user/pmudbg $(T)/vm/pmuctl
	@rm -rf $(T)/staged
	@$(TEST_ENV) selftests/stage $(T)/staged $(KSELFTESTS)
	mkdir -p $(INSTALL_PATH)
	cp -rL $(T)/staged/. $(wildcard pmudbg.ko) $(INSTALL_PATH)

check-hardware: packages-check module
	@$(MAKE) --no-print-directory install-kselftests
	$(INSTALL_PATH)/run_kselftest.sh --tap pmudbg.tap

check-headers: packages-vm $(PMUDBG_CACHE)/kernels/6.1/ready $(PMUDBG_CACHE)/kernels/6.12/ready
	@$(TEST_ENV) sh -c '. selftests/lib/runner.sh; \
		{ run_test backports 3600 $(CURDIR)/selftests/install/backports.sh; \
		  run_test headers 7200 $(CURDIR)/scripts/check-headers; } | V=1 tally'

demo:
	@$(MAKE) -s vm KERNEL=6.12 >&2
	@$(TEST_ENV) selftests/vm/run -m alderlake -c 4 -a nmi_watchdog=1 -f selftests/vm/demo demo

CHOSEN_FUZZERS := $(call programs,$(call pick,$(or $(FUZZ),fuzz),$(FUZZERS)))

fuzz: packages-fuzz $(CHOSEN_FUZZERS)
	$(if $(CHOSEN_FUZZERS),,$(error No fuzzer is named $(FUZZ)))
	@scripts/run-fuzzers $(FUZZ_SECONDS) $(CHOSEN_FUZZERS)

CHOSEN_BENCHMARKS := $(call pick,$(or $(BENCH),bench),$(BENCHMARKS))

bench: packages-check packages-bench user/pmudbg $(BENCH_PROGRAMS) fixtures vm
	$(if $(CHOSEN_BENCHMARKS),,$(error No benchmark is named $(BENCH)))
	@set -e; for script in $(CHOSEN_BENCHMARKS); do echo "== $$script"; $(TEST_ENV) \
		PATH="$(CURDIR)/user:$(abspath $(T)/bench):$(abspath $(T)/fixtures):$$PATH" $$script; done

lint: packages-check packages-lint $(KERNEL:%=$(PMUDBG_CACHE)/kernels/%/ready) \
		$(PMUDBG_CACHE)/qemu-plugin/ready | $(KSRC)/tools
	@$(TEST_ENV) LINT_CFLAGS='$(subst ',,$(TEST_CFLAGS)) $(PLUGIN_INCLUDES)' scripts/lint $(FILES)
