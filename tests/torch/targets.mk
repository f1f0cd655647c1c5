# `make test-torch` compares with real PyTorch; `make deps-torch` installs that once, under build/.
# `make test` replays cases that were recorded from it.
TORCH_VENV := $(BUILD)/torch-venv
TORCH_PYTHON ?= $(firstword $(wildcard $(TORCH_VENV)/bin/python) $(PYTHON))
CHAINS ?= 5000
SEED ?= 0

.PHONY: deps-torch test-torch test-recorded
deps-torch:
	$(PYTHON) -m venv $(TORCH_VENV)
	$(TORCH_VENV)/bin/python -m pip install -r tests/torch/requirements.txt

test-torch: $(MULLION)
	@$(TORCH_PYTHON) -c 'import einops, numpy, torch' 2>/dev/null || \
	    { echo 'PyTorch, NumPy or einops is missing: run `make deps-torch`, or set TORCH_PYTHON'; exit 1; }
	$(TORCH_PYTHON) -B tests/torch/differential.py $(MULLION) --chains $(CHAINS) --seed $(SEED)

suites: test-recorded
test-recorded: $(MULLION)
	@$(PYTHON) -B tests/torch/replay.py $(MULLION) $(wildcard tests/torch/recorded/*.jsonl)
