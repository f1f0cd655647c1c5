# `make test-torch` compares with real PyTorch; `make deps-torch` installs that once, under build/.
# `make test` replays cases that were recorded from it.
TORCH_ENV := $(BUILD)/torch-env
TORCH_PYTHON ?= $(firstword $(wildcard $(TORCH_ENV)/bin/python) $(PYTHON))
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CHAINS ?= 5000
PIPELINES ?= 48
JOINS ?= 2000
TILERS ?= 200
SEED ?= 0
RECORDED := tests/torch/recorded

# conda-forge comes first, since its build for the CPU leaves out the GPU libraries.
INSTALL_WITH_CONDA = $(CONDA) create -y -q -p $(abspath $(TORCH_ENV)) --override-channels \
    -c conda-forge pytorch-cpu=2.13 'numpy>=2' einops
INSTALL_WITH_PIP = $(PYTHON) -m venv $(TORCH_ENV) && \
    $(TORCH_ENV)/bin/python -m pip install 'torch==2.13.*' 'numpy>=2' einops

.PHONY: deps-torch test-chains test-torch test-recorded test-claims test-following
deps-torch:
	$(if $(CONDA),$(INSTALL_WITH_CONDA),$(INSTALL_WITH_PIP))

test-chains: $(MULLION)
	@$(TORCH_PYTHON) -c 'import einops, numpy, torch' 2>/dev/null || \
	    { echo 'PyTorch, NumPy or einops is missing: run `make deps-torch`, or set TORCH_PYTHON'; exit 1; }
	$(TORCH_PYTHON) -B tests/torch/differential.py $(MULLION) --chains $(CHAINS) --seed $(SEED)

test-torch: test-chains
	$(TORCH_PYTHON) -B tests/torch/pieces.py $(MULLION) --seed $(SEED) --tuned
	$(TORCH_PYTHON) -B tests/torch/pipelines.py $(MULLION) --pipelines $(PIPELINES) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/layers.py $(MULLION) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/joins.py $(MULLION) --programs $(JOINS) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/tilers.py $(MULLION) --programs $(TILERS) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/loops.py $(MULLION) --programs $(TILERS) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/blends.py $(MULLION) --programs $(TILERS) --seed $(SEED)
	$(TORCH_PYTHON) -B tests/torch/claims.py $(MULLION) --real
	@$(MAKE) --no-print-directory test-following PYTHON=$(TORCH_PYTHON)
	@$(MAKE) --no-print-directory test-generated ONLY=test_module_guards PYTHON=$(TORCH_PYTHON)

# Each driver's `--record` has written the file of its name.
suites: test-recorded
test-recorded: $(addprefix recorded-,chains layers joins loops tilers blends programs)

recorded-chains: $(MULLION) always
	@$(PYTHON) -B tests/torch/replay.py $(MULLION) $(addprefix $(RECORDED)/,sample.jsonl found.jsonl)

recorded-layers: $(MULLION) always
	@$(PYTHON) -B tests/torch/layer_judge.py $(MULLION) $(RECORDED)/layers.jsonl

recorded-programs: $(MULLION) always
	@$(PYTHON) -B tests/torch/programs.py $(MULLION) --replay $(RECORDED)/programs.jsonl

recorded-%: $(MULLION) always
	@$(PYTHON) -B tests/torch/judge.py $(MULLION) $(RECORDED)/$*.jsonl

suites: test-claims
test-claims: $(MULLION)
	@$(PYTHON) -B tests/torch/claims.py $(MULLION)

# Follows help and safe fixes, and runs the code. Without PyTorch, only the NumPy half runs.
suites: test-following
test-following: $(MULLION)
	@if $(PYTHON) -c 'import numpy' 2>/dev/null; then MULLION=$(abspath $(MULLION)) SEED=$(SEED) \
	    $(PYTHON) -B -m unittest discover -s tests/torch; else echo 'No NumPy: skipped $@'; fi

# Generated Python files, under CPython with PyTorch and under Mullion.
.PHONY: test-programs
test-torch: test-programs
test-programs: $(MULLION)
	$(TORCH_PYTHON) -B tests/python/modules.py
	$(TORCH_PYTHON) -B tests/torch/programs.py $(MULLION) --seed $(SEED)
