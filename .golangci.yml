version: "2"

run:
  build-tags: [peers]

linters:
  default: standard
  enable:
    - copyloopvar
    - dupl
    - errorlint
    - gocognit
    - gocritic
    - intrange
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 25
    gocritic:
      # Both misread the code that cgo generates.
      disabled-checks: [dupSubExpr, underef]
    nolintlint:
      require-explanation: true
      require-specific: true
    testifylint:
      # Frames are compared exactly, and a failed check on an error need not end a test.
      disable: [float-compare, require-error]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
