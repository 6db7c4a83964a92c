// Package kindtest holds the tests that every kind of filter must pass. A new kind is one more row in kinds_test.go.
package kindtest
