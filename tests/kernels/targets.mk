# Kernels for random index maps, against a plain evaluation of each map.
# For a longer run: make test-kernels-all KERNEL_SEED=1000 KERNEL_CASES=300
KERNEL_SEED ?= $(if $(SANITIZED),500,0)
KERNEL_CASES ?= $(if $(SANITIZED),30,60)
KERNEL_DIR := $(BUILD)/kernels/$(KERNEL_SEED)+$(KERNEL_CASES)
KERNEL_FLAGS = -std=c11 -I. -Wall -Wextra -Wconversion -Wshadow -Wpedantic -Werror \
	$(GENERATED_CFLAGS)
OPENMP = $(shell $(CC) -fopenmp -E -include omp.h -x c /dev/null >/dev/null 2>&1 && echo -fopenmp)

# A variant is a compiler with its flags, and what runs its programs.
kernel_cc.native = $(CC) -march=native $(OPENMP)
kernel_cc.avx2 = $(CC) -mavx2
kernel_runner.avx2 = $(if $(shell grep -sm1 avx2 /proc/cpuinfo),,echo compiled but not run:)
kernel_cc.baseline = $(CC)
kernel_cc.clang = clang -march=native
kernel_cc.portable = $(CC) -U__SSE2__ -U__ARM_NEON
kernel_cc.avx512 = $(CC) -Wno-psabi -isystem tests/kernels/avx512 -D__AVX512F__ -D__AVX512BW__ \
	-D__AVX512VBMI__ -D__AVX2__ -D__F16C__
kernel_cc.skylake = $(CC) -march=skylake-avx512
kernel_runner.skylake = $(if $(shell grep -sm1 avx512bw /proc/cpuinfo),,echo compiled but not run:)
kernel_cc.neon = aarch64-linux-gnu-gcc -static
kernel_runner.neon = qemu-aarch64

.PHONY: test-kernels test-kernels-all
suites: test-kernels
test-kernels: test-kernels-native
test-kernels-all: $(addprefix test-kernels-,native avx2 baseline clang portable avx512 skylake neon)

# Value steps and samplers for AVX-512, emulated, against their generated tests.
LANES_DIR := $(BUILD)/kernels/lanes
test-kernels-all: test-kernels-lanes
test-kernels-lanes: $(MULLION)
	@rm -rf $(LANES_DIR)
	@$(MULLION) gen tests/generated/layouts/changed.yaml tests/generated/layouts/sampled.yaml \
	    --only gather -o $(LANES_DIR) >/dev/null
	@cd $(LANES_DIR) && for h in *.h; do echo "#include \"$${h%.h}.c\""; done >all.c
	@$(kernel_cc.avx512) -O1 -c $(LANES_DIR)/all.c -o $(LANES_DIR)/all.o
	@cd $(LANES_DIR) && for test in *_test.c; do \
	    $(CC) $$test all.o -lcmocka -lm -o run && ./run >log 2>&1 || { cat log; exit 1; }; done
	@echo "$(LANES_DIR): the generated tests pass"

test-kernels-%: $(KERNEL_DIR)/%.run
	@$(kernel_runner.$*) $<

# With no flags, the program picks its kernels as it runs: here, with SSSE3 at most, and with SSE2.
test-kernels-baseline: $(KERNEL_DIR)/baseline.run
	@$< && qemu-x86_64 -cpu Nehalem $< && qemu-x86_64 -cpu qemu64 $<

$(BUILD)/kernels/write_cases: $(call objects,tests/kernels/write_cases.c tests/kernels/random_map.c) \
		$(BUILD)/libsupport.a $(LIBRARY)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

$(KERNEL_DIR)/cases.c: $(BUILD)/kernels/write_cases
	@mkdir -p $(@D)
	@$< $(KERNEL_SEED) $(KERNEL_CASES) >$@

$(KERNEL_DIR)/%.run: $(KERNEL_DIR)/cases.c tests/kernels/run_cases.c
	@echo "  CC  $@"
	@$(kernel_cc.$*) $(KERNEL_FLAGS) $^ -lm -o $@
