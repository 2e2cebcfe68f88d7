# The command, with a tap on its raw samples. See tests/recordings/README.md.
$(BUILD)/recorder: tests/bench/recorder.c $(call objects,obj,$(TOOL) $(CORE))
	@$(CC) $(HOSTED) -static -o $@ $^ -Wl,--wrap=experiment_visit,--wrap=block_read $(LIBPFM) -lm
