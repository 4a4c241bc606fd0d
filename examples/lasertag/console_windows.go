package main

import "golang.org/x/sys/windows"

// enableEscapes asks a Windows console to obey escape sequences, which it otherwise prints as text.
func enableEscapes() (restore func()) {
	var mode uint32
	if windows.GetConsoleMode(windows.Stdout, &mode) != nil {
		return func() {} // the output is not a console
	}
	_ = windows.SetConsoleMode(windows.Stdout, mode|windows.ENABLE_PROCESSED_OUTPUT|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING)
	return func() { _ = windows.SetConsoleMode(windows.Stdout, mode) }
}
