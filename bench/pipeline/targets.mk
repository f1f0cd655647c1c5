# Fused value steps and scatter_add beside PyTorch. docs/performance.md has the results.
.PHONY: bench-pipeline
bench-pipeline: $(MULLION)
	@CC='$(CC)' PYTHONPATH=bench $(TORCH_PYTHON) -B bench/pipeline/compare.py $(MULLION) --threads $(BENCH_THREADS)
