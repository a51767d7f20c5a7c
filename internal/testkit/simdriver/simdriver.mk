# Builds the simulated driver. Included by the top-level Makefile.
SIM := internal/testkit/simdriver
SIM_BUILD := build
SIM_OUT := $(SIM_BUILD)/simdriver
SIM_OBJECTS := $(patsubst %.cpp,$(SIM_BUILD)/objects/%.o,$(wildcard $(SIM)/core/*.cpp $(SIM)/cuda/*.cpp $(SIM)/video/*.cpp))
RULE_OBJECTS := $(patsubst %.cpp,$(SIM_BUILD)/objects/%.o,$(wildcard $(SIM)/testdata/*.cpp))
SIM_KERNELS := $(patsubst internal/kernel/ptx/%.ptx,$(SIM_OUT)/kernels/%.so,$(wildcard internal/kernel/ptx/*.ptx))
TRANSLATOR := $(SIM_OUT)/ptx2cpp $(SIM)/compile-kernels.sh $(wildcard $(SIM)/include/*.h $(SIM)/include/ptx/*.h)
# Fortified longjmp refuses to jump between the stacks of fibers. Other threads may still be inside
# the driver at exit, so nothing is destroyed then.
SIM_FLAGS := -std=c++17 -O2 -Wall -Wextra -Werror -fPIC -U_FORTIFY_SOURCE -fno-c++-static-destructors \
	-fno-semantic-interposition -I$(SIM) -I$(SIM)/include

.PHONY: simdriver-libraries
simdriver-libraries: $(SIM_OUT)/libnvidia-encode.so.1 $(SIM_OUT)/libnvcuvid.so.1 $(SIM_KERNELS)

# An object has the whole path of its source, so that a move leaves no stale list of dependencies in use.
$(SIM_BUILD)/objects/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "compile $<"
	@clang++-19 $(SIM_FLAGS) -MMD -MP -c $< -o $@

$(SIM_OUT)/libcuda.so.1: $(SIM_OBJECTS)
	@mkdir -p $(@D)
	@clang++-19 -shared -Wl,-z,nodelete,-z,defs,-Bsymbolic-functions,-soname,libcuda.so.1 $^ -o $@.new
	@mv $@.new $@

# One library answers to all three names, so the encoder and the decoder see the device's memory.
$(SIM_OUT)/libnvidia-encode.so.1 $(SIM_OUT)/libnvcuvid.so.1: | $(SIM_OUT)/libcuda.so.1
	@ln -sf libcuda.so.1 $@

# A dependent module's workspace and flags are not meant for this one.
$(SIM_OUT)/ptx2cpp: $(filter-out %_test.go,$(wildcard internal/ptx/*.go $(SIM)/translate/*.go $(SIM)/ptx2cpp/*.go))
	@GOWORK=off go build -mod=readonly -buildvcs=false -o $@ ./$(SIM)/ptx2cpp

$(SIM_OUT)/kernels/%.so: internal/kernel/ptx/%.ptx $(TRANSLATOR) | $(SIM_OUT)/libcuda.so.1
	@mkdir -p $(@D)
	@echo "translate $<"
	@bash $(SIM)/compile-kernels.sh --translate $(SIM_OUT) $@ $<

# RECORD_COVERAGE goes before a command that runs tests. CHECK_COVERAGE then says how much PTX they reached.
COVERAGE := $(CURDIR)/build/ptx-coverage
RECORD_COVERAGE := rm -rf $(COVERAGE) && mkdir -p $(COVERAGE) && SIMDRIVER_COVERAGE=$(COVERAGE)
CHECK_COVERAGE := go run ./$(SIM)/ptxcover --least 96 $(COVERAGE) $(PTX_FILES)

.PHONY: ptx-coverage
ptx-coverage:
	@scripts/install.sh build test sim
	@$(RECORD_COVERAGE) scripts/go-test.sh ./internal/kernel/harness ./examples/mandelbrot
	@$(CHECK_COVERAGE) --missed

# Counting slows kernels down, so it has libraries of its own.
PROFILED_KERNELS := $(SIM_KERNELS:$(SIM_OUT)/kernels/%=$(SIM_BUILD)/profiled/%)
.PHONY: kernel-costs profiled-kernels
kernel-costs: simdriver
	@scripts/install.sh build
	@$(MAKE) --no-print-directory -j$(shell nproc) profiled-kernels
	@LD_LIBRARY_PATH=$(SIM_OUT) SIMDRIVER_KERNELS=$$(echo $(PROFILED_KERNELS) | tr ' ' :) go run ./internal/bench/kernelcosts

profiled-kernels: $(PROFILED_KERNELS)

$(SIM_BUILD)/profiled/%.so: internal/kernel/ptx/%.ptx $(TRANSLATOR)
	@mkdir -p $(@D)
	@echo "translate $<, with counting"
	@bash $(SIM)/compile-kernels.sh --translate $(SIM_OUT) $@ $< -DPROFILE_KERNELS

# The program that checks the simulator's own rules, and the PTX of its kernels.
.PHONY: simdriver-rules
simdriver-rules: build/rules/rules build/rules/kernels.ptx build/rules/untranslatable.ptx

build/rules/rules: $(RULE_OBJECTS)
	@mkdir -p $(@D)
	@clang++-19 $^ -o $@

build/rules/%.ptx: $(SIM)/testdata/%.cu $(SIM)/testdata/kernels.cu $(SIM)/testdata/shared_step.h internal/kernel/lanes/cuda.h
	@mkdir -p $(@D)
	@clang-19 $(PTX_FLAGS) $< -o $@

-include $(SIM_OBJECTS:.o=.d) $(RULE_OBJECTS:.o=.d)

# The kernels' tests under AddressSanitizer and UndefinedBehaviorSanitizer: each CPU tier, and the CUDA
# source compiled for the host. Fibers have stacks of their own, which ASan cannot move to its heap.
# Go's allocations get red zones, but the tests' own Go is not instrumented, which would take most of the time.
# Mutants of the PTX have no source to sanitize.
SANITIZE := -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZED_KERNELS := $(SIM_KERNELS:$(SIM_OUT)/kernels/%=$(SIM_BUILD)/sanitized/%)
.PHONY: test-sanitizers sanitized-kernels
test-sanitizers:
	@scripts/install.sh build sim sanitizers
	@flock Makefile $(MAKE) --no-print-directory -j$(shell nproc) simdriver-libraries
	@$(MAKE) --no-print-directory -j$(shell nproc) sanitized-kernels
	@SIMDRIVER_KERNELS=$$(echo $(abspath $(SANITIZED_KERNELS)) | tr ' ' :) \
	ASAN_OPTIONS=detect_stack_use_after_return=0:detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
	CC=clang-19 CGO_CFLAGS='$(SANITIZE)' CGO_LDFLAGS='$(SANITIZE)' \
		go test -count=1 -tags noopencl -asan -gcflags=-asan=false -timeout 30m -skip OneInstruction $(SANITIZER_TEST_FLAGS) ./internal/kernel/harness -gpu cuda

sanitized-kernels: $(SANITIZED_KERNELS)

vpath %.cu $(sort $(dir $(KERNEL_SOURCES)))
$(SIM_BUILD)/sanitized/%.so: %.cu internal/kernel/ptx/%.ptx $(TRANSLATOR) \
		$(wildcard internal/kernel/*/*.h internal/kernel/shape/*/*.h)
	@mkdir -p $(@D)
	@echo "compile $< for the host, with sanitizers"
	@bash $(SIM)/compile-kernels.sh --host $(SIM_OUT) $@ $< $(word 2,$^) -O1 -Wno-unused-parameter $(SANITIZE)
