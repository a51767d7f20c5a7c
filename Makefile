.DEFAULT_GOAL := build
.DELETE_ON_ERROR:

KERNEL_SOURCES := $(wildcard internal/kernel/cuda/*.cu)
# -nostdlibinc keeps the machine's C library out, so the output is the same everywhere.
PTX_FLAGS := -x cuda --cuda-device-only -nocudainc -nocudalib -nostdlibinc -ffreestanding -std=c++17 -O2 -S \
	-ffp-contract=off -Wall -Wextra -Werror -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 \
	--cuda-feature=+ptx60 -fno-ident
PTX_OUT := internal/kernel/cuda

.PHONY: build simdriver ptx

build:
	go build -o bin/gofilter ./cmd/gofilter

simdriver: simdriver-libraries

ptx:
	for source in $(KERNEL_SOURCES); do \
		clang-19 $(PTX_FLAGS) $$source -o $(PTX_OUT)/$$(basename $$source .cu).ptx || exit; \
	done

include internal/simdriver/simdriver.mk
