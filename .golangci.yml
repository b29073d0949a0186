version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocognit
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go
        linters: [gocognit, unparam]
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: error-return
        - name: error-strings
        - name: indent-error-flow
        - name: receiver-naming
        - name: redefines-builtin-id
        - name: unused-parameter
        - name: var-naming
    # Imports point the way that a call goes; see docs/architecture.md. Each rule
    # lists what a layer may not know of.
    depguard:
      rules:
        sdk:
          files: ["${base-path}/sdk/**", "!$test"]
          list-mode: strict
          allow: [$gostd, cellarer/sdk]
        plugins:
          files: ["${base-path}/plugins/**", "!${base-path}/plugins/internal/**", "!$test"]
          deny:
            - {pkg: cellarer/host, desc: a plugin has only the public SDK}
        knowledge-index:
          files: ["${base-path}/knowledge-index/**"]
          deny:
            - {pkg: cellarer/host, desc: the library stands by itself}
            - {pkg: cellarer/sdk, desc: the library stands by itself}
        sandbox:
          files: ["${base-path}/host/sandbox/**", "!$test"]
          list-mode: lax
          allow: [cellarer/host/sandbox]
          deny:
            - {pkg: cellarer/host, desc: the sandbox knows only the wire contract}
        server:
          files: ["${base-path}/host/server/**", "!$test"]
          deny:
            - {pkg: cellarer/host/gate, desc: data is reached through the registry and a module}
            - {pkg: cellarer/host/entities, desc: data is reached through the registry and a module}
            - {pkg: cellarer/host/database, desc: data is reached through the registry and a module}
        oauth:
          files: ["${base-path}/host/oauth/**", "!$test"]
          list-mode: lax
          allow: [cellarer/host/audit, cellarer/host/identity, cellarer/host/outbound, cellarer/host/store]
          deny:
            - {pkg: cellarer/host, desc: it says who is calling and reaches no data}
        running-apps:
          files: ["${base-path}/host/web/{page,screen,app,view,chart}/**", "!$test"]
          deny:
            - {pkg: cellarer/host/database, desc: data is reached through the gate}
            - {pkg: cellarer/host/store, desc: data is reached through the gate}
        registry:
          files: ["${base-path}/host/registry/**", "!$test"]
          deny:
            - {pkg: cellarer/host/server, desc: it is a layer above}
            - {pkg: cellarer/host/entities, desc: data is reached through the gate}
            - {pkg: cellarer/host/database, desc: data is reached through the gate}
        gate:
          files: ["${base-path}/host/{gate,transfer,entities,modelling,ddl,insight,queries,apps,collections,kv,vault,outbound}/**", "!$test"]
          deny:
            - {pkg: cellarer/host/server, desc: it is a layer above}
            - {pkg: cellarer/host/registry, desc: it is a layer above}
            - {pkg: cellarer/host/sandbox, desc: it is a layer above}
            - {pkg: cellarer/host/web, desc: it is a layer above}
        rights:
          files: ["${base-path}/host/{database,rights,expr,model,textindex}/**", "!$test"]
          list-mode: lax
          allow:
            - cellarer/host/audit
            - cellarer/host/expr
            - cellarer/host/identity
            - cellarer/host/model
            - cellarer/host/richtext
            - cellarer/host/rights
            - cellarer/host/store
            - cellarer/host/suggest
            - cellarer/host/textindex
            - cellarer/host/value
          deny:
            - {pkg: cellarer/host, desc: it is a layer above}
        store:
          files: ["${base-path}/host/{identity,audit,usage,store,suggest,value,richtext}/**", "!$test"]
          list-mode: lax
          allow: [cellarer/host/audit, cellarer/host/identity, cellarer/host/plaintext, cellarer/host/store, cellarer/host/suggest, cellarer/host/value]
          deny:
            - {pkg: cellarer/host, desc: it is a layer above}
