package engine

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/internal/testkit/gallery/gallerytest"
	"github.com/hindsight/hindsight/pkg/host/internal/compile"
	"github.com/hindsight/hindsight/pkg/internal/flat"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

var faultyGallery = compile.Client{Package: "./testdata/client", Progress: io.Discard}

// serve returns the checks' arguments. In its game a player can ask for a kill cam.
func serve(t *testing.T) []string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	server, err := transport.Listen(func(string) netcode.Game[gallery.State, gallery.Input] {
		game := gallery.New(1)
		receive := game.Receive
		game.Receive = func(w *netcode.World[gallery.State], p netcode.Player, m netcode.Envelope) {
			if parcel, _ := gallery.Echo.Open(m); parcel.Words == "kill cam" {
				_ = w.KillCam(netcode.KillCam[gallery.State]{Victim: p.ID, Killer: p.ID}) // the check waits for it
			}
			receive(w, p, m)
		}
		return game
	}, transport.ServerConfig{Conn: socket, Match: netcode.ServerConfig{
		Mesh: gallery.Floor(15), KillCam: 2 * time.Second, MaxSpectators: 1, MaxRewind: 3 * time.Second,
	}})
	must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		must(t, <-stopped)
	})

	file, err := gallerytest.Record()
	recording := filepath.Join(t.TempDir(), "recording")
	must(t, err, os.WriteFile(recording, file, 0o600))
	return []string{socket.LocalAddr().String(), server.Fingerprint(), recording}
}

func TestTheLibrary(t *testing.T) {
	if !everything {
		t.Skip("it builds Go's libraries again for cgo, which takes minutes; .ci/engines runs it")
	}
	target, err := faultyGallery.Target(t.Context(), "", "")
	must(t, err)
	library, err := faultyGallery.Library(t.Context(), target)
	must(t, err)
	description, other := galleryWith(t), galleryWith(t)
	other.Weapons[0], other.Weapons[1] = other.Weapons[1], other.Weapons[0]
	// begin returns a folder that has the library, the sources for a description and the checks, and their arguments.
	begin := func(t *testing.T, description *flat.Description) (workshop, []string) {
		t.Parallel()
		w := workshopFor(t, description)
		must(t, Build{target.File: library}.Write(w.dir), os.CopyFS(w.dir, os.DirFS("testdata")))
		return w, serve(t)
	}
	buildC := append(strings.Fields("gcc -std=c99 -g -fsanitize=address,undefined -fno-sanitize-recover check.c -o check -pthread -L. -lhindsight_client -Wl,-rpath,$ORIGIN"), strict...)
	buildSharp := strings.Fields("mcs -warnaserror -debug Check.cs Hindsight.cs")

	t.Run("C", func(t *testing.T) {
		w, args := begin(t, description)
		w.run(buildC...)
		w.run(append([]string{"./check"}, args...)...)
		w.run(append(strings.Fields("gcc signals.c -o signals -ldl"), strict...)...)
		w.run("./signals", "./"+target.File)
	})
	// Unity has Boehm's collector, which stops threads by signals. So does Mono's own, if asked.
	for _, mono := range []string{"mono", "env MONO_THREADS_SUSPEND=preemptive mono", "mono-boehm"} {
		t.Run(mono, func(t *testing.T) {
			w, args := begin(t, description)
			w.run(buildSharp...)
			w.run(append(strings.Fields(mono+" Check.exe"), args...)...)
		})
	}
	t.Run("dotnet", func(t *testing.T) {
		if _, err := exec.LookPath("dotnet"); err != nil {
			t.Skip("there is no dotnet")
		}
		w, args := begin(t, description)
		w.run("bash", "dotnet.sh")
		w.run(append([]string{"dotnet", "Check.dll"}, args...)...)
	})
	t.Run("sources from another build", func(t *testing.T) {
		w, args := begin(t, other)
		w.run(buildC...)
		w.run(buildSharp...)
		for _, check := range [][]string{{"./check"}, {"mono", "Check.exe"}} {
			if said, err := w.try(append(check, args...)...); err == nil || !bytes.HasPrefix(said, []byte("the header or the C# file is from another build")) {
				t.Errorf("%s gave %v:\n%s", check, err, said)
			}
		}
	})
}
