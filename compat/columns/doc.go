// Package columns tests blocked.Column on the arrays of github.com/apache/arrow-go.
package columns
