# baretick.exe: the same C as the Linux command, over tools/os/windows.

.PHONY: windows windows-where-possible no-mingw

MINGW = x86_64-w64-mingw32-gcc
HAVE_MINGW = command -v $(MINGW) >/dev/null
# Other folders of tools/ are for Linux only, and so is any file whose name ends in _linux.c.
WINDOWS_FOLDERS = cli formats hosted output results session support os os/windows
LINUX_ONLY = %_linux.c $(addprefix tools/,cli/image_command.c session/monitor.c support/process.c support/plan_text.c)
WINDOWS = $(CORE) $(filter-out $(LINUX_ONLY) %/statics.S,$(call sources,$(addprefix tools/,$(WINDOWS_FOLDERS))))
WINDOWS_FLAGS = $(HOSTED) -isystem $(BUILD)/windows/include -mno-ms-bitfields -D_WIN32_WINNT=0x0602 -DWIN32_LEAN_AND_MEAN

# The one header of Linux's folder that MinGW may see.
$(BUILD)/windows/include/jsmn.h:
	@mkdir -p $(@D)
	@ln -sf /usr/include/jsmn.h $@

$(BUILD)/windows/%.o: % Makefile scripts/windows.mk | $(BUILD)/windows/include/jsmn.h
	@mkdir -p $(@D)
	@echo "CC $< (for Windows)"
	@$(MINGW) $(WINDOWS_FLAGS) -g0 $(WARNINGS) $(filter -W%,$(CFLAGS)) -MMD -MP -c $< -o $@

$(BUILD)/windows/tools/formats/page_style.S.o: tools/formats/page.css

$(BUILD)/windows/first.o $(BUILD)/windows/last.o: $(BUILD)/windows/%.o: tools/os/windows/statics.S
	@mkdir -p $(@D)
	@$(MINGW) -DEDGE=$* -c $< -o $@

$(BUILD)/windows/manifest.o: tools/os/windows/manifest.rc
	@mkdir -p $(@D)
	@$(MINGW:gcc=windres) $< $@

$(BUILD)/baretick.exe: $(call objects,windows,first $(WINDOWS) last manifest)
	@echo "LD $@"
	@$(MINGW) -static -s -Wl,--no-insert-timestamp,--stack=0x800000,--wrap=fopen,--wrap=rename -o $@ $^

# Once it has been built, the stick carries it, and `make` keeps it from going stale.
$(BUILD)/baretick.img: $(wildcard $(BUILD)/baretick.exe)

windows:
	@scripts/packages.sh build windows
	+@$(PARALLEL) $(BUILD)/baretick.exe
	+@$(PARALLEL) all

# Without mingw-w64 or Wine, the benchmarks of baretick.exe skip themselves and say why.
test: windows
bench: windows-where-possible
windows-where-possible:
	@if $(HAVE_MINGW); then $(MAKE) --no-print-directory windows; fi

$(BUILD)/tidy/tools/os/windows/%: TIDY_FLAGS = $(WINDOWS_FLAGS) --target=x86_64-w64-mingw32 --sysroot=/usr/x86_64-w64-mingw32
lint-all: $(if $(shell command -v $(MINGW)),$(BUILD)/baretick.exe $(call passed,tidy,$(wildcard tools/os/windows/*.c)),no-mingw)
no-mingw:
	@echo "baretick.exe is not checked: $(MINGW) is not installed"
