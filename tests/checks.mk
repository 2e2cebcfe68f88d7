# Tests and benchmarks. Included by the Makefile.

.PHONY: test unit bench

SANITIZE = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
# Whatever can run on the host: all but what needs ring 0 or the firmware itself.
PORTABLE = $(CORE) $(call sources,tools/results tools/formats) tools/support/tool.c
RING0 = $(addprefix kernel/cpu/,core.c entry.S hw.c hw_code.S tables.c)
UNIT = $(PORTABLE) $(filter-out $(RING0),$(call sources,tests/unit tests/unit/* kernel/cpu kernel/devices kernel/ui)) \
	$(addprefix boot/,firmware.c display.c load_plan.c stick.c volume.c) $(addprefix kernel/,clock_check.c serve.c) \
	$(addprefix tools/os/linux/,system.c scheduling.c buffers.c perf.c files.c) tools/hosted/placement.c \
	$(call sources,tools/output) tools/nano/syntax.c tools/support/plan_text.c tools/explain/reasoning.c

$(BUILD)/unit-obj/%.o: % Makefile
	@mkdir -p $(@D)
	@echo "CC $< (sanitized)"
	@$(CC) $(NATIVE) $(EFI) $(INCLUDED) $(SANITIZE) -g1 $(UNIT_OPTIMISATION) -MMD -MP -c $< -o $@

# Compiling takes longer than testing, but for the few files where the tests spend their time.
UNIT_OPTIMISATION = -O0
$(addprefix $(BUILD)/unit-obj/,kernel/measure/stats/% kernel/measure/record/wire% tools/results/re% \
	tests/unit/sim_%): UNIT_OPTIMISATION = -O2

$(BUILD)/unit: $(call objects,unit-obj,$(UNIT))
	@$(CC) $(SANITIZE) -o $@ $^ $(call library,cmocka) -lm

$(BUILD)/read_screen: tests/e2e/read_screen.c $(addprefix $(BUILD)/obj/kernel/devices/,framebuffer.c.o font.S.o)
	@$(CC) $(HOSTED) -o $@ $^

$(BUILD)/stand_in: tests/stand_in/pmu.c $(call objects,obj,$(TOOL) $(CORE))
	@$(CC) $(NATIVE) -fno-stack-protector -static -o $@ $^ $(LIBPFM) -lm \
		$(foreach name,syscall mmap read close sigaction clock_gettime os_execute,-Wl,--wrap=$(name))

unit:
	@scripts/packages.sh build unit
	+@$(PARALLEL) $(BUILD)/unit
	@tests/run.sh --unit

test:
	@scripts/packages.sh build run unit test wine
	+@$(PARALLEL) all kernel $(BUILD)/unit $(BUILD)/replay $(BUILD)/read_screen $(BUILD)/stand_in $(BUILD)/recorder
	@tests/run.sh

$(BUILD)/peer: tests/bench/peer.cc
	$(CXX) -std=c++17 -O2 $< -o $@ -lbenchmark -pthread

bench:
	@scripts/packages.sh build run bench
	+@$(PARALLEL) all $(BUILD)/peer
	@missed=0; for script in tests/bench/*.sh; do $$script || missed=1; done; exit $$missed
