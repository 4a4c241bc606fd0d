package web

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A file of up to mostPacked is compressed once, and mostKept bytes of those are kept.
const mostPacked, mostKept = 64 << 20, 256 << 20

// types are those that a browser insists on, and that a system's own table may lack or have wrong.
var types = map[string]string{
	".wasm": "application/wasm", ".js": "text/javascript; charset=utf-8", ".mjs": "text/javascript; charset=utf-8",
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".glb": "model/gltf-binary", ".gltf": "model/gltf+json",
}

// Files serves a site. It lists no folder, and serves no name that begins with a dot.
func Files(site fs.FS) http.Handler { return &files{site: site, known: map[string]*digest{}} }

type files struct {
	site  fs.FS
	mu    sync.Mutex // held while a file is compressed, so that the page can take one core at most
	known map[string]*digest
	kept  int
}

// digest is what has been worked out from one version of a file.
type digest struct {
	size    int64
	changed time.Time
	tag     string
	packed  []byte // nil if it is not worth it
}

func (f *files) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	name := r.URL.Path
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	if strings.Contains(name, "/.") || !f.serve(w, r, strings.TrimPrefix(name, "/")) {
		http.NotFound(w, r)
	}
}

func (f *files) serve(w http.ResponseWriter, r *http.Request, name string) (found bool) {
	// Opening a pipe would wait for ever.
	info, err := fs.Stat(f.site, name)
	if err == nil && info.IsDir() {
		// Relative, since a proxy may serve the site below a path of its own.
		w.Header().Set("Location", strings.TrimSuffix("./"+path.Base(r.URL.EscapedPath())+"/?"+r.URL.RawQuery, "?"))
		w.WriteHeader(http.StatusFound)
		return true
	} else if err != nil || !info.Mode().IsRegular() {
		return false
	}
	d, err := f.digest(name, info)
	if err != nil {
		return false
	}
	file, err := f.site.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	content, seeks := file.(io.ReadSeeker)
	if !seeks {
		whole, _ := io.ReadAll(file)
		content = bytes.NewReader(whole)
	}
	header, tag, extension := w.Header(), d.tag, strings.ToLower(path.Ext(name))
	if d.packed != nil && takesGzip(r) && r.Header.Get("Range") == "" {
		header.Set("Content-Encoding", "gzip")
		header.Set("Content-Length", strconv.Itoa(len(d.packed)))
		content, tag = bytes.NewReader(d.packed), tag+"-gzip"
	}
	header.Set("Content-Type", cmp.Or(types[extension], mime.TypeByExtension(extension), "application/octet-stream"))
	header.Set("X-Content-Type-Options", "nosniff")
	// A browser keeps the file and asks each time whether it is current: an old client cannot join a new game.
	header.Set("Cache-Control", "no-cache")
	header.Set("ETag", `"`+tag+`"`)
	header.Set("Vary", "Accept-Encoding")
	http.ServeContent(w, r, "", time.Time{}, content)
	return true
}

func takesGzip(r *http.Request) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, options, err := mime.ParseMediaType(offer); err == nil && name == "gzip" {
			weight, err := strconv.ParseFloat(options["q"], 64)
			return err != nil || weight > 0
		}
	}
	return false
}

func (f *files) digest(name string, info fs.FileInfo) (*digest, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	old := f.known[name]
	if old != nil && old.size == info.Size() && old.changed.Equal(info.ModTime()) {
		return old, nil
	} else if old != nil {
		f.kept -= len(old.packed)
		delete(f.known, name)
	}
	file, err := f.site.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var packed bytes.Buffer
	sum, packer := sha256.New(), gzip.NewWriter(&packed)
	to, packs := io.Writer(sum), info.Size() <= min(mostPacked, int64(mostKept-f.kept))
	if packs {
		to = io.MultiWriter(sum, packer)
	}
	if _, err := io.Copy(to, file); err != nil {
		return nil, err
	}
	d := &digest{size: info.Size(), changed: info.ModTime(), tag: fmt.Sprintf("%x", sum.Sum(nil)[:12])}
	if packs && packer.Close() == nil && int64(packed.Len()) < info.Size()*9/10 {
		d.packed = bytes.Clone(packed.Bytes())
	}
	f.known[name], f.kept = d, f.kept+len(d.packed)
	return d, nil
}
