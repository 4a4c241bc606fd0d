package rollback

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// Leads are averaged in parts of a frame, over about as many packets.
	leadScale = 16
	// A peer that is more than yieldLead ahead of another waits one frame in every yieldEvery.
	yieldLead  = leadScale * 3 / 2
	yieldEvery = 10
)

// peer is what is known of one player.
type peer struct {
	inputs, digests timeline // as the player made them
	played          timeline // the inputs, true or guessed, that each state was made from
	news            bool     // inputs have come since the last settle
	compared        int      // the first frame whose digest is unchecked

	needsInput, needsDigest int // the first of ours that it has not acknowledged

	// Each side's lead is its frame less the other's, as a packet arrives. Both include the same
	// latency, so half their difference is how far this side is truly ahead.
	frame              int
	ourLead, theirLead int
}

func (s *Session[S, I]) others(yield func(int, *peer) bool) {
	for i := range s.peers {
		if i != s.config.Player && !yield(i, &s.peers[i]) {
			return
		}
	}
}

func (s *Session[S, I]) other(player int) (*peer, error) {
	if player < 0 || player >= len(s.peers) || player == s.config.Player {
		return nil, fmt.Errorf("player %d is not another of this session's %d players", player, len(s.peers))
	}
	return &s.peers[player], nil
}

// waits reports whether this frame is to be sat out, and counts why.
func (s *Session[S, I]) waits() bool {
	full, ahead := s.frame-s.confirmed >= s.config.Window, false
	for _, p := range s.others {
		// What a peer still needs must not be overwritten.
		full = full || s.frame-min(p.needsInput, p.needsDigest, p.compared) >= memory/2
		ahead = ahead || (p.ourLead-p.theirLead)/2 > yieldLead
	}
	switch {
	case full:
		s.stats.Stalls++
	case ahead && s.frame-s.yieldedAt >= yieldEvery:
		s.stats.Yields++
		s.yieldedAt = s.frame
	default:
		return false
	}
	return true
}

// Packet returns the datagram to send to another player now: all that they have not acknowledged,
// up to wire.MaxDatagram bytes. It is valid until the next call, and panics if there is no such player.
func (s *Session[S, I]) Packet(to int) []byte {
	p, err := s.other(to)
	if err != nil {
		panic("rollback: " + err.Error())
	}
	s.settle()
	m := &s.codec.message
	m.hash, m.from, m.frame, m.lead = s.hash, s.config.Player, s.frame, p.ourLead
	m.needsInput, m.needsDigest = p.inputs.end, p.digests.end
	s.self.inputs.cut(&m.inputs, p.needsInput, inputRoom)
	s.self.digests.cut(&m.digests, p.needsDigest, digestRoom)
	return s.codec.encode()
}

// Receive takes a packet from another player. A bad one changes nothing, and is counted and
// explained by the error.
func (s *Session[S, I]) Receive(from int, packet []byte) error {
	p, err := s.admit(from, packet)
	if err != nil {
		s.stats.BadPackets++
		return err
	}
	m := &s.codec.message
	p.news = p.news || p.inputs.endOf(&m.inputs) > p.inputs.end
	p.inputs.extend(&m.inputs)
	p.digests.extend(&m.digests)
	p.needsInput, p.needsDigest = max(p.needsInput, m.needsInput), max(p.needsDigest, m.needsDigest)
	if m.frame > p.frame {
		p.frame, p.theirLead = m.frame, m.lead
		p.ourLead += min(max(s.frame-m.frame, -maxLead), maxLead) - p.ourLead/leadScale
	}
	return nil
}

// admit decodes a packet and checks that an honest peer could have sent it.
func (s *Session[S, I]) admit(from int, packet []byte) (*peer, error) {
	p, err := s.other(from)
	if err != nil {
		return nil, err
	}
	if err := s.codec.decode(packet); err != nil {
		return nil, err
	}
	// No peer can be more than the largest window past the inputs that it has had from this one.
	m, made := &s.codec.message, s.self.inputs.end
	switch {
	case m.hash != s.hash:
		return nil, errors.New("the peer has other input fields, another number of players or another version of Hindsight")
	case m.from != from:
		return nil, fmt.Errorf("the packet is from player %d, not %d; each peer needs its own Config.Player", m.from, from)
	case len(m.inputs.values)%p.inputs.width != 0:
		return nil, errors.New("inputs: the last is cut short")
	case m.frame > made+maxWindow || p.inputs.endOf(&m.inputs) > made+maxWindow+maxDelay || p.digests.endOf(&m.digests) > made+1:
		return nil, fmt.Errorf("the packet is too far in the future: this peer is at frame %d", s.frame)
	case m.inputs.first > p.inputs.end || m.digests.first > p.digests.end:
		return nil, errors.New("the packet skips frames that this peer has not had")
	case m.needsInput > made || m.needsDigest > s.self.digests.end:
		return nil, errors.New("the packet acknowledges frames that were never sent")
	}
	for row := range slices.Chunk(m.inputs.values, p.inputs.width) {
		// Only a value within its declared range comes back from this unchanged.
		s.schema.Unpack(&s.inputs[from], row)
		s.schema.Pack(s.packed, &s.inputs[from])
		if !slices.Equal(row, s.packed) {
			return nil, errors.New("inputs: a field is outside its declared range")
		}
	}
	return p, nil
}
