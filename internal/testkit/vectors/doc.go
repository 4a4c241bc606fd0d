// Package vectors pins the results that every processor must agree on: package determinism, the
// drawn pose, hit tests, spread, levels, bodies and the arena's step. It serves only tests, which
// .ci/portable also runs on arm64 and as WebAssembly.
//
// After changing one of those on purpose, rewrite the vectors with
//
//	go test ./internal/testkit/vectors ./pkg/internal/pose ./pkg/internal/ballistics -update
package vectors
