# Fused value steps and scatter_add beside PyTorch, and a letterbox beside OpenCV too.
# docs/performance.md has the results.
.PHONY: bench-pipeline
bench-pipeline: $(MULLION)
	@CC='$(CC)' PYTHONPATH=bench $(TORCH_PYTHON) -B bench/pipeline/compare.py $(MULLION) --threads $(BENCH_THREADS)
	@CC='$(CC)' PYTHONPATH=bench:$$PYTHONPATH $(TORCH_PYTHON) -B bench/pipeline/letterbox.py $(MULLION)
