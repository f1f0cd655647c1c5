# `make lint`: formatting, clang-tidy with clang's own warnings, ruff and mypy, layers and call circles,
# and that each fault of `make test-mutants` still applies to the source.
RUFF ?= ruff
MYPY ?= mypy
C_FILES = $(sort $(shell find analyzer cli codegen tests bench docs -name '*.[ch]'))
TYPED_PYTHON = $(sort $(shell find $(filter-out build tests,$(patsubst %/,%,$(wildcard */))) tests/quality -name '*.py'))

.PHONY: lint lint-format lint-circles lint-python lint-mutants format
lint: lint-format lint-circles lint-python lint-mutants $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)
	@sh .ci/layers

lint-circles: $(call objects,$(LIBRARY_SOURCES))
	@$(PYTHON) -B tests/quality/circles.py $(BUILD)/obj $^

lint-python:
	$(RUFF) check .
	$(RUFF) format --check .
	MYPYPATH=bench:cli/packaging:tests/quality $(MYPY) --strict --ignore-missing-imports --explicit-package-bases \
		--cache-dir $(BUILD)/mypy $(TYPED_PYTHON)

lint-mutants:
	$(PYTHON) -B tests/quality/mutants.py

# A file that includes generated code sets TIDY_FLAGS, and makes its stamp depend on that code.
$(BUILD)/tidy/%.ok: %.c .clang-tidy | $(TEMPLATES)
	@mkdir -p $(@D)
	@$(CC) $(COMPILE_FLAGS) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(COMPILE_FLAGS) $(WARNINGS) -Werror $(TIDY_FLAGS) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@touch $@

format:
	clang-format -i $(C_FILES)
	$(RUFF) format .

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)
