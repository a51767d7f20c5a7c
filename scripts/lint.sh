#!/usr/bin/env bash
# Runs every static check, going on past failures so that one run shows them all.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

golangci_version=2.12.2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

sources() {
	git ls-files -z --cached --others --exclude-standard -- "$@"
}

go_is_formatted() {
	diff /dev/null <(gofmt -l . 2>&1)
}

in_each_module() {
	local module status=0
	for module in go.mod cluster/go.mod examples/*/go.mod test/clients/*/go.mod; do
		(cd "$(dirname "$module")" && "$@") || status=1
	done
	return $status
}

# The simde tag swaps in emulated AVX-512. golangci-lint vets what the peers tag adds.
go_vet_passes() {
	in_each_module go vet ./... && go vet -tags simde ./internal/kernel
}

modules_are_tidy() {
	in_each_module go mod tidy -diff
}

# GOLANGCI_LINT may name a build of that version, which spares compiling it.
golangci_lint_passes() {
	if [ -z "${GOLANGCI_LINT:-}" ]; then
		GOBIN=$PWD/build/tools go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version" || return
	fi
	in_each_module "${GOLANGCI_LINT:-$PWD/build/tools/golangci-lint}" run ./...
}

c_is_formatted() {
	sources '*.c' '*.h' '*.cpp' '*.cu' '*.cl' | xargs -0 clang-format-19 --dry-run -Werror
}

# The code that cgo generates has unused parameters. .ci/run tests with the same flags, and so shares this build.
c_compiles_without_warnings() {
	CGO_CFLAGS='-O2 -Wall -Wextra -Wno-unused-parameter -Werror' go build -tags peers ./...
}

scripts_pass_shellcheck() {
	sources '*.sh' .ci/run | xargs -0 shellcheck && sources '*.bash' | xargs -0 shellcheck --shell bash
}

manual_pages_render_without_warnings() {
	scripts/manual-pages.sh "$scratch/man" && diff /dev/null <(groff -man -Tutf8 -Kutf8 -ww -z -rLL=200n "$scratch"/man/*/* 2>&1)
}

# Other tests hold the code to the listings. This keeps a line from leaving a listing along with its code.
released_promises_are_kept() {
	go test -count=1 ./test/release -run '^TestReleasedPromises'
}

ptx_files() {
	compgen -G 'internal/kernel/ptx/*.ptx' | sort
	compgen -G 'examples/*/*.ptx' | sort
}

generated_files() {
	ptx_files
	echo internal/kernel/stages.go internal/kernel/point/stages.h
}

ptx_regenerates_identically() {
	make -s ptx PTX_ROOT="$scratch" || return
	diff <(generated_files | xargs cksum) <(cd "$scratch" && generated_files | xargs cksum)
}

# Those that a ptxas knows, from the PTX's own target up. The variants with a letter run the same code.
architectures_of() {
	"$1" --help | grep -oE "'sm_[0-9]+'" | tr -dc '0-9\n' | sort -nu | awk '$1 >= 52 { print "sm_" $1 }'
}

# Every ptxas on the PATH takes a turn, since only CUDA 12 has the oldest cards and only later ones the newest.
ptx_assembles_without_spills() {
	local assemblers ptxas architectures architecture status=0
	mapfile -t assemblers < <(type -ap ptxas)
	if [ ${#assemblers[@]} = 0 ]; then
		echo "skipped: no ptxas on the PATH (the CUDA toolkit has one, as has conda-forge's cuda-nvcc-tools)"
	fi
	for ptxas in "${assemblers[@]}"; do
		mapfile -t architectures < <(architectures_of "$ptxas")
		echo "ptxas $("$ptxas" --version | grep -oE 'V[0-9.]+'): ${architectures[*]:-cannot tell its architectures}"
		[ ${#architectures[@]} -gt 0 ] || status=1
		for architecture in "${architectures[@]}"; do
			ptx_files | sed "s/^/-arch=$architecture /"
		done | xargs -r -P "$(nproc)" -L 1 "$ptxas" --warn-on-spills --warn-on-local-memory-usage --warning-as-error -o /dev/null || status=1
	done
	return $status
}

# On arm64 and with GOAMD64=v3, Go fuses a product with a sum unless the product is converted first, as in
# float32(a*b) + c. That would change bytes. arm64 fuses the most forms, so this also shows that the library builds
# there. Nothing is linked, so this machine's libav headers serve.
host_code_fuses_no_multiply_add() {
	GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc PKG_CONFIG=true \
		CGO_CFLAGS="-O1 -idirafter $(pkg-config --variable includedir libavutil)" \
		go build "-gcflags=$(go list -m)/...=-S" ./pipeline >"$scratch/listing" 2>&1 || { tail "$scratch/listing" && return 1; }
	! grep -E '\sFN?M(ADD|SUB)' "$scratch/listing"
}

failed=()
for check in go_is_formatted go_vet_passes modules_are_tidy golangci_lint_passes c_is_formatted \
	c_compiles_without_warnings scripts_pass_shellcheck manual_pages_render_without_warnings released_promises_are_kept \
	ptx_regenerates_identically ptx_assembles_without_spills host_code_fuses_no_multiply_add; do
	echo "== ${check//_/ }"
	"$check" || failed+=("$check")
done
if [ ${#failed[@]} -gt 0 ]; then
	echo "Failed: ${failed[*]}" >&2
	exit 1
fi
