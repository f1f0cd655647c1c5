# Needs a GPU and nvcc, and for the peers a TORCH_PYTHON that has PyTorch for CUDA and PyYAML.
CUDA_SETS ?= main held_out

.PHONY: bench-cuda
bench-cuda: $(MULLION)
	@PYTHONPATH=bench $(PYTHON) -B bench/cuda/copies.py $(MULLION) $(CUDA_SETS)
	@PYTHONPATH=bench $(TORCH_PYTHON) -B bench/cuda/against_torch.py $(MULLION) $(CUDA_SETS)
