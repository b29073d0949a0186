version: "3"

tasks:
  demo:
    desc: Serve the sample company
    cmd: go run ./cmd/cellarer demo

  test:
    desc: Run the tests; those that need PostgreSQL or another program skip without it
    cmd: go test ./...

  race:
    desc: Run the tests under the race detector; needs a C compiler
    cmd: .ci/race {{.CLI_ARGS}}

  fuzz:
    desc: Fuzz every parser for ten minutes
    cmd: .ci/fuzz {{.CLI_ARGS}}

  lint:
    desc: Vet and lint all code
    cmds:
      - go vet ./...
      - golangci-lint run ./...

  ci:
    desc: Install what the full suite needs, and run every check
    cmd: bash .ci/run

  generate:
    desc: Rebuild the built-in modules and the reference pages from their source
    cmds:
      - go generate ./plugins
      - go test ./cmd/cellarer -run Reference -update

  bench:
    desc: Measure beside MCP Toolbox and DBHub; needs Node 22 and $CELLARER_TEST_POSTGRES
    cmds:
      - go run ./cmd/bench --orders 1000000 {{.CLI_ARGS}}
      - go run ./cmd/bench --orders 10000 --workloads 1,2,3,3b,4,4t,5,6 {{.CLI_ARGS}}

  bench:scale:
    desc: Serve 1,000 databases to 1,000 clients, in under 1 GB and with no failed call; needs Linux
    cmd: go run ./cmd/bench scale {{.CLI_ARGS}}

  bench:soak:
    desc: Serve a mixed load for ten minutes, with flat memory, goroutines and open files; needs Linux
    cmd: go run ./cmd/bench soak {{.CLI_ARGS}}

  bench:knowledge:
    desc: Measure the knowledge index beside bleve as it comes and SQLite FTS5
    cmd: go run ./cmd/bench knowledge {{.CLI_ARGS}}

  bench:sandbox:
    desc: Measure the sandbox, alone and beside the Extism Go SDK
    cmds:
      - go test -p 1 -run '^$' -bench . ./host/sandbox ./sdk ./plugins/javascript
      - go run -C cmd/bench/extism .

  release:
    desc: Build for Linux, macOS and Windows in dist/, and run the main job with the Linux builds; needs goreleaser
    cmds:
      - goreleaser release --clean {{.CLI_ARGS | default "--snapshot"}}
      - packaging/check
