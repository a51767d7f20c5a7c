# Each target first installs the packages that it lacks; scripts/install.sh lists them.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build demo test test-long lint bench simdriver ptx gpu-bundle

# -nostdlibinc keeps the machine's C library out, so that the output is the same everywhere.
PTX_FLAGS := -x cuda --cuda-device-only -nocudainc -nocudalib -nostdlibinc -ffreestanding -std=c++17 -O2 -S \
	-ffp-contract=off -Wall -Wextra -Werror -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 \
	--cuda-feature=+ptx60 -fno-ident
PTX_SOURCES := $(wildcard internal/kernel/cuda/*.cu examples/*/*.cu)
PTX_ROOT := .
EXAMPLE_MODULES := $(dir $(wildcard examples/*/go.mod))
# Go's cache of results cannot see the simulated driver or the installed FFmpeg.
GO_TEST := go test -count=1

build:
	@scripts/install.sh build
	go build -o bin/gofilter ./cmd/gofilter

demo: build
	@scripts/demo.sh

# The simde tag emulates AVX-512, so that tier is tested on any processor.
test:
	@scripts/install.sh build test sim x11 streaming
	$(GO_TEST) ./...
	$(GO_TEST) -tags simde ./internal/kernel
	for module in $(EXAMPLE_MODULES); do (cd $$module && $(GO_TEST) ./...) || exit; done

test-long: export GOFILTER_LONG := 1
test-long: GO_TEST += -timeout 2h
test-long: test gpu-bundle simdriver
	GOFILTER_LONG= $(GO_TEST) -race ./hwctx ./graph/... ./pipeline/...
	LD_LIBRARY_PATH=$(CURDIR)/build/simdriver build/gpu-bundle/run --report build/simulated-report.txt \
		-- --size 320x180 --rounds 1 --rotate 8
	@scripts/install.sh new-machine
	scripts/new-machine.sh

lint:
	@scripts/install.sh build test ptx peers lint
	@scripts/lint.sh

bench: build
	@scripts/install.sh test peers x11
	go run -tags peers ./cmd/gofilter bench
	go run ./internal/bench/jobs
	go run ./internal/bench/recording
	go run ./internal/keyquality

simdriver:
	@scripts/install.sh sim
	@flock Makefile $(MAKE) --no-print-directory -j$(shell nproc) simdriver-libraries

ptx:
	@scripts/install.sh ptx
	@mkdir -p $(addprefix $(PTX_ROOT)/,$(sort $(dir $(PTX_SOURCES))))
	@printf '%s\n' $(PTX_SOURCES:.cu=) | xargs -P $(shell nproc) -I {} clang-19 $(PTX_FLAGS) {}.cu -o $(PTX_ROOT)/{}.ptx

gpu-bundle: build/libav/bin/ffmpeg
	@scripts/install.sh build peers
	scripts/make-bundle.sh build/gpu-bundle build/libav

build/libav/bin/ffmpeg: scripts/minimal-libav.sh
	@scripts/install.sh build sim bundle
	scripts/minimal-libav.sh build/libav

include internal/simdriver/simdriver.mk
