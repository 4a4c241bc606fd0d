package sha256

// Sum256 returns the SHA-256 of some bytes.
func Sum256(data []byte) [32]byte { return plainSum(data) }
