package web

import (
	"io/fs"
	"os"
)

// Folder is a site on disk. It opens the folder afresh for each file, so that a new build can take its place.
// No symbolic link leads out of it.
type Folder string

// Open is for [fs.FS].
func (dir Folder) Open(name string) (fs.File, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.FS().Open(name)
}

// Stat is for [fs.StatFS].
func (dir Folder) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return fs.Stat(root.FS(), name)
}
