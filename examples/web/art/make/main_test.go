package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheFilesAreWhatThisProgramMakes(t *testing.T) {
	for name, build := range files {
		want, err := build().encode()
		if got, _ := os.ReadFile("../" + name); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs (%v); run go generate", name, err)
		}
	}
}
