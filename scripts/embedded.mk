# What these take in with .incbin, which the compiler's own list of dependencies misses.
$(BUILD)/obj/tools/compile/texts.S.o: $(addprefix kernel/measure/,platform/features.h plan/benchmark.h) \
	tools/compile/snippet_macros.inc
$(BUILD)/obj/tools/code/glue.S.o: $(wildcard tools/code/*.inc)
$(BUILD)/obj/tools/memcheck/text.S.o: tools/memcheck/main.inc
