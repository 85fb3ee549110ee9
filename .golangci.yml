version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - lll
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way. A name matches as a prefix unless it ends in $.
    depguard:
      rules:
        chrome:
          files: ["$all", "!**/browser/*.go"]
          deny:
            - { pkg: github.com/chromedp, desc: only browser speaks Chrome's protocol }
        sqlite:
          files: ["$all", "!**/internal/store/*.go"]
          deny:
            - { pkg: modernc.org/sqlite, desc: only internal/store knows the ledger }
        s3:
          files: ["$all", "!**/internal/bucket/*.go", "!$test"]
          deny:
            - { pkg: github.com/minio, desc: only internal/bucket speaks S3 }
        parts:
          files: ["**/internal/cluster/*.go", "**/internal/deliver/*.go", "**/internal/export/*.go", "**/internal/snapshot/*.go", "**/internal/archive/*.go", "**/internal/session/*.go", "**/internal/report/*.go", "**/internal/config/*.go", "!$test"]
          deny:
            - { pkg: github.com/sitekeep/sitekeep/mirror, desc: mirror wires the parts together }
            - { pkg: github.com/sitekeep/sitekeep/internal/ui, desc: the web page lies above mirror }
        ui:
          files: ["**/internal/ui/*.go", "!$test"]
          deny:
            - { pkg: github.com/sitekeep/sitekeep/internal/fetch, desc: the web page makes no request of its own }
            - { pkg: github.com/sitekeep/sitekeep/capture, desc: the web page crawls through mirror }
        pure:
          files: ["**/rewrite/*.go", "**/internal/weburl/*.go", "**/internal/layout/*.go", "!$test"]
          deny:
            - { pkg: os, desc: this package does no I/O }
            - { pkg: io/fs, desc: this package does no I/O }
            - { pkg: net/http, desc: this package does no I/O }
            - { pkg: syscall, desc: this package does no I/O }
            - { pkg: github.com/sitekeep/sitekeep/capture, desc: this package knows nothing of the crawl }
            - { pkg: github.com/sitekeep/sitekeep/internal/fetch, desc: this package does no I/O }
            - { pkg: github.com/sitekeep/sitekeep/internal/store, desc: this package does no I/O }
        sockets: # internal/weburl is exempt: it takes host names apart with net
          files: ["**/rewrite/*.go", "**/internal/layout/*.go", "!$test"]
          deny:
            - { pkg: net$, desc: this package does no I/O }
        capture:
          files: ["**/capture/*.go", "!$test"]
          deny:
            - { pkg: github.com/sitekeep/sitekeep/browser, desc: capture sees loaders through an interface }
            - { pkg: github.com/sitekeep/sitekeep/fallback, desc: capture sees loaders through an interface }
            - { pkg: github.com/sitekeep/sitekeep/internal/fetch, desc: capture sees the network through an interface }
            - { pkg: github.com/sitekeep/sitekeep/internal/store, desc: capture sees the store through an interface }
            - { pkg: github.com/sitekeep/sitekeep/internal/layout, desc: capture knows no file names }
            - { pkg: github.com/sitekeep/sitekeep/internal/offline, desc: capture knows no file names }
        offline:
          files: ["**/internal/offline/*.go", "!$test"]
          deny:
            - { pkg: github.com/sitekeep/sitekeep/internal/fetch, desc: the copy is written from the store alone }
            - { pkg: github.com/sitekeep/sitekeep/browser, desc: the copy is written from the store alone }
  exclusions:
    rules:
      # Where a failed Close can lose data, the call is not deferred.
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)'

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
