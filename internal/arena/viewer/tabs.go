package viewer

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/hindsight/hindsight/pkg/host"
)

const (
	maxRequest  = 1024
	writeLimit  = 5 * time.Second
	goodbyeWait = 500 * time.Millisecond
	// backlog is how many frames may wait for a tab. Beyond it, frames are skipped.
	backlog = 4
	// maxCloseReason is what a WebSocket close frame holds.
	maxCloseReason = 123

	// statusReplaced tells a page not to reconnect, or two tabs would take turns for ever.
	statusReplaced websocket.StatusCode = 4000
)

// tab is one open page. The newest has the controls.
type tab struct {
	conn *websocket.Conn
	out  chan []byte
	gone chan struct{}
}

type tabRequest struct {
	from *tab
	request
}

// tabs hands open pages and what they say to the player's goroutine.
type tabs struct {
	opened   chan *tab
	requests chan tabRequest
	over     chan struct{}
	why      string // set before over is closed
}

func newTabs() *tabs {
	return &tabs{opened: make(chan *tab), requests: make(chan tabRequest), over: make(chan struct{})}
}

// close tells the pages that the game has ended and why, and gives the current one a moment to hear it.
func (ts *tabs) close(current *tab, err error) {
	if err != nil {
		why := host.Printable(err.Error())
		ts.why = strings.ToValidUTF8(why[:min(len(why), maxCloseReason)], "")
	}
	close(ts.over)
	if current != nil {
		select {
		case <-current.gone:
		case <-time.After(goodbyeWait):
		}
	}
}

func (ts *tabs) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(maxRequest)
	t := &tab{conn, make(chan []byte, backlog), make(chan struct{})}
	defer close(t.gone)
	select {
	case ts.opened <- t:
	case <-ts.over:
		return
	}
	silent := make(chan struct{})
	go func() {
		defer close(silent)
		ts.listen(t)
	}()
	for {
		select {
		case <-silent:
			return
		case <-ts.over:
			_ = conn.Close(websocket.StatusGoingAway, ts.why)
			return
		case message, current := <-t.out:
			if !current {
				_ = conn.Close(statusReplaced, "")
				return
			}
			ctx, cancel := context.WithTimeout(context.Background(), writeLimit)
			err := conn.Write(ctx, websocket.MessageText, message)
			if cancel(); err != nil {
				return
			}
		}
	}
}

func (ts *tabs) listen(t *tab) {
	for {
		_, data, err := t.conn.Read(context.Background())
		if err != nil {
			return
		}
		r := tabRequest{from: t}
		if json.Unmarshal(data, &r.request) != nil {
			_ = t.conn.Close(websocket.StatusUnsupportedData, "a request must be the page's JSON")
			return
		}
		select {
		case ts.requests <- r:
		case <-ts.over:
		}
	}
}
