# Timings of generated kernels. docs/performance.md has the method and the results.
BENCH_SETS ?= main
BENCH_CFLAGS ?= -O2 -march=native
BENCH_THREADS ?= 1 2
BENCH_OPTIONS = --cc '$(CC)' --cflags='$(BENCH_CFLAGS)'
PEERS_PYTHONPATH = PYTHONPATH=bench:bench/peers$${PYTHONPATH:+:$$PYTHONPATH}

.PHONY: bench bench-calls bench-peers bench-table bench-way-back
bench: $(MULLION)
	@$(PYTHON) -B bench/kernels.py $(MULLION) $(BENCH_SETS) $(BENCH_OPTIONS) --threads $(BENCH_THREADS)

bench-way-back: $(MULLION)
	@$(PYTHON) -B bench/way_back.py $(MULLION) $(BENCH_SETS) $(BENCH_OPTIONS)

bench-calls: $(MULLION)
	@$(PYTHON) -B bench/calls.py $(MULLION) $(BENCH_OPTIONS)

bench-peers: $(MULLION)
	@$(PEERS_PYTHONPATH) $(TORCH_PYTHON) -B bench/peers/compare.py $(MULLION) $(BENCH_SETS) $(BENCH_OPTIONS)

bench-table: $(MULLION)
	@$(PEERS_PYTHONPATH) $(TORCH_PYTHON) -B bench/summary.py $(MULLION) $(BENCH_OPTIONS) \
	    --threads $(BENCH_THREADS)
