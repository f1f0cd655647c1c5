# CPython vouches for the checks that the unit tests hold the evaluator to.
.PHONY: test-python-subset
suites: test-python-subset
test-python-subset:
	@$(PYTHON) -B tests/python/subset.py
	@$(PYTHON) -B tests/python/protocols.py
