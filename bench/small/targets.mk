# `gen --small` beside the same loops written by hand.
SMALL := $(BUILD)/small
SMALL_LAYOUTS := audio_frames camera_tiles im2col_3x3 nchw_to_nhwc shifted_windows vit_patches

.PHONY: bench-small
bench-small: $(SMALL)/generated
	@$(CC) $(BENCH_CFLAGS) -I$(SMALL) bench/small/by_hand.c $(SMALL_LAYOUTS:%=$(SMALL)/%.c) \
	    -o $(SMALL)/by_hand
	@$(SMALL)/by_hand

$(SMALL)/generated: $(MULLION)
	@$(MULLION) gen $(SMALL_LAYOUTS:%=bench/workloads/main/%.yaml) --small --only gather -o $(@D) >/dev/null
	@touch $@

$(BUILD)/tidy/bench/small/by_hand.ok: TIDY_FLAGS = -isystem $(SMALL)
$(BUILD)/tidy/bench/small/by_hand.ok: $(SMALL)/generated
