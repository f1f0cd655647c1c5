# The worked example of docs/guides/generate.md.
EXAMPLE := $(BUILD)/example

.PHONY: example
suites: example

example: $(EXAMPLE)/run
	@$< $(EXAMPLE)/edges.pgm

$(EXAMPLE)/tiles.c: docs/example/tiles.yaml $(MULLION)
	@$(MULLION) check $< --format concise
	@$(MULLION) gen $< -o $(@D)
	@touch $@

$(EXAMPLE)/run: docs/example/main.c $(EXAMPLE)/tiles.c
	@$(CC) -std=c11 $(WARNINGS) $(GENERATED_CFLAGS) -I$(@D) $^ -lm -o $@

$(BUILD)/tidy/docs/example/main.ok: TIDY_FLAGS = -isystem $(EXAMPLE)
$(BUILD)/tidy/docs/example/main.ok: $(EXAMPLE)/tiles.c
