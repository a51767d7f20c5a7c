# Each target first installs the packages that it lacks; scripts/install.sh lists them.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build demo test test-long fuzz dist api lint bench simdriver ptx gpu-bundle

# -nostdlibinc keeps the machine's C library out, so that the output is the same everywhere.
PTX_FLAGS := -x cuda --cuda-device-only -nocudainc -nocudalib -nostdlibinc -ffreestanding -std=c++17 -O2 -S \
	-ffp-contract=off -Wall -Wextra -Werror -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 \
	--cuda-feature=+ptx60 -fno-ident
PTX_SOURCES := $(wildcard internal/kernel/cuda/*.cu examples/*/*.cu)
PTX_ROOT := .

build:
	@scripts/install.sh build
	go build -o bin/gofilter ./cmd/gofilter

demo: build
	@scripts/demo.sh bin/gofilter build/demo

# The simde tag emulates AVX-512, so that tier is tested on any processor.
test:
	@scripts/install.sh build test sim x11 streaming
	scripts/go-test.sh
	scripts/go-test.sh ./internal/kernel -- -tags simde

LONG_PARTS := test-slow test-race test-sanitizers test-fuzz test-bundle test-outside test-new-machine
.PHONY: $(LONG_PARTS)
test-long:
	@scripts/each-target.sh $(LONG_PARTS)

# Only these packages have slow tests.
SLOW_FOLDERS = $(sort $(dir $(shell grep -rlE --include='*_test.go' --exclude-dir=build 'testenv\.(Is)?Long\b|GOFILTER_LONG' .)))
test-slow:
	@scripts/install.sh build test sim x11 streaming shells
	GOFILTER_LONG=1 scripts/go-test.sh $(SLOW_FOLDERS) -- -timeout 1h

test-race:
	@scripts/install.sh build test sim x11 streaming
	scripts/go-test.sh -- -race -timeout 1h

FUZZ_TIME := 10m
test-fuzz: FUZZ_TIME := 15s
fuzz test-fuzz:
	@scripts/install.sh build test sim
	@scripts/fuzz.sh $(FUZZ_TIME) $(FUZZ)

test-bundle: gpu-bundle simdriver
	LD_LIBRARY_PATH=$(CURDIR)/build/simdriver build/gpu-bundle/run --report build/simulated-report.txt \
		-- --size 320x180 --rounds 1 --rotate 8

test-outside:
	@scripts/install.sh build git
	scripts/outside.sh

test-new-machine:
	@scripts/install.sh git new-machine
	scripts/new-machine.sh

dist:
	@scripts/install.sh build dist
	scripts/make-deb.sh dist

api:
	@scripts/install.sh build sim
	go test ./internal/release ./cmd/gofilter -run Promise -update

lint:
	@scripts/install.sh build test ptx peers git lint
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
