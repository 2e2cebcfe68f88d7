# The table of isa.*, and the code that op.* takes from it. Only the generator links Zydis.

ISA_GENERATOR = $(call sources,scripts/isa)

$(BUILD)/obj/scripts/isa/%: FLAGS = $(NATIVE) $(call package,zydis,--cflags)

$(BUILD)/isa-generator: $(call objects,obj,$(ISA_GENERATOR))
	@echo "LD $@"
	@$(CC) $(LDFLAGS) -o $@ $^ $(call package,zydis,--libs,$(call library,Zydis))

# A pattern rule makes both in one run.
%/isa.bin %/isa_forms.inc: %/isa-generator benches/instructions.S
	@echo "GEN $*/isa.bin"
	@$< $*/isa.bin $*/isa_forms.inc $$(sed -n 's/^ISA .*", \([^,]*\).*/\1/p' benches/instructions.S)

ISA_USERS = $(foreach tree,obj unit-obj fuzz-obj windows,$(call objects,$(tree),benches/isa/table.S benches/instructions.S))
$(ISA_USERS): $(BUILD)/isa.bin $(BUILD)/isa_forms.inc
$(ISA_USERS): private COMMON += -I$(BUILD) -Wa,-I$(BUILD)
