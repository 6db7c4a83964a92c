// Package rules has only tests. They hold the code to the rules of docs/architecture.md.
package rules
