package rollback

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/netcode/determinism"
)

// DesyncError says that two peers made different states from the same inputs.
type DesyncError struct {
	Frame  int // the first whose state differs; 0 is the state given to [New]
	Player int // the peer that disagrees with this one
}

func (e *DesyncError) Error() string {
	return fmt.Sprintf("desync: player %d has another state at frame %d", e.Player, e.Frame)
}

// Stats counts what a session has done, and every way in which it has fallen short.
type Stats struct {
	Agreed int // the last frame whose digest every peer has matched, or -1

	Rollbacks int // wrong guesses that were mended
	Replayed  int // frames played again for them
	Deepest   int // the most frames in one rollback

	Stalls int // calls of Advance that waited because the window was full
	Yields int // calls of Advance that waited to let a slower peer catch up

	BadPackets   int
	ClampedField string // the last field of the player's input that was outside its declared range
}

// Session is one peer's side of a match. Frame n is the state after n steps.
type Session[S, I any] struct {
	game   Game[S, I]
	config Config
	schema *schema.Schema[I]
	hash   int32

	states           []S // a ring, from the confirmed frame to the present one
	frame, confirmed int
	peers            []peer // by player
	self             *peer
	yieldedAt        int
	desync           *DesyncError
	stats            Stats

	latched, packed []int32
	inputs          []I
	codec           codec
}

// New starts a session at frame 0. It fails if the game or the config cannot work.
func New[S, I any](game Game[S, I], start S, config Config) (*Session[S, I], error) {
	config.Players, config.Window = cmp.Or(config.Players, 2), cmp.Or(config.Window, defaultWindow)
	if err := config.check(); err != nil {
		return nil, err
	}
	inputs, err := game.compile()
	if err != nil {
		return nil, err
	}
	width := inputs.Width()
	s := &Session[S, I]{
		game: game, config: config, schema: inputs,
		hash:   int32(determinism.Digest(inputs.Hash()).Add(version, int64(config.Players))),
		states: make([]S, config.Window+1), peers: make([]peer, config.Players),
		latched: make([]int32, width), packed: make([]int32, width), inputs: make([]I, config.Players),
	}
	for i := range s.peers {
		s.peers[i] = peer{inputs: newTimeline(width), played: newTimeline(width), digests: newTimeline(1)}
	}
	s.self = &s.peers[config.Player]
	s.self.inputs.end = config.InputDelay
	game.Copy(s.state(0), &start)
	s.settle()
	return s, nil
}

// Advance plays one frame with the player's input, and reports false if it waited for a peer instead.
// A press made while waiting is kept for the next frame. The only error is a [*DesyncError], after
// which the match cannot go on; keep sending packets for a moment, so that the others learn of it.
func (s *Session[S, I]) Advance(input I) (bool, error) {
	if err := s.Err(); err != nil {
		return false, err
	}
	s.stats.ClampedField = cmp.Or(s.schema.Pack(s.packed, &input), s.stats.ClampedField)
	s.schema.Latch(s.latched, s.packed)
	if s.waits() {
		return false, nil
	}
	s.self.inputs.push(s.latched...)
	s.schema.Release(s.latched)
	s.play(s.frame)
	s.frame++
	return true, nil
}

// State returns the present frame and its state, which may rest on guesses. The state is for
// reading, and is valid until the next Advance or Receive.
func (s *Session[S, I]) State() (frame int, state *S) {
	s.settle()
	return s.frame, s.state(s.frame)
}

// Confirmed is like State, for the last frame that rests on no guess. Take from it whatever cannot
// be undone, such as the winner.
func (s *Session[S, I]) Confirmed() (frame int, state *S) {
	s.settle()
	return s.confirmed, s.state(s.confirmed)
}

// Err returns a [*DesyncError] once the peers' states are known to differ, and otherwise nil.
func (s *Session[S, I]) Err() error {
	if s.settle(); s.desync == nil {
		return nil
	}
	return s.desync
}

// Stats returns the totals so far.
func (s *Session[S, I]) Stats() Stats {
	s.settle()
	return s.stats
}

func (s *Session[S, I]) state(frame int) *S { return &s.states[frame%len(s.states)] }

// play makes the state after a frame, and notes the inputs that it took.
func (s *Session[S, I]) play(frame int) {
	for i := range s.peers {
		p := &s.peers[i]
		s.guess(p.played.at(frame), p, frame)
		s.inputs[i] = *new(I)
		s.schema.Unpack(&s.inputs[i], p.played.at(frame))
	}
	s.game.Copy(s.state(frame+1), s.state(frame))
	s.game.Step(s.state(frame+1), s.inputs)
}

// guess writes a player's input for a frame if it is known, or else their last without its presses.
func (s *Session[S, I]) guess(row []int32, p *peer, frame int) {
	if copy(row, p.inputs.at(min(frame, p.inputs.end-1))); frame >= p.inputs.end {
		s.schema.Release(row)
	}
}

// settle acts on what has arrived. It waits until a state is needed, so that a burst of packets
// costs one rollback.
func (s *Session[S, I]) settle() {
	if wrong := s.firstWrong(); wrong < s.frame {
		s.stats.Rollbacks++
		s.stats.Replayed += s.frame - wrong
		s.stats.Deepest = max(s.stats.Deepest, s.frame-wrong)
		for frame := wrong; frame < s.frame; frame++ {
			s.play(frame)
		}
	}
	s.confirmed = s.frame
	for i := range s.peers {
		s.confirmed = min(s.confirmed, s.peers[i].inputs.end)
	}
	for own := &s.self.digests; own.end <= s.confirmed; {
		digest := s.game.Digest(s.state(own.end))
		own.push(int32(digest ^ digest>>32))
	}
	s.compare()
}

// firstWrong returns the first frame that was played with other inputs than it would be now.
func (s *Session[S, I]) firstWrong() int {
	wrong := s.frame
	for i := range s.peers {
		p := &s.peers[i]
		for frame := s.confirmed; p.news && frame < wrong; frame++ {
			if s.guess(s.packed, p, frame); !slices.Equal(s.packed, p.played.at(frame)) {
				wrong = frame
			}
		}
		p.news = false
	}
	return wrong
}

// compare checks each peer's digests in order of frame, so the first that differs is the one found.
func (s *Session[S, I]) compare() {
	own := &s.self.digests
	s.stats.Agreed = s.confirmed
	for i, p := range s.others {
		for ; s.desync == nil && p.compared < min(own.end, p.digests.end); p.compared++ {
			if own.at(p.compared)[0] != p.digests.at(p.compared)[0] {
				s.desync = &DesyncError{Frame: p.compared, Player: i}
				break
			}
		}
		s.stats.Agreed = min(s.stats.Agreed, p.compared-1)
	}
}
