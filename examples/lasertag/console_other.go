//go:build !windows

package main

// enableEscapes has nothing to do here: terminals obey escape sequences as they are.
func enableEscapes() (restore func()) { return func() {} }
