# Each target first installs the packages that it lacks; scripts/install.sh lists them.
.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: build cluster demo test test-long fuzz dist api lint bench simdriver ptx gpu-bundle

# -nostdlibinc keeps the machine's C library out, so that the output is the same everywhere.
PTX_FLAGS := -x cuda --cuda-device-only -nocudainc -nocudalib -nostdlibinc -ffreestanding -std=c++17 -O2 -S \
	-ffp-contract=off -Wall -Wextra -Werror -Wno-unused-parameter -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 \
	--cuda-feature=+ptx60 -fno-ident
KERNEL_SOURCES := $(wildcard internal/kernel/*/*.cu internal/kernel/shape/gpu/*.cu)
EXAMPLE_SOURCES := $(wildcard examples/*/*.cu)
PTX_FILES := $(patsubst %.cu,internal/kernel/ptx/%.ptx,$(notdir $(KERNEL_SOURCES))) $(EXAMPLE_SOURCES:.cu=.ptx)
PTX_ROOT := .

build:
	@scripts/install.sh build
	go build -o bin/gofilter ./cmd/gofilter

cluster:
	@scripts/install.sh build
	go build -C cluster -o ../bin/gofilter-cluster ./cmd/gofilter-cluster

demo: build
	@scripts/demo.sh bin/gofilter build/demo

test:
	@scripts/install.sh build test sim x11 wayland streaming git arm64
	$(RECORD_COVERAGE) scripts/with-idle-time.sh scripts/other-processors.sh scripts/go-test.sh
	[ "$$GOFILTER_TEST_GPU" = real ] || $(CHECK_COVERAGE)

# The longest come first, so that the last to end is short.
LONG_PARTS := test-new-machine test-race test-slow test-bundle test-sanitizers test-opencl test-fuzz test-cluster test-outside test-clients
.PHONY: $(LONG_PARTS)
test-long:
	@scripts/install.sh build test sim x11 wayland streaming shells vulkan oclgrind sanitizers peers bundle git new-machine clients
	@[ "$$(id -u)" = 0 ] || sudo -v -p "The new Debian root needs root. Password for %u: "
	@scripts/each-target.sh build/test-long $(LONG_PARTS)

test-slow:
	@scripts/install.sh build test sim x11 wayland streaming shells vulkan oclgrind
	scripts/slow-tests.sh
	! grep -qw avx2 /proc/cpuinfo || GOAMD64=v3 go test -count=1 -tags noopencl ./internal/kernel/harness -cpu-only

# Each filter's own tests, with OpenCL in the place of CUDA.
test-opencl:
	@scripts/install.sh build test sim
	GOFILTER_TEST_OPENCL=1 scripts/go-test.sh ./filters/... ./graph

test-race:
	@scripts/install.sh build test sim x11 wayland streaming git
	scripts/go-test.sh -- -race -timeout 1h

FUZZ_TIME := 10m
test-fuzz: FUZZ_TIME := 15s
fuzz test-fuzz:
	@scripts/install.sh build test sim
	@scripts/fuzz.sh $(FUZZ_TIME) $(FUZZ)

# The copy is outside the checkout, as it is on a machine with a card.
test-bundle: gpu-bundle simdriver
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -r build/gpu-bundle "$$copy" && \
	LD_LIBRARY_PATH=$(CURDIR)/build/simdriver "$$copy/gpu-bundle/run" --report build/simulated-report.txt \
		--step-limit 900 -- --size 320x180 --rounds 1 --rotate 8

test-outside:
	@scripts/install.sh build git
	scripts/outside.sh

test-clients:
	@scripts/install.sh build test sim clients
	scripts/client-tests.sh

# A real Temporal server, three workers and a real S3 server.
test-cluster:
	@scripts/install.sh build test sim
	GOFILTER_LONG=1 scripts/with-servers.sh scripts/go-test.sh ./cluster/...

test-new-machine:
	@scripts/install.sh git new-machine
	scripts/new-machine.sh

dist:
	@scripts/install.sh build dist
	scripts/make-deb.sh dist

api:
	@scripts/install.sh build sim
	go test ./test/release ./internal/cli -run Promise -update

lint:
	@scripts/install.sh build test wayland ptx peers git lint
	@scripts/lint.sh

bench: build
	@scripts/install.sh test peers x11 wayland
	go run -tags peers ./cmd/gofilter bench
	go run ./internal/bench/filterspeed
	go run ./internal/bench/jobs
	go run ./internal/bench/recording
	go run ./internal/bench/grid
	go run ./internal/bench/keyquality
	go run ./internal/bench/chunks
	scripts/with-servers.sh go run -C cluster ./internal/bench

simdriver:
	@scripts/install.sh sim
	@flock Makefile $(MAKE) --no-print-directory -j$(shell nproc) simdriver-libraries

ptx:
	@scripts/install.sh ptx
	@mkdir -p $(addprefix $(PTX_ROOT)/,$(sort $(dir $(PTX_FILES))) internal/kernel/point)
	@scripts/list-stages.sh $(PTX_ROOT)
	@printf '%s\n' $(join $(KERNEL_SOURCES) $(EXAMPLE_SOURCES),$(addprefix :$(PTX_ROOT)/,$(PTX_FILES))) | sed 's/:/ -o /' | \
		xargs -P $(shell nproc) -L 1 clang-19 $(PTX_FLAGS)

gpu-bundle: build/libav/bin/ffmpeg
	@scripts/install.sh build peers
	scripts/make-bundle.sh build/gpu-bundle build/libav

build/libav/bin/ffmpeg: scripts/minimal-libav.sh
	@scripts/install.sh build sim bundle
	scripts/minimal-libav.sh build/libav

include internal/testkit/simdriver/simdriver.mk
