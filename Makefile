# The same flags everywhere, so that tests, lint and releases share one compilation of the AWS SDK.
export CGO_ENABLED := 0
export GOFLAGS := $(GOFLAGS) -trimpath

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X main.version=$(VERSION)
TOOLS   := testdata/lab/install-tools

# `make lint` runs go vet, which here would go through the AWS SDK again for each set of flags.
TEST := go test -vet=off

# The end-to-end tests build the binary themselves, which the test cache cannot see. One more than there are
# processors runs at once, as some wait for the provider's own delays.
E2E = $(TEST) -count=1 -timeout 60m -parallel $$(($$(getconf _NPROCESSORS_ONLN) + 1))

.PHONY: build install demo test test-unit test-long test-kops test-shared test-matrix lint docs kubernetes-facts bench snapshot tools

build:
	go build -ldflags '$(LDFLAGS)' -o bin/kops-adopt ./cmd/kops-adopt

# Into PREFIX/bin if that is set, and else wherever `go install` puts programs.
install:
	$(if $(PREFIX),GOBIN='$(abspath $(PREFIX))/bin') go install -ldflags '$(LDFLAGS)' ./cmd/kops-adopt

tools:
	@$(TOOLS) current >/dev/null

demo: tools
	@echo 'Building kops-adopt. The first time, the AWS SDK takes a few minutes.'
	@$(MAKE) --silent build
	@echo 'Starting the emulator, and a cluster in it.'
	@testdata/lab/with-cluster fixture '$(CURDIR)/testdata/lab/demo' '$(CURDIR)/bin/kops-adopt'

test: tools test-unit
	$(E2E) -skip '^TestLong' ./internal/testing/e2e

test-long: tools
	$(E2E) -run '^TestLong' ./internal/testing/e2e

# The race detector needs cgo, and so a C compiler. The AWS SDK is not ours to test, and compiles in half the
# time without it. The oracles have nothing to race, and would take ten times as long.
test-unit:
	CGO_ENABLED=1 $(TEST) -race -gcflags='github.com/aws/aws-sdk-go-v2/service/...=-race=false -l -dwarf=false' $$(go list ./... | grep -v -e /e2e -e /oracle)
	$(TEST) ./internal/testing/oracle

# With the real kOps, which the tests build once, and on kOps's own test outputs. Linux only.
test-kops: tools
	$(TEST) -count=1 -timeout 60m -tags kops -run '^TestKops' ./internal/testing/oracle
	$(E2E) -tags kops -run '^TestKops' ./internal/testing/e2e

# Needs recorded clusters and schemas in ../shared; docs/architecture.md describes them.
test-shared: tools
	$(TEST) -count=1 -tags shared -run '^TestShared' ./internal/testing/oracle
	$(E2E) -tags shared -run '^TestShared' ./internal/testing/e2e

# The remaining recordings on both providers, and the long stories. It takes too long for CI; run it before a release.
test-matrix: tools
	$(E2E) -tags kops,shared,matrix -run '^TestMatrix' ./internal/testing/e2e

# The linter's cache holds absolute paths, so each checkout has its own.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.build/lint-cache
lint:
	go vet -tags kops,shared,matrix ./...
	tools=$$($(TOOLS) lint) && "$$tools/bin/golangci-lint" run

docs:
	go run ./internal/testing/docsgen

# The feature gates and admission plugins of each minor version of Kubernetes. Add a release here as it comes out.
kubernetes-facts:
	go run ./internal/testing/kubernetesgen 1.32.13 1.33.13 1.34.4 1.35.12 1.36.8 1.37.3 >internal/kops/kubernetes/facts.txt

# BENCH takes the flags of internal/testing/bench, such as BENCH='-cluster DIR -latency 50ms'.
bench: tools build
	go run ./internal/testing/bench $(BENCH)

# All six targets, or one with TARGET=linux/amd64.
snapshot:
	@mkdir -p .build
	sed $(if $(TARGET),-e 's/goos: \[.*/goos: [$(word 1,$(subst /, ,$(TARGET)))]/' -e 's/goarch: \[.*/goarch: [$(notdir $(TARGET))]/',-e '') .goreleaser.yaml >.build/goreleaser.yaml
	tools=$$($(TOOLS) release) && "$$tools/bin/goreleaser" release --snapshot --clean --config .build/goreleaser.yaml
