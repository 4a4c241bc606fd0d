package main

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// The terminal's escape sequences.
const (
	enterScreen = "\x1b[?1049h\x1b[?25l" // a blank screen, with no cursor
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	topLeft     = "\x1b[H"
)

// console is the terminal, taken over: keys arrive as they are pressed, and the screen is the game's.
type console struct {
	keys         chan byte
	savedInput   *term.State
	restoreModes func()
}

func openConsole() (*console, error) {
	saved, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return nil, fmt.Errorf("playing needs a terminal: %w", err)
	}
	c := &console{keys: make(chan byte, 16), savedInput: saved, restoreModes: enableEscapes()}
	go c.readKeys()
	fmt.Print(enterScreen)
	return c, nil
}

func (c *console) close() {
	fmt.Print(leaveScreen)
	c.restoreModes()
	_ = term.Restore(int(os.Stdin.Fd()), c.savedInput) // the game is over either way
}

func (c *console) readKeys() {
	var key [1]byte
	for {
		if _, err := os.Stdin.Read(key[:]); err != nil {
			c.keys <- 'q'
			return
		}
		c.keys <- key[0]
	}
}

// key returns the next key that was pressed, or 0.
func (c *console) key() byte {
	select {
	case key := <-c.keys:
		return key
	default:
		return 0
	}
}

// show draws over the last picture, since clearing the screen first would flicker.
func (c *console) show(lines []string) {
	fmt.Print(topLeft + strings.Join(lines, "\r\n"))
}
