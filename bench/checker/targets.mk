# `make bench-checker`; with TORCH_PYTHON set, PyTorch is timed in the same run.
.PHONY: bench-checker
bench-checker: $(MULLION)
	$(PYTHON) bench/checker/run.py $(MULLION) $(if $(wildcard $(TORCH_PYTHON)),--torch-python $(TORCH_PYTHON))
