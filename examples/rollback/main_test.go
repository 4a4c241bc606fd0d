package main

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/hindsight/hindsight/pkg/netcode/rollback"
	"github.com/hindsight/hindsight/pkg/netsim"
)

// match plays a host against a guest through a relay, and returns each one's last line and error.
// A stranger with the wrong secret tries first.
func match(t *testing.T, hostOptions, guest options) (last [2]string, errs [2]error) {
	reader, writer := io.Pipe()
	var group sync.WaitGroup
	group.Go(func() {
		defer writer.Close()
		hostOptions.listen = "127.0.0.1:0"
		errs[0] = hostOptions.run(t.Context(), writer)
	})
	lines := bufio.NewScanner(reader)
	if !lines.Scan() {
		t.Fatal(errs[0])
	}
	words := strings.Fields(lines.Text())
	addr, secret := words[len(words)-3], words[len(words)-1]
	group.Go(func() {
		for lines.Scan() {
			last[0] = lines.Text()
		}
	})

	if _, err := join(t.Context(), addr, "a guess"); err == nil || !strings.Contains(err.Error(), "secret") {
		t.Errorf("a wrong secret gave %v", err)
	}
	mobile, _ := netsim.ProfileNamed("mobile")
	mobile.Loss = 0.1
	relay, err := netsim.ListenRelay("127.0.0.1:0", addr, mobile, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer relay.Close()
	var out strings.Builder
	guest.join, guest.secret = relay.Addr().String(), secret
	if errs[1] = guest.run(t.Context(), &out); out.Len() == 0 {
		t.Fatal(errs[1])
	}
	group.Wait()
	if up, down := relay.Stats(); up.Lost+down.Lost == 0 {
		t.Error("the relay lost nothing")
	}
	printed := strings.Split(strings.TrimSpace(out.String()), "\n")
	last[1] = printed[len(printed)-1]
	return last, errs
}

func TestTwoPlayersEndOnTheSameDigestOverALossyLink(t *testing.T) {
	t.Parallel()
	last, errs := match(t, options{frames: 60}, options{frames: 60, delay: 3})
	if errors.Join(errs[:]...) != nil || last[0] != last[1] || !strings.HasPrefix(last[0], "agreed on frame 60") {
		t.Errorf("they ended with %q and %v", last, errs)
	}
}

func TestBothPlayersNameTheFrameOfACheat(t *testing.T) {
	t.Parallel()
	_, errs := match(t, options{frames: 600}, options{frames: 600, cheat: 40})
	for player, err := range errs {
		if desync, ok := errors.AsType[*rollback.DesyncError](err); !ok || desync.Frame != 40 {
			t.Errorf("player %d ended with %v", player, err)
		}
	}
}
