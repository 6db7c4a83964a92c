// Package doctest holds the tests of the manual: its Go snippets compile, and its links lead somewhere.
package doctest
