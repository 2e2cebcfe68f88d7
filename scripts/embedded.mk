# What these take in with .incbin, which the compiler's own list of dependencies misses.
$(BUILD)/obj/tools/compile/texts.S.o: $(addprefix kernel/measure/,platform/features.h plan/benchmark.h) \
	tools/compile/snippet_macros.inc
$(BUILD)/obj/tools/code/glue.S.o: $(wildcard tools/code/*.inc)
$(BUILD)/obj/tools/memcheck/text.S.o: tools/memcheck/main.inc
$(BUILD)/obj/tools/os/linux/preload.S.o: $(BUILD)/preload.so
$(BUILD)/obj/tools/os/linux/preload.S.o: private INCLUDED = -Wa,-I$(BUILD)

# It takes what it calls from the program that it is loaded into, of whatever glibc. Before 2.34, dlsym is in libdl.
$(BUILD)/obj/tools/os/preload/%: REQUIRED = -fPIC -fno-stack-protector -fno-lto
$(BUILD)/preload.so: $(call objects,obj,$(call sources,tools/os/preload))
	@echo "LD $@"
	@$(CC) -s -shared -nostdlib -o $@ $^ -Wl,--no-as-needed -l:libdl.so.2
