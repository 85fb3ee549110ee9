# A version that conda-forge has built (see scripts/install-golangci-lint).
GOLANGCI_VERSION := 2.12.2

# The demo lies in testdata, which ./... passes over.
GO_PACKAGES := ./... ./testdata/demo
JS_PROJECTS := $(shell find . \( -name node_modules -o -name '.?*' -o -path ./out \) -prune -o -name tsconfig.json -print)
JS_FILES := $(shell find . \( -name node_modules -o -name '.?*' -o -path ./out -o -name testdata -o -name bundle \) -prune -o -name '*.*js' -print)
NODE_TOOLS := node_modules/.package-lock.json
RUFFLE := internal/flash/built/ruffle.tgz

.PHONY: build run test bench bench-scale lint lint-go lint-js cross browser

build: $(RUFFLE)
	CGO_ENABLED=0 go build -trimpath -buildvcs=auto -o bin/sitekeep ./cmd/sitekeep

# Mirrors the bundled site, or URL=..., into out/. The shell reads URL from the environment, so it needs no quoting here.
run: build browser
ifdef URL
	mkdir -p out && cd out && ../bin/sitekeep "$$URL"
else
	go run ./testdata/demo
endif

# The linter has run go vet already.
test: browser $(RUFFLE) lint
	@scripts/install-postgres
	@scripts/install-display
	@scripts/install-kiwix
	go test -race -vet=off ./...

bench: build browser
	@scripts/install-bench-peers
	go run ./internal/bench -pages 1200 -rounds 3 wget2 sitekeep
	go run ./internal/bench -pages 1200 -rounds 5 -delay 0 wget2 sitekeep
	go run ./internal/bench -pages 200 -scripted sitekeep unverified scraper update
	go run ./internal/bench -pages 1 -folder .tools/manual sitekeep unverified update

# Shows how much room a copy takes, and whether time for each page, and memory, stay the same as a site grows.
bench-scale: build browser
	go run ./internal/bench -pages 2000 -scripted sitekeep
	go run ./internal/bench -pages 1 -pictures 3000 -delay 0 sitekeep
	go run ./internal/bench -pages 20000 -lines 1 -delay 0 sitekeep
	go run ./internal/bench -pages 20000 -delay 0 sitekeep update
	go run ./internal/bench -pages 200000 -delay 0 sitekeep

lint: lint-go lint-js

# The linter compiles every dependency. With -race, the tests find them in the build cache.
lint-go:
	scripts/install-golangci-lint $(GOLANGCI_VERSION)
	GOFLAGS="$$(go env GOFLAGS) -race" .tools/golangci-lint-$(GOLANGCI_VERSION)/bin/golangci-lint run $(GO_PACKAGES)

# oxlint has no rule for the length of a line.
lint-js: $(NODE_TOOLS)
	@if LC_ALL=C.UTF-8 grep -nE '^.{121}' $(JS_FILES); then echo 'These lines are longer than 120 columns.'; exit 1; fi
	node_modules/.bin/oxlint --deny-warnings
	set -e; for project in $(JS_PROJECTS); do node_modules/.bin/tsc --project $$project; done

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build ./...

browser:
	@scripts/install-browser

$(NODE_TOOLS): package.json package-lock.json
	scripts/install-node-tools

$(RUFFLE): $(NODE_TOOLS)
	scripts/pack-ruffle
