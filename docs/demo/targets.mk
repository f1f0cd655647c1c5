# `make demo`: a faulty spec is checked, fixed, reported on, and turned into C that is run.
DEMO := $(BUILD)/demo
FAULTY_SPEC := specs/mistakes/dropped-edge.yaml

.PHONY: demo
demo: $(MULLION)
	@mkdir -p $(DEMO) && cp $(FAULTY_SPEC) $(DEMO)/tiles.yaml
	@printf '\n1. Check a spec that loses the edge of each frame.\n\n'
	$(MULLION) check $(DEMO)/tiles.yaml; test $$? = 1
	@printf '\n2. Fix it, and report on its memory.\n\n'
	$(MULLION) check $(DEMO)/tiles.yaml --fix --unsafe-fixes
	$(MULLION) report $(DEMO)/tiles.yaml
	@printf '\n3. Generate its C, and run that.\n\n'
	$(MULLION) gen $(DEMO)/tiles.yaml -o $(DEMO)
	$(CC) -O2 -I$(DEMO) docs/demo/demo.c $(DEMO)/tiles.c -o $(DEMO)/demo
	$(DEMO)/demo
	@printf '\n4. Run the generated tests.\n\n'
	$(CC) -O2 $(DEMO)/tiles_test.c $(DEMO)/tiles.c -lcmocka -lm -o $(DEMO)/tiles_test
	$(DEMO)/tiles_test

$(BUILD)/tidy/demo/tiles.h: $(MULLION)
	@mkdir -p $(@D) && cp $(FAULTY_SPEC) $(@D)/tiles.yaml
	@$(MULLION) gen $(@D)/tiles.yaml -o $(@D) >/dev/null
$(BUILD)/tidy/docs/demo/demo.ok: $(BUILD)/tidy/demo/tiles.h
$(BUILD)/tidy/docs/demo/demo.ok: TIDY_FLAGS := -I$(BUILD)/tidy/demo
