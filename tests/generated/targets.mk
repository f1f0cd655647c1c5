# Compiles and runs generated code. `make test-generated ONLY=test_stitch` runs one file.
# The tests of generated Python are skipped unless PYTHON has NumPy and pytest.
.PHONY: test-generated
suites: test-generated

test-generated: $(MULLION)
	@MULLION=$(abspath $(MULLION)) CC='$(CC)' CXX='$(CXX)' \
	    GENERATED_CFLAGS='$(filter-out -g --coverage,$(CFLAGS))' \
	    $(PYTHON) -B -m unittest discover -s tests/generated -p '$(or $(ONLY),test_*).py'
