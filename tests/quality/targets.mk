# How good the tests are: the branches that they take, and the planted faults that they catch.
COVERAGE_BUILD := $(BUILD)/coverage

.PHONY: coverage test-mutants
coverage:
	@find $(COVERAGE_BUILD) -name '*.gcda' -delete 2>/dev/null || true
	@$(MAKE) --no-print-directory BUILD=$(COVERAGE_BUILD) CC=gcc CFLAGS='-O0 -g' \
		CPPFLAGS=--coverage LDFLAGS=--coverage suites
	$(PYTHON) tests/quality/coverage.py $(COVERAGE_BUILD)/obj

test-mutants:
	$(PYTHON) tests/quality/mutants.py $(BUILD)/mutants
