package level

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	maxCacheBytes = 1 << 30
	cacheSuffix   = ".hslevel"
)

// Cache is a folder of meshes by hash, for a client's config in package netcode. Past 1 GiB it drops those
// that were kept longest ago. Several programs can share one.
type Cache string

// Find returns the mesh with a hash, or nil if the folder has no sound copy of it.
func (c Cache) Find(_ string, hash [32]byte) *Mesh {
	if info, err := os.Stat(c.path(hash)); err != nil || !info.Mode().IsRegular() || info.Size() > MaxBytes {
		return nil
	}
	data, err := os.ReadFile(c.path(hash))
	if err != nil || sha256.Sum256(data) != hash {
		return nil
	}
	mesh, _ := Decode(data)
	return mesh
}

// Keep stores a mesh, and makes the folder if need be.
func (c Cache) Keep(mesh *Mesh) error {
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return err
	}
	// It has the suffix too, so that one left by a killed program is dropped in its turn.
	file, err := os.CreateTemp(string(c), "part-*"+cacheSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(mesh.encoded)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), c.path(mesh.hash))
	}
	c.trim(maxCacheBytes)
	return err
}

func (c Cache) path(hash [32]byte) string {
	return filepath.Join(string(c), hex.EncodeToString(hash[:])+cacheSuffix)
}

// trim removes the oldest meshes beyond a size. Whatever it cannot remove stays for the next time.
func (c Cache) trim(size int64) {
	entries, _ := os.ReadDir(string(c))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == cacheSuffix {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return time.Time.Compare(b.ModTime(), a.ModTime()) })
	for _, file := range files {
		if size -= file.Size(); size < 0 {
			_ = os.Remove(filepath.Join(string(c), file.Name()))
		}
	}
}
