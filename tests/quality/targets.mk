# How good the tests are: the branches that they take, and the planted faults that they catch.
BRANCHES_BUILD := $(BUILD)/branches

# The program is not optimised, so that its branches are those of the source. Generated code is.
.PHONY: test-branches test-mutants
test-branches: | $(filter deps,$(MAKECMDGOALS))
	@find $(BRANCHES_BUILD) -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=$(BRANCHES_BUILD) CFLAGS='-O0 -g' \
		GENERATED_CFLAGS='$(GENERATED_CFLAGS)' CPPFLAGS=--coverage LDFLAGS=--coverage \
		suites test-cuda-host
	$(PYTHON) tests/quality/branches.py $(BRANCHES_BUILD)/obj

# `make test-mutants ONLY='loops layers'` plants the faults of some groups.
test-mutants:
	$(PYTHON) -B tests/quality/mutants.py $(BUILD)/mutants $(ONLY)
