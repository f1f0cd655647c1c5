# Timings of generated kernels. docs/performance.md has the method and the results.
BENCH_SETS ?= main
BENCH_CFLAGS ?= -O2 -march=native
BENCH_THREADS ?= 1 2
BENCH_OPTIONS = --cc '$(CC)' --cflags='$(BENCH_CFLAGS)'

.PHONY: bench bench-calls bench-peers
bench: $(MULLION)
	@$(PYTHON) -B bench/kernels.py $(MULLION) $(BENCH_SETS) $(BENCH_OPTIONS) --threads $(BENCH_THREADS)

bench-calls: $(MULLION)
	@$(PYTHON) -B bench/calls.py $(MULLION) $(BENCH_OPTIONS)

bench-peers: $(MULLION)
	@PYTHONPATH=bench $(TORCH_PYTHON) -B bench/peers/compare.py $(MULLION) $(BENCH_SETS) $(BENCH_OPTIONS)
