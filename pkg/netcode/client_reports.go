package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/wire"
)

// reports picks the frame that packets say was last shown. No later shot may be from before it.
type reports struct {
	manual  bool
	trail   wire.Instant
	shown   wire.View
	unshown []wire.View // newer frames that a late display can still fire from
}

// frame takes each new frame's view, and the one before it.
func (r *reports) frame(before, view *wire.View) {
	if !r.manual {
		r.shown = *before
		return
	}
	// A display that has stopped showing frames must not look like a client that hides them.
	if n := len(r.unshown); n == 0 || r.unshown[n-1].Own < view.Own {
		r.unshown = append(r.unshown, *view)
	}
	r.unshown = slices.DeleteFunc(r.unshown, func(v wire.View) bool { return v.Own < view.Own-r.trail })
	r.present(&r.unshown[0])
}

func (r *reports) present(view *wire.View) {
	if !r.passed(view) {
		r.shown = *view
	}
}

// passed reports whether a later frame has been shown.
func (r *reports) passed(view *wire.View) bool {
	return view.Epoch < r.shown.Epoch || view.Own < r.shown.Own || view.At < r.shown.At
}
