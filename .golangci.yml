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
      # The name is that of the library which this package replaces.
      - linters: [revive]
        text: bloom.BloomFilter by other packages

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
