# Lint. Every check is a target of one parallel make, and a file that has passed is checked again only when it changes.

.PHONY: lint lint-all lint-format format layers

ALL_FILES = $(sort $(shell find boot kernel benches tools tests scripts $(wildcard examples) -type f))
FORMATTED = $(filter %.c %.h %.cc,$(ALL_FILES))
SCRIPTS = .ci/run $(filter %.sh %.bash %.bats,$(ALL_FILES))
TIDIED = $(filter-out examples/% tests/samples/% tests/cases/% tools/os/windows/%,$(filter %.c %.cc,$(ALL_FILES)))
passed = $(patsubst %,$(BUILD)/$(1)/%.ok,$(2))

lint:
	@scripts/packages.sh build lint
	+@$(PARALLEL) --silent --keep-going BUILD=$(BUILD)/strict CFLAGS='-Werror -g0' lint-all

lint-all: lint-format layers $(BUILD)/baretick $(call passed,shellcheck,$(SCRIPTS)) $(call passed,tidy,$(TIDIED))

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

format:
	@clang-format -i $(FORMATTED)

layers: $(call objects,obj,$(CORE) $(IMAGE) $(TOOL))
	@scripts/check-layers.sh scripts/folders.txt $^

$(BUILD)/shellcheck/%.ok: % $(filter %.bash,$(SCRIPTS))
	@mkdir -p $(@D)
	@shellcheck --external-sources $<
	@touch $@

$(BUILD)/tidy/%: TIDY_FLAGS = $(HOSTED) $(EFI)
$(foreach folder,boot kernel benches tests/machines,$(BUILD)/tidy/$(folder)/%): TIDY_FLAGS = $(COMMON) $(EFI) -ffreestanding
$(BUILD)/tidy/%.cc.ok: TIDY_FLAGS = -std=c++17
# The analyser cannot see that Google Benchmark keeps what is registered with it.
$(BUILD)/tidy/tests/bench/peer.cc.ok: TIDY_OPTIONS = --checks=-clang-analyzer-cplusplus.NewDeleteLeaks

# Most of lint's time goes to the functions whose paths the analyser never exhausts. This is a third of its
# usual budget for one function; `make lint ANALYSER_STEPS=225000` gives it all.
ANALYSER_STEPS = 75000
ANALYSIS = -fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=$(ANALYSER_STEPS)

$(BUILD)/tidy/%.ok: % .clang-tidy
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $(TIDY_OPTIONS) $< -- $(ANALYSIS) $(TIDY_FLAGS) -Wp,-MMD,$(@:.ok=.d)
	@sed -i '1s|^[^:]*|$@|' $(@:.ok=.d)
	@touch $@
