# Builds the simulated driver. Included by the top-level Makefile.
SIM := internal/simdriver
SIM_BUILD := build
SIM_OUT := $(SIM_BUILD)/simdriver
SIM_OBJECTS := $(patsubst $(SIM)/%.cpp,$(SIM_BUILD)/objects/%.o,$(wildcard $(SIM)/core/*.cpp $(SIM)/cuda/*.cpp $(SIM)/video/*.cpp))
RULE_OBJECTS := $(patsubst $(SIM)/%.cpp,$(SIM_BUILD)/objects/%.o,$(wildcard $(SIM)/testdata/*.cpp))
SIM_KERNELS := $(patsubst internal/kernel/cuda/%.ptx,$(SIM_OUT)/kernels/%.so,$(wildcard internal/kernel/cuda/*.ptx))
# Fortified longjmp refuses to jump between the stacks of fibers. Other threads may still be inside
# the driver at exit, so nothing is destroyed then.
SIM_FLAGS := -std=c++17 -O2 -Wall -Wextra -Werror -fPIC -U_FORTIFY_SOURCE -fno-c++-static-destructors \
	-fno-semantic-interposition -I$(SIM) -I$(SIM)/include

.PHONY: simdriver-libraries
simdriver-libraries: $(SIM_OUT)/libnvidia-encode.so.1 $(SIM_OUT)/libnvcuvid.so.1 $(SIM_KERNELS)

$(SIM_BUILD)/objects/%.o: $(SIM)/%.cpp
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

$(SIM_OUT)/kernels/%.so: internal/kernel/cuda/%.cu internal/kernel/cuda/%.ptx \
		$(wildcard internal/kernel/cuda/*.h internal/kernel/*.h $(SIM)/include/*.h) | $(SIM_OUT)/libcuda.so.1
	@mkdir -p $(@D)
	@echo "compile $< for the host"
	@bash $(SIM)/compile-kernels.sh $(SIM_OUT) $@ $< $(word 2,$^) -Werror

# The program that checks the simulator's own rules, and the PTX of its kernels.
.PHONY: simdriver-rules
simdriver-rules: build/rules/rules build/rules/kernels.ptx

build/rules/rules: $(RULE_OBJECTS)
	@mkdir -p $(@D)
	@clang++-19 $^ -o $@

build/rules/kernels.ptx: $(SIM)/testdata/kernels.cu internal/kernel/cuda/device.h
	@mkdir -p $(@D)
	@clang-19 $(PTX_FLAGS) $< -o $@

-include $(SIM_OBJECTS:.o=.d) $(RULE_OBJECTS:.o=.d)
