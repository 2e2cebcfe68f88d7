# Fuzzing with libFuzzer, and the replay of the kept inputs in `make test`. tests/fuzz/fuzz_NAME.c is the target NAME.

.PHONY: fuzz

FUZZ_SECONDS = 600
FUZZ_TARGETS = $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZED = $(PORTABLE) $(call sources,tools/assembly) tools/nano/syntax.c tools/support/plan_text.c kernel/serve.c \
	kernel/devices/acpi.c $(wildcard tests/fuzz/fuzz*.c)

$(BUILD)/replay: $(call objects,unit-obj,$(FUZZED) tests/fuzz/replay.c)
	@$(CC) $(SANITIZE) -o $@ $^ -lm

$(BUILD)/fuzz-obj/%.o: % Makefile
	@mkdir -p $(@D)
	@echo "CC $< (for fuzzing)"
	@$(if $(filter %.S,$<),$(CC) $(COMMON) $(INCLUDED),clang $(HOSTED) -O1 $(SANITIZE) -fsanitize=fuzzer-no-link $(UNTRACED)) -MMD -MP -c $< -o $@

# Tracing each comparison in these would take most of the time, and the dictionary has the words that they look for.
$(addprefix $(BUILD)/fuzz-obj/,benches/% kernel/measure/base/text.c.o kernel/measure/run/select.c.o): \
	UNTRACED = -fno-sanitize-coverage=trace-cmp

$(BUILD)/fuzzer: $(call objects,fuzz-obj,$(FUZZED))
	@clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ -lm

fuzz:
	@scripts/packages.sh build fuzz
	+@$(PARALLEL) --keep-going $(addprefix fuzz-,$(FUZZ_TARGETS))

# The names of the settings, of the records' fields and of directives, from the manual.
$(BUILD)/fuzz.dict: docs/settings.md docs/records.md docs/assembly.md
	@mkdir -p $(@D)
	@grep -oh '`[a-z0-9_.%-]\+[` ]' $^ | tr '` ' '""' | sed 's/^"--/"/' | sort -u >$@

# An input that fails is left as build/fuzz-NAME-crash-HASH. Once the fault is mended, it goes in tests/fuzz/inputs/NAME.
fuzz-%: $(BUILD)/fuzzer $(BUILD)/fuzz.dict
	@mkdir -p $(BUILD)/corpus-$*
	FUZZ_TARGET=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=16384 -timeout=10 -verbosity=0 -print_final_stats=1 \
		-dict=$(BUILD)/fuzz.dict -artifact_prefix=$(BUILD)/fuzz-$*- $(BUILD)/corpus-$* tests/fuzz/inputs/$* \
		$(if $(filter log plan,$*),tests/samples)
