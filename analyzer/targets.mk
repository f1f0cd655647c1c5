# The part of the evaluator's library that is written in Python becomes one table.
RECIPES := $(BUILD)/obj/analyzer/interpreter/library.inc
RECIPE_FOLDER := analyzer/interpreter/library

$(RECIPES): $(RECIPE_FOLDER)/recipes.awk $(sort $(wildcard $(RECIPE_FOLDER)/*.py.in))
	@mkdir -p $(@D)
	@awk -f $^ > $@

$(BUILD)/obj/$(RECIPE_FOLDER)/recipes.o $(BUILD)/tidy/$(RECIPE_FOLDER)/recipes.ok: $(RECIPES)
