// Package compat tests the packages classic and bloom against github.com/bits-and-blooms/bloom/v3.
// It is a module of its own, so that no user depends on that library.
package compat
