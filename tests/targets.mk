# `make test` runs `suites` twice: as built, and under ASan and UBSan.
# With BRANCHES=1 the first run is `test-branches`, which also counts the branches that are taken.
# A folder joins in with a line such as `suites: test-cli` in its own targets.mk.
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(call sources,tests/unit))
GENERATED_CFLAGS = $(filter-out -g,$(CFLAGS))
TEST_SUPPORT := $(BUILD)/libsupport.a

.PHONY: always test suites test-unit test-sanitized
test: $(if $(BRANCHES),test-branches,suites)
	@$(MAKE) --no-print-directory test-sanitized

test-sanitized:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' SANITIZED=1 suites

suites: test-unit

test-unit: $(addsuffix .ran,$(UNIT_TESTS))

# The .ran file is never made, so the test runs each time.
$(BUILD)/tests/%_test.ran: $(BUILD)/tests/%_test always
	@$<

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
	@$(RM) $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/unit/%.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@
