# Compiles and runs generated code. `make test-generated ONLY=test_stitch` runs one file, and
# `CASE=WORD` the tests with that in their name.
# The tests of generated Python are skipped unless PYTHON has NumPy and pytest.
GENERATED_TESTS := $(basename $(notdir $(wildcard tests/generated/test_*.py)))

# These choose their own compilers and flags, so a second run under the sanitizers would add little.
OWN_FLAGS := test_dispatch test_module_guards test_python test_small test_stack test_variants

.PHONY: test-generated
suites: test-generated
test-generated: $(addprefix generated-,$(or $(ONLY),$(filter-out $(if $(SANITIZED),$(OWN_FLAGS)),$(GENERATED_TESTS))))

generated-%: $(MULLION) always
	@MULLION=$(abspath $(MULLION)) CC='$(CC)' CXX='$(CXX)' SANITIZED=$(SANITIZED) \
	    GENERATED_CFLAGS='$(GENERATED_CFLAGS)' \
	    $(PYTHON) -B -m unittest discover -s tests/generated -p '$*.py' $(CASE:%=-k %)
