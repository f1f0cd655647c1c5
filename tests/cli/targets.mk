# Tests of the command line. `make test-cli UPDATE=1` rewrites the transcripts in golden/, and
# `make test-cli ONLY=test_gen` runs one file.
FAULTY := $(BUILD)/tests/mullion-faulty
FAULTY_CALLS := main malloc write fsync rename
comma := ,

.PHONY: test-cli test-install
suites: test-cli

test-cli: $(MULLION) $(FAULTY) $(if $(SANITIZED)$(filter-out test_wheel,$(ONLY)),,wheel)
	@MULLION=$(abspath $(MULLION)) MULLION_FAULTY=$(abspath $(FAULTY)) UPDATE=$(UPDATE) \
	    SANITIZED=$(SANITIZED) $(PYTHON) -B -m unittest discover -s tests/cli -p '$(or $(ONLY),test_*).py'

# It builds the program afresh several times, so it is not among the suites.
test-install:
	@$(PYTHON) -B -m unittest discover -s tests/cli -p 'installation.py'

$(FAULTY): $(call objects,cli/main.c tests/cli/faults.c) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $(addprefix -Wl$(comma)--wrap=,$(FAULTY_CALLS)) $^ $(LIBS) -o $@
