// Package gallerytest records a match of the gallery. It is apart so that the gallery's client need not import it.
package gallerytest

import (
	"bytes"
	"errors"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/gallery"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/replay"
)

// Record returns eight seconds in the room "den". Ada walks along y and shoots at the runner's head, and Bob stands. After
// five seconds a parcel goes to everyone, and after six the floor's reach grows from 4 to 5.
func Record() ([]byte, error) {
	var file bytes.Buffer
	recorder, failed := replay.NewWriter(&file, "den")
	match, err := netsim.NewMatch(gallery.New(1), netcode.ServerConfig{Mesh: gallery.Floor(4), Recorder: recorder}, 1)
	if err != nil {
		return nil, err
	}
	link := netsim.Profile{Delay: 30 * time.Millisecond}
	ada, adaErr := match.Join(link, netcode.ClientConfig{Name: "ada"})
	_, bobErr := match.Join(link, netcode.ClientConfig{Name: "bob"})
	if err = errors.Join(adaErr, bobErr); err != nil {
		return nil, err
	}
	ada.Input.Walk = geom.Vec3{Y: 0.4}
	ada.OnFrame = func(f *netcode.Frame[gallery.State]) {
		if aim, target := gallery.AimAtRunner(f); target != 0 {
			_, _ = f.Shoot(aim) // whenever the rifle is ready
		}
	}
	match.Run(5 * time.Second)
	echoErr := gallery.Echo.Send(ada, gallery.Parcel{Words: "hello"})
	match.Run(time.Second)
	travelErr := gallery.Travel.Send(ada, 5)
	match.Run(2 * time.Second)
	match.Server.Close()
	return file.Bytes(), errors.Join(echoErr, travelErr, failed())
}
