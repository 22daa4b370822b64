version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usetesting
  settings:
    depguard:
      # Imports point down the layers, never up: see docs/architecture.md.
      rules:
        server:
          files: ["**/internal/server/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/server, duan/internal/web, duan/internal/files, duan/internal/service, duan/internal/node, duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        web:
          files: ["**/internal/web/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/web, duan/internal/files, duan/internal/service, duan/internal/node, duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        files:
          files: ["**/internal/files/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/files, duan/internal/service, duan/internal/node, duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        service:
          files: ["**/internal/service/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/service, duan/internal/node, duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        node:
          files: ["**/internal/node/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/node, duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/store, duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        link:
          files: ["**/internal/link/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/link, duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        lib:
          files: ["**/internal/lib/**", "!$test"]
          list-mode: lax
          allow: [duan/internal/lib]
          deny: [{pkg: duan/, desc: imports point down}]
        front-ends:
          files: ["**/internal/web/**", "!**/internal/web/router/**"]
          deny:
            - {pkg: duan/internal/web/api, desc: share it through web/httpx}
            - {pkg: duan/internal/web/visit, desc: share it through web/httpx}
        engines:
          files: ["**/internal/**", "!**/internal/server/**", "!**/linkstest/**", "!$test"]
          deny:
            - {pkg: duan/internal/store/sqlstore, desc: only server names an engine}
            - {pkg: duan/internal/store/mongostore, desc: only server names an engine}
            - {pkg: duan/internal/node/redis, desc: only server names Redis}
        product:
          files: ["**/cmd/**", "**/internal/cli/**", "!$test"]
          deny: [{pkg: duan/internal/testlab, desc: the lab is for tests and benchmarks}]
        testlab:
          files: ["**/internal/testlab/**"]
          deny: [{pkg: duan/deploy, desc: callers pass in what they deploy}]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # Where a failed Close or print matters, the code checks it.
      - linters: [errcheck]
        text: 'Error return value of `(.*\.Close|fmt\.Fprint.*)` is not checked'
      # A method that implements an interface is described there.
      - linters: [revive]
        text: 'exported method .* should have comment'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
