# `make test-machines`: other people's emulators, loaders, compilers and systems. Too slow for `make test`.

.PHONY: test-machines
ifneq ($(filter test-machines,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

test-machines:
	@scripts/packages.sh build run test machines
	+@$(PARALLEL) all $(BUILD)/board_loader.efi
	+@$(PARALLEL) BUILD=$(BUILD)/clang CC=clang all >/dev/null
	@bats --timing tests/machines
	tests/machines/hardened.sh $(MAKE) test
	tests/machines/debian.sh trixie $(BUILD)/debian-13 sh -c 'apt-get update -qq && apt-get install -qq make && make test'

$(BUILD)/obj/tests/machines/%: FLAGS = $(FREESTANDING) $(EFI)

$(BUILD)/board_loader.elf: $(call objects,obj,tests/machines/board_loader.c boot/entry.S kernel/runtime.c)
