# `make` builds build/mullion. Each folder's targets.mk adds the targets that belong to it.
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3
WARNINGS := -Wall -Wextra -Wshadow -Wpedantic -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
COMPILE_FLAGS := -std=c11 -D_XOPEN_SOURCE=700 -I. -I$(BUILD)/obj
LIBS := -lyaml -lpcre2-8 -lyajl -lutf8proc -lm

sources = $(sort $(shell find $(1) -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

MULLION := $(BUILD)/mullion
LIBRARY := $(BUILD)/libmullion.a
LIBRARY_SOURCES := $(filter-out cli/main.c,$(call sources,analyzer codegen cli))
TEMPLATES := $(patsubst %.in,$(BUILD)/obj/%.inc,$(shell find codegen cli -name '*.in'))

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all deps clean
all: $(MULLION)

$(MULLION): $(call objects,cli/main.c) $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@$(RM) $@
	@$(AR) qcs $@ $^

deps:
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' sh .ci/deps

# In `make -j deps test`, nothing is compiled until `deps` is done.
$(BUILD)/obj/%.o: %.c | $(TEMPLATES) $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(COMPILE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(TEMPLATES): $(BUILD)/obj/%.inc: %.in codegen/embed.awk | $(filter deps,$(MAKECMDGOALS))
	@mkdir -p $(@D)
	@awk -f codegen/embed.awk $< > $@

clean:
	$(RM) -r $(BUILD)

include $(sort $(wildcard */targets.mk */*/targets.mk)) tests/lint.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
