package sha256

import (
	"crypto/sha256"
	"math/rand/v2"
	"testing"
)

func TestABrowserHashesAsTheLibraryDoes(t *testing.T) {
	data := make([]byte, 5*blockSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for length := range data {
		if got, want := plainSum(data[:length]), sha256.Sum256(data[:length]); got != want {
			t.Fatalf("%d bytes gave %x; want %x", length, got, want)
		}
	}
}
