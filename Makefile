VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LDFLAGS := -s -w -X github.com/slipway/slipway/internal/cli.stamped=$(VERSION)
BUILD := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

export PATH := $(CURDIR)/.tools/main/bin:$(PATH)
# Its cache holds paths, so two checkouts must not share one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache

.PHONY: build test lint generate tools bench release

build:
	$(BUILD) -o bin/slipway ./cmd/slipway

# A test whose real program is missing skips, and says so; under CI=true it fails.
test: tools
	@scripts/report-tools
	go test -timeout 30m $(TESTFLAGS) ./...

lint: tools
	go vet ./...
	golangci-lint run ./...

generate:
	go generate ./...

tools:
	@scripts/install-tools

# One package at a time, so that neither slows the other.
bench: build tools
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 2h ./internal/testing/bench ./internal/cli

release:
	rm -rf release && mkdir release
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/} suffix=; [ $$os != windows ] || suffix=.exe; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -o release/slipway_$(VERSION)_$${os}_$$arch$$suffix ./cmd/slipway || exit; \
	done
	cd release && { sha256sum slipway_* 2>/dev/null || shasum -a 256 slipway_*; } > checksums.txt
