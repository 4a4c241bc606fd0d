package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const mingw = "x86_64-w64-mingw32-gcc"

// systems has what a shared library is called on each, and how to get a C compiler there. The linker's flag gives the
// library its own name, or programs would look for it by the path that they were linked with.
var systems = map[string]struct{ file, nameFlag, compiler string }{
	"linux":   {"libhindsight_client.so", "-Wl,-soname,", "install gcc (on Debian: apt install gcc libc6-dev)"},
	"darwin":  {"libhindsight_client.dylib", "-Wl,-install_name,@rpath/", "run xcode-select --install"},
	"windows": {"hindsight_client.dll", "", "install mingw-w64's gcc (on Debian: apt install gcc-mingw-w64-x86-64)"},
}

// Target is a system that a shared library can be built for here.
type Target struct {
	OS   string
	File string // the library's name

	arch, compiler string
}

// Target checks a system, given as OS/ARCH, and finds its C compiler. Either may be left empty.
func (c Client) Target(ctx context.Context, system, compiler string) (Target, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return Target{}, errors.New("building the library needs Go, which is not on the PATH")
	}
	printed, err := c.run(ctx, nil, nil, "env", "GOHOSTOS", "GOHOSTARCH", "GOOS", "GOARCH", "CC")
	env := strings.Split(string(printed), "\n")
	if err != nil || len(env) < 5 {
		return Target{}, fmt.Errorf("asking Go for its C compiler: %w", err)
	}
	here, gos := env[0]+"/"+env[1], env[4]
	system = cmp.Or(system, env[2]+"/"+env[3])

	var t Target
	t.OS, t.arch, _ = strings.Cut(system, "/")
	known, ok := systems[t.OS]
	if !ok || !slices.Contains([]string{"amd64", "arm64"}, t.arch) {
		return t, fmt.Errorf("there is no library for %q; --target takes linux, windows or darwin, then /amd64 or /arm64", system)
	}
	switch t.File, t.compiler = known.file, strings.TrimSpace(compiler); {
	case t.compiler != "":
	case system == here, t.OS == "darwin" && env[0] == "darwin", os.Getenv("CC") != "":
		t.compiler = gos
	case system == "windows/amd64":
		t.compiler = mingw
	default:
		return t, fmt.Errorf("building for %s on %s needs a C compiler for that system; name one with --cc", system, here)
	}
	// Go takes a compiler with arguments, and in quotes if its path has a space.
	program, _, _ := strings.Cut(t.compiler, " ")
	if _, err := exec.LookPath(t.compiler); err == nil && program != t.compiler {
		t.compiler = `"` + t.compiler + `"`
	} else if _, err := exec.LookPath(program); err != nil && !strings.ContainsAny(program, `"'`) {
		return t, fmt.Errorf("the library needs a C compiler, and there is no %q here; %s, or name one with --cc", program, known.compiler)
	}
	return t, nil
}

// Library returns the client as a shared library.
func (c Client) Library(ctx context.Context, t Target) ([]byte, error) {
	env := []string{"GOOS=" + t.OS, "GOARCH=" + t.arch, "CGO_ENABLED=1", "CC=" + t.compiler}
	listed, err := c.run(ctx, env, nil, "list", "-deps", "-tags=hindsight_c", c.Package)
	if err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "hindsight-c-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)

	link := "-ldflags=-s -w"
	if flag := systems[t.OS].nameFlag; flag != "" {
		link += " -extldflags=" + flag + t.File
	}
	out, meter := filepath.Join(work, t.File), &meter{to: c.Progress, what: "engines", total: len(strings.Fields(string(listed)))}
	_, err = c.run(ctx, env, meter, "build", "-v", "-buildmode=c-shared", "-tags=hindsight_c", "-trimpath", "-buildvcs=false", link, "-o", out, c.Package)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(out)
}
