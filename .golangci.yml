version: "2"
linters:
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point one way: programs, host, transport, netcode, the rest. The longest prefix that matches decides.
    depguard:
      rules:
        library:
          files: ["${base-path}/pkg/**", "!$test"]
          deny:
            - {pkg: github.com/hindsight/hindsight/internal, desc: "nothing under pkg/ knows the arena or the tools"}
        library-tests:
          list-mode: lax
          files: ["${base-path}/pkg/**/*_test.go"]
          allow: [github.com/hindsight/hindsight/internal/testkit]
          deny:
            - {pkg: github.com/hindsight/hindsight/internal, desc: "tests under pkg/ may take only internal/testkit"}
        arena:
          list-mode: lax
          files: ["${base-path}/internal/arena/**", "!$test"]
          allow: [github.com/hindsight/hindsight/internal/arena]
          deny:
            - {pkg: github.com/hindsight/hindsight/internal, desc: "the arena has only what any game has; move it under pkg/"}
        games:
          list-mode: lax
          files: ["${base-path}/examples/**", "${base-path}/internal/scaffold/mygame/**"]
          allow: [github.com/hindsight/hindsight/internal/scaffold/mygame]
          deny:
            - {pkg: github.com/hindsight/hindsight/internal, desc: "this must build as a module of its own"}
        testkit:
          files: ["!$test", "!${base-path}/internal/testkit/**"]
          deny:
            - {pkg: github.com/hindsight/hindsight/internal/testkit, desc: "it is for tests only"}
        below-host:
          files: ["${base-path}/pkg/**", "!${base-path}/pkg/host/**"]
          deny:
            - {pkg: github.com/hindsight/hindsight/pkg/host, desc: "host is the top of pkg/"}
        core:
          files: ["${base-path}/pkg/{netcode,lagcomp,wire,geom,internal,level,body}/**", "!$test"]
          deny:
            - {pkg: github.com/hindsight/hindsight/pkg/transport, desc: &pure "the core owns no socket, clock or logger"}
            - {pkg: github.com/hindsight/hindsight/pkg/netsim, desc: *pure}
            - {pkg: github.com/hindsight/hindsight/pkg/eventlog, desc: *pure}
            - {pkg: github.com/hindsight/hindsight/pkg/token, desc: *pure}
            - {pkg: github.com/quic-go, desc: *pure}
            - {pkg: go.uber.org/zap, desc: *pure}
            - {pkg: net$, desc: *pure}
            - {pkg: log$, desc: *pure}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
