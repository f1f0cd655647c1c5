# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS; `make fuzz-layout` runs one.
# inputs/ has the seeds and each input that once found a fault, and `make test` replays them.
FUZZ_TARGETS := spec config layout interpreter loops layers scan
FUZZ_SECONDS ?= 1200
FUZZ_BUILD := $(BUILD)/fuzzing
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_HARNESS := tests/fuzz/harness.c tests/fuzz/promises.c
fuzz_inputs = $(wildcard tests/fuzz/inputs/$(1)/*)

.PHONY: fuzz fuzzers test-fuzz-inputs
fuzz: $(addprefix fuzz-,$(FUZZ_TARGETS))

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='$(FUZZ_FLAGS)' \
		$(addprefix $(FUZZ_BUILD)/fuzzer-,$(FUZZ_TARGETS))

fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/fuzzer-$* -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=20 \
		-dict=tests/fuzz/words.dict -artifact_prefix=$(FUZZ_BUILD)/$*- \
		$(FUZZ_BUILD)/corpus/$* tests/fuzz/inputs/$* $(if $(filter spec layout,$*),specs)

$(BUILD)/fuzzer-%: $(call objects,tests/fuzz/%.c $(FUZZ_HARNESS) tests/fuzz/mutate.c) $(LIBRARY)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/replay-%: $(call objects,tests/fuzz/%.c $(FUZZ_HARNESS) tests/fuzz/replay.c) $(LIBRARY)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

suites: test-fuzz-inputs
test-fuzz-inputs: $(addprefix $(BUILD)/replay-,$(FUZZ_TARGETS))
	@$(foreach target,$(FUZZ_TARGETS),$(BUILD)/replay-$(target) $(call fuzz_inputs,$(target)) &&) true
