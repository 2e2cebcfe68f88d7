# What these take in with .incbin, which the compiler's own list of dependencies misses.
$(BUILD)/obj/tools/compile/texts.S.o: $(addprefix kernel/measure/,platform/features.h plan/benchmark.h) \
	tools/compile/snippet_macros.inc
$(BUILD)/obj/tools/code/glue.S.o: $(wildcard tools/code/*.inc)
$(BUILD)/obj/tools/memcheck/text.S.o: tools/memcheck/main.inc
$(BUILD)/obj/tools/os/linux/preload.S.o: $(BUILD)/layout.so
$(BUILD)/obj/tools/os/linux/preload.S.o: private INCLUDED = -Wa,-I$(BUILD)

# With no library of its own, it takes what it calls from the program that it is loaded into, of whatever glibc.
$(BUILD)/obj/tools/os/preload/%: REQUIRED = -fPIC -fno-stack-protector -fno-lto
$(BUILD)/layout.so: $(BUILD)/obj/tools/os/preload/layout.c.o
	@echo "LD $@"
	@$(CC) -s -shared -nostdlib -o $@ $^
