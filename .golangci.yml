version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - revive
    - unconvert
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        - os.RemoveAll
    revive:
      rules:
        - name: exported
        - name: package-comments
  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `.*Close` is not checked'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
