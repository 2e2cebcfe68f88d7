# `make` builds and installs nothing. run, test, lint, compare, bench and fuzz first install the packages they need.

ifeq ($(origin CC),default)
CC = gcc
endif
BUILD = build
JOBS := $(shell nproc)
PARALLEL = $(MAKE) --no-print-directory $(if $(findstring -j,$(MAKEFLAGS)),,-j$(JOBS))

# package NAME,OPTION,FALLBACK: what pkg-config says, where the package has a file for it.
package = $(or $(strip $(shell pkg-config $(2) $(1) 2>/dev/null)),$(3))
STB_INCLUDE := $(patsubst -I%,%,$(call package,stb,--cflags-only-I,/usr/include/stb))
EFI_INCLUDE := $(call package,gnu-efi,--variable=includedir,/usr/include)/efi
EFI_LIB := $(patsubst %/,%,$(dir $(firstword $(wildcard $(addsuffix /crt0-efi-x86_64.o, \
	$(call package,gnu-efi,--variable=libdir) /usr/lib /usr/lib64 /usr/lib64/gnuefi /usr/lib/gnuefi/x64)) /usr/lib/.)))
# The command is static. Where there is no static libpfm, it knows no vendors' names for events.
LIBPFM := $(wildcard $(shell $(CC) -print-file-name=libpfm.a 2>/dev/null))
export FONTS ?= /usr/share/consolefonts /usr/share/kbd/consolefonts /usr/lib/kbd/consolefonts

# Callbacks ignore their context, and designated initialisers leave fields zero, both by design.
WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
COMMON = -std=c11 -O2 -g -I. -isystem $(STB_INCLUDE) -fno-math-errno
# The core sees neither libc's headers nor the firmware's, so a slip in the layering fails the build. Its objects go
# into both the image and the command: the two run the same machine code.
FREESTANDING = $(COMMON) -ffreestanding -nostdinc -isystem $(shell $(CC) -print-file-name=include) $(BARE)
BARE = -fpie -fplt -fvisibility=hidden -mno-red-zone -fno-stack-protector -fno-stack-clash-protection -fcf-protection=none \
	-fno-exceptions -fno-asynchronous-unwind-tables -fno-lto
EFI = -isystem $(EFI_INCLUDE) -isystem $(EFI_INCLUDE)/x86_64 -DGNU_EFI_USE_MS_ABI -fshort-wchar
HOSTED = $(COMMON) -D_GNU_SOURCE
# A compiler with a sysroot of its own, such as conda-forge's, takes from the system only what that lacks.
NATIVE = $(HOSTED) -idirafter /usr/include
library = $(or $(firstword $(wildcard $(shell $(CC) -print-file-name=lib$(1).so) \
	$(addsuffix /lib$(1).so,/usr/lib/x86_64-linux-gnu /usr/lib64 /usr/lib))),-l$(1)) -Wl,--allow-shlib-undefined

sources = $(sort $(foreach folder,$(1),$(wildcard $(folder)/*.c $(folder)/*.S)))
objects = $(patsubst %,$(BUILD)/$(1)/%.o,$(2))
CORE = $(call sources,kernel/measure/* benches benches/*)
IMAGE = $(call sources,boot kernel kernel/cpu kernel/devices kernel/ui)
TOOL = $(filter-out $(if $(LIBPFM),%/no_event_names.c,%/event_names.c),$(call sources,tools/* tools/os/linux))

.PHONY: all run kernel compare clean
.DELETE_ON_ERROR:
# These build through a make of their own, which must not race with another goal of this one.
ifneq ($(filter run compare test unit lint bench fuzz windows install dist,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

all: $(BUILD)/baretick.efi $(BUILD)/baretick.img $(BUILD)/baretick

$(BUILD)/obj/boot/%: FLAGS = $(FREESTANDING) $(EFI)
$(BUILD)/obj/kernel/% $(BUILD)/obj/benches/%: FLAGS = $(FREESTANDING)
$(BUILD)/obj/tools/%: FLAGS = $(NATIVE) -DEFI_APPLICATION='"$(BUILD)/baretick.efi"'
# REQUIRED follows CFLAGS, where distributions put their hardening.
$(BUILD)/obj/boot/% $(BUILD)/obj/kernel/% $(BUILD)/obj/benches/%: REQUIRED = $(BARE)
# A canary is read through FS, and these signal handlers run while FS is the measured code's.
$(call objects,obj,tools/os/linux/worker.c tools/os/linux/programs.c): REQUIRED = -fno-stack-protector -fno-lto
$(BUILD)/obj/tools/media/embedded.S.o: $(BUILD)/baretick.efi tools/media/stick_readme.txt
$(BUILD)/obj/tools/formats/page_style.S.o: tools/formats/page.css

# Clang's own assembler reads some Intel syntax otherwise, and timed code has to be the same bytes from either compiler.
ifneq ($(findstring clang,$(shell $(CC) --version)),)
$(BUILD)/%.S.o: COMMON += -fno-integrated-as
endif

$(BUILD)/%/kernel/devices/font.S.o: INCLUDED = -Wa,-I$(BUILD)
$(foreach tree,obj unit-obj,$(BUILD)/$(tree)/kernel/devices/font.S.o): $(foreach size,8x16 12x24 16x32,$(BUILD)/spleen-$(size).psf)

$(BUILD)/%.psf:
	@mkdir -p $(@D)
	@gzip -dcf $(or $(firstword $(wildcard $(FONTS:%=%/$*.psfu*))), \
		$(error $*.psfu is missing: install the Spleen console font, or name its folder with FONTS=)) >$@

$(BUILD)/obj/%.o: % Makefile
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(FLAGS) $(INCLUDED) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(REQUIRED) -MMD -MP -c $< -o $@

$(BUILD)/baretick.elf: $(call objects,obj,$(IMAGE) $(CORE))

$(BUILD)/%.elf: linker.ld
	@echo "LD $@"
	@ld -pie --no-dynamic-linker -z text -z noexecstack -T linker.ld -o $@ \
		$(EFI_LIB)/crt0-efi-x86_64.o $(filter %.o,$^) -L$(EFI_LIB) -lgnuefi

$(BUILD)/%.efi: $(BUILD)/%.elf scripts/check-image.sh scripts/mark-nx.sh
	objcopy --strip-all -j .text -j .rodata -j .reloc -j .rela -j .dynamic -j .data -O efi-app-x86_64 $< $@
	scripts/mark-nx.sh $@
	scripts/check-image.sh $< $@

$(BUILD)/baretick: $(call objects,obj,$(TOOL) $(CORE))
	@echo "LD $@"
	@$(CC) -static $(LDFLAGS) -o $@ $^ $(LIBPFM) -lm

$(BUILD)/baretick.img: $(BUILD)/baretick
	$< image $@

run:
	@scripts/packages.sh build run
	+@$(PARALLEL) all
	$(BUILD)/baretick run --on qemu $(ARGS)

kernel:
	@scripts/fetch-kernel.sh $(BUILD)/vmlinuz

# One plan on one virtual machine, with no OS and then under Linux. Exact guest time leaves only the OS to differ.
COMPARE_PLAN = timer.lfence lea.r32.latency noise.gaps --samples 20000 --duration 0.2 --icount 3
compare:
	@scripts/packages.sh build run
	+@$(PARALLEL) all kernel
	$(BUILD)/baretick run $(COMPARE_PLAN) --on qemu -o $(BUILD)/bare.jsonl
	$(BUILD)/baretick run $(COMPARE_PLAN) --on qemu-linux -o $(BUILD)/linux.jsonl
	$(BUILD)/baretick compare $(BUILD)/bare.jsonl $(BUILD)/linux.jsonl --html $(BUILD)/compare.html
	@echo "The page is $(BUILD)/compare.html"

clean:
	rm -rf $(BUILD)

-include tests/checks.mk
-include $(wildcard scripts/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
