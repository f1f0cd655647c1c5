# Generated CUDA. `test-cuda-host` needs no GPU, and uses nvcc if it finds one. `test-cuda` needs both.
NVCC ?= nvcc
CUDA_PYTHON = MULLION=$(abspath $(MULLION)) CC='$(CC)' CXX='$(CXX)' NVCC='$(NVCC)' $(PYTHON) -B

.PHONY: test-cuda test-cuda-host
test-cuda-host: $(MULLION)
	@$(CUDA_PYTHON) -m unittest discover -s tests/cuda -p '$(or $(ONLY),test_*).py' $(CASE:%=-k %)

test-cuda: $(MULLION)
	@$(CUDA_PYTHON) tests/cuda/on_device.py
	@$(MAKE) --no-print-directory test-cuda-host ONLY=test_module PYTHON=$(TORCH_PYTHON)
