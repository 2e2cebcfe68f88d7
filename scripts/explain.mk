# The helper program of `explain`. Distributions have Zydis only as a shared library, so the static command carries this.

$(BUILD)/obj/tools/explain/helper/%: FLAGS = $(NATIVE) $(call package,zydis,--cflags)

$(BUILD)/explain-helper: $(call objects,obj,$(call sources,tools/explain/helper) kernel/measure/base/text.c)
	@echo "LD $@"
	@$(CC) -s $(LDFLAGS) -o $@ $^ $(call package,zydis,--libs,$(call library,Zydis))

$(BUILD)/obj/tools/explain/carried.S.o: $(BUILD)/explain-helper
$(BUILD)/obj/tools/explain/carried.S.o: private INCLUDED = -Wa,-I$(BUILD)
