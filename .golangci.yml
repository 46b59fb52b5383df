version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, forbidigo, misspell, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    # Input is read only by internal/load, which enforces the root and the limits.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Open|OpenFile|OpenRoot|OpenInRoot|ReadFile|ReadDir|Readlink|Stat|Lstat|DirFS)$
          msg: read input through internal/load
        - pattern: ^(filepath\.(Walk|WalkDir|Glob|EvalSymlinks)|ioutil\..*)$
          msg: read input through internal/load
    revive:
      rules: [{name: exported}, {name: package-comments}, {name: var-naming}, {name: indent-error-flow}, {name: unused-parameter}]
  exclusions:
    rules:
      - linters: [forbidigo]
        # The loader, the writers, which look at their own output, the reader of Helm's settings, and what is not part of the product.
        path: ^internal/(load/(volume|unsaved)\.go|emit/(output|starter)/|vendoring/(store|downloads|remote/settings)\.go|testing/)|/generate/|/azuretest/|_test\.go$
      - linters: [staticcheck]
        # Users' kustomizations still have the deprecated fields.
        path: ^internal/render/kustomize/steps\.go$
        text: SA1019
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
