package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/pose"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode/clock"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Reasons why [Server.Join] turns a client away.
var (
	ErrSchema = errors.New("the client was built from another version of the game: its fields, weapons or messages differ from the server's")
	// ErrProtocol also comes from [NewClient].
	ErrProtocol = errors.New("this game needs protocol version 2, and the other side speaks version 1")
	ErrFull     = errors.New("the match is full; try again later or join another room")
	ErrBegun    = errors.New("the match has begun without you; join another room")
)

// Server is the authority on one match. Its time is a duration since any fixed moment, and tick n
// is due at n periods.
type Server[S, I any] struct {
	rules       *rules[S, I]
	replayRules rules[S, I]
	config      ServerConfig
	terms       wire.Terms
	timestep    clock.Timestep
	stats       ServerStats

	terrain     terrain
	levels      levelSender[S]
	world       World[S]
	lastID      wire.ID
	idleEffects []*Entity[S]
	history     *pose.History
	past        *pose.Scene[S]
	rounding    roundingWatch[S]

	players    []*player // in order of id
	lastPlayer wire.PlayerID

	docket     docket
	judge      *judge[S, I]
	replicator *replicator[S, I]
	scribe     *scribe[S, I]  // nil unless something needs it
	gallery    *gallery[S, I] // nil unless spectators are delayed
	editor     editor[S, I]
	spread     func(jobs []func())

	out             outgoing
	encoder         wire.Encoder
	decoder         wire.Decoder
	packet          wire.Input
	message         wire.Message
	inputs          delta.Inputs
	packed, scratch packed
	pages           []entityPage
	made            []delta.Page
	input, still    I
}

// NewServer starts a match. It fails if the game or the config contradicts itself.
func NewServer[S, I any](game Game[S, I], config ServerConfig) (*Server[S, I], error) {
	rules, err := compile(game)
	if err != nil {
		return nil, err
	}
	s := &Server[S, I]{rules: rules, replayRules: *rules, spread: inTurn, packed: newPacked(rules.layout.Width()), scratch: newPacked(rules.state.Width())}
	if s.config, s.terms, err = config.resolve(); err != nil {
		return nil, err
	}
	s.timestep = clock.Timestep{Period: time.Duration(s.terms.Period), MaxCatchUp: max(5, s.config.TickRate/4)}
	s.terrain.set(config.Level, rules.walls(config.Level), config.Mesh)
	s.world = rules.newWorld(s.terms.Period, &s.terrain, false)
	s.world.host, s.world.sealed = s, true
	s.levels = levelSender[S]{rules.walls, &s.terms, &s.world, &s.out, &s.encoder}
	s.world.position = func(state *S) geom.Vec3 { return rules.position(state, &s.scratch) }
	s.history = lagcomp.NewHistory[delta.Table](int(s.historyTicks()))
	s.past = pose.NewScene(rules.state, rules.layout, s.terms, nil)
	s.rounding, s.docket = newRoundingWatch(rules.state), docket{out: &s.out, stats: &s.stats}
	if s.scribe = newScribe(rules, &s.terms, &s.config); s.scribe != nil {
		s.docket.takeDown = s.scribe.shot
	}
	if s.config.SpectatorDelay > 0 {
		s.gallery = newGallery(s.scribe, s.config.SpectatorDelay, s.levels, &s.stats)
	}
	s.editor = editor[S, I]{rules: rules, terms: &s.terms, scribe: s.scribe, longest: s.config.KillCam, out: &s.out, encoder: &s.encoder}
	s.makeParts()
	if game.Start != nil {
		game.Start(&s.world)
	}
	return s, nil
}

// historyTicks allows for a shot's wait after it arrives. With input delay, a shooter's own instant can
// also lie before the frame that they drew.
func (s *Server[S, I]) historyTicks() wire.Tick {
	longest := max(s.config.History, s.terms.MaxRewind+max(maxShotWait, s.config.MaxInputDelay))
	return s.terms.Period.Instant(longest).Ceil() + 3
}

func (s *Server[S, I]) makeParts() {
	s.judge = newJudge(s.rules, &s.replayRules, &s.terms, &s.config, &s.world, s.history, &s.docket)
	s.replicator = newReplicator(s.rules, &s.terms, &s.world, &s.out, &s.stats)
	if s.scribe != nil {
		s.replicator.taken = &s.scribe.next
	}
	if s.config.HideBehindWalls {
		s.replicator.veil = newVeil(s.rules, &s.terms, &s.config, &s.terrain, s.history)
	}
}

// ReplayWith gives the server a second copy of its game, whose Step it calls when it runs a client's
// prediction again. A Step that keeps anything in a closure needs one, or a replay would change the match.
func (s *Server[S, I]) ReplayWith(twin Game[S, I]) { s.replayRules.Step = twin.Step }

// SpreadWith lends the server more cores. Each tick it gives run a job for every 128 players, which codes their snapshots
// and calls none of the game's code. Run may do them all at once, and returns when they are done. The packets are the same.
func (s *Server[S, I]) SpreadWith(run func(jobs []func())) { s.spread = run }

// Close ends the match's recording, if it has one.
func (s *Server[S, I]) Close() { s.scribe.end() }

// World returns the present world, which the caller may change between calls.
func (s *Server[S, I]) World() *World[S] { return &s.world }

// Terms returns the timings that the server declares, with the defaults filled in.
func (s *Server[S, I]) Terms() wire.Terms { return s.terms }

// Stats returns the totals so far.
func (s *Server[S, I]) Stats() ServerStats {
	stats := s.stats
	stats.Players, stats.Entities = len(s.players), s.replicator.count
	return stats
}

// Packets returns what is to be sent. The packets are valid until the next call.
func (s *Server[S, I]) Packets() []Packet { return s.out.take() }

// Shots returns a record of each shot decided, and each impact, since the last call, valid until the next.
func (s *Server[S, I]) Shots() []ShotRecord { return s.docket.take() }

// Kick is the game's wish to be rid of a player; see [World.Kick].
type Kick struct {
	Player wire.PlayerID
	Reason string
}

// Kicks returns the players whom the game has kicked since the last call, valid until the next.
// End each one's connection, and call [Server.Leave].
func (s *Server[S, I]) Kicks() []Kick { return s.world.kicks.take() }

// Join adds a player and queues the welcome, which hands back hello.Resume. The caller says who they
// are, but for the ID. An empty Name is the hello's, and an empty Tag is the name and the id.
func (s *Server[S, I]) Join(now time.Duration, hello wire.Hello, who Player) (wire.PlayerID, error) {
	if err := s.accepts(&hello); err != nil {
		return 0, err
	}
	who.Spectator = who.Spectator || slices.Contains(hello.Capabilities, wire.Spectator)
	switch n := count(s.players, who.Spectator); {
	case who.Spectator && n >= s.config.MaxSpectators:
		return 0, fmt.Errorf("%w (it takes %d spectators)", ErrFull, s.config.MaxSpectators)
	case who.Spectator:
	case n >= s.config.MaxPlayers:
		return 0, ErrFull
	case s.rules.Lobby.Closed && s.world.lobby.begun:
		return 0, ErrBegun
	}
	if len(who.Name) > wire.MaxName || len(who.Tag) > 2*wire.MaxName {
		return 0, fmt.Errorf("a player's name may have %d bytes, and their tag %d", wire.MaxName, 2*wire.MaxName)
	}
	s.lastPlayer++
	who.ID, who.Name = s.lastPlayer, cmp.Or(who.Name, hello.Name)
	who.Tag = cmp.Or(who.Tag, fmt.Sprintf("%s-%d", cmp.Or(who.Name, "player"), who.ID))
	p := &player{Player: who, arsenal: newArsenal(len(s.rules.Weapons), s.historyTicks(), s.rules.state.Width())}
	p.delayed, s.players = who.Spectator && s.gallery != nil, append(s.players, p)
	s.scribe.roster(s.players)
	s.welcome(now, p, &hello)
	if p.Spectator && s.rules.Spectate != nil {
		s.rules.Spectate(&s.world, p.Player)
	} else if !p.Spectator && s.rules.Join != nil {
		s.control(p.ID, s.spawn(s.rules.Join(&s.world, p.Player)))
	}
	return p.ID, nil
}

// Rejoin gives a player who is still in the match to a new client, with the same name and avatar.
// The caller decides who may do that.
func (s *Server[S, I]) Rejoin(now time.Duration, id wire.PlayerID, hello wire.Hello) error {
	p := s.player(id)
	if p == nil || p.kicked {
		return fmt.Errorf("player %d is not in the match", id)
	}
	if err := s.accepts(&hello); err != nil {
		return err
	}
	s.judge.dismiss(p, nil)
	s.welcome(now, p, &hello)
	if s.rules.Rejoin != nil && !p.Spectator {
		s.rules.Rejoin(&s.world, p.Player)
	}
	return nil
}

func (s *Server[S, I]) accepts(hello *wire.Hello) error {
	if hello.Version <= wire.Version && (s.rules.modern || mustLoad(&s.terrain.Level)) {
		return fmt.Errorf("%w: update the client", ErrProtocol)
	}
	if hello.Schema != s.rules.hash(hello.Version) {
		return ErrSchema
	}
	// A client on protocol 1 cannot be told to use less.
	if most := s.config.MaxInputDelay; hello.Version <= wire.Version && s.terms.InputDelay(hello.InputDelay) > s.terms.InputDelay(most) {
		return fmt.Errorf("the client asks for an input delay of %v, and the server allows %v at most", hello.InputDelay, most)
	}
	return nil
}

// venue returns the time and the levels as a player has them, which for a delayed spectator is the gallery's.
func (s *Server[S, I]) venue(now time.Duration, p *player) (time.Duration, *levelSender[S]) {
	if p.delayed {
		return s.gallery.clock(now), &s.gallery.levels
	}
	return now, &s.levels
}

func (s *Server[S, I]) welcome(now time.Duration, p *player, hello *wire.Hello) {
	now, levels := s.venue(now, p)
	delay := min(hello.InputDelay, s.config.MaxInputDelay)
	p.link = newLink(now, &s.terms, hello.Version, s.terms.InputDelay(delay), s.rules.input.Width())
	// No client can choose the nanosecond in which its hello arrives.
	seed := fnv.New64a()
	fmt.Fprintf(seed, "%d %d %x", int64(now), p.ID, hello.Resume)
	p.seed, p.fired = seed.Sum64(), make([]uint32, len(s.rules.Weapons))
	p.lastShot = max(p.lastShot, hello.LastShot)
	s.out.add(p.ID, Ordered, s.encoder.Welcome(&wire.Welcome{
		Version: hello.Version, Capabilities: agreed(hello.Capabilities), InputDelay: delay, Seed: p.seed,
		Player: p.ID, Tag: p.Tag, Level: levels.world.Level(), Resume: hello.Resume,
		Now: s.terms.Period.Instant(now), LastShot: p.lastShot, Terms: s.terms,
	}))
	if levels.announce(p); p.watches != (wire.Viewpoint{}) {
		s.tellViewpoint(p)
	}
}

// Dismiss is for a connection that is about to be closed. It refuses the player's shots that were still
// to be judged, queues their verdicts, and takes no more.
func (s *Server[S, I]) Dismiss(id wire.PlayerID) {
	if p := s.player(id); p != nil {
		p.dismissed = true
		s.judge.dismiss(p, p)
	}
}

// Leave removes a player and their avatar. Shots that were still to be judged are refused.
func (s *Server[S, I]) Leave(id wire.PlayerID) {
	p := s.player(id)
	if p == nil {
		return
	}
	s.judge.dismiss(p, nil)
	if s.rules.Leave != nil && !p.Spectator {
		s.rules.Leave(&s.world, p.Player)
	}
	if avatar := s.avatar(id); avatar != nil {
		avatar.removed, avatar.driver = true, nil
	}
	// Scratch space may still point at the player, and should not keep their tables alive.
	p.link = link{}
	s.players = slices.DeleteFunc(s.players, func(other *player) bool { return other == p })
	if s.scribe.roster(s.players); len(s.players) == 0 {
		// The rows' stores grew to fit the fullest moment, and a match can stand empty for days.
		s.makeParts()
	}
}

// SetSnapshotBudget limits the size of a player's snapshots from now on. With 0 they get none.
func (s *Server[S, I]) SetSnapshotBudget(id wire.PlayerID, bytes int) {
	if p := s.player(id); p != nil {
		p.budget = min(bytes, wire.MaxDatagram)
	}
}

// RTT returns a player's smoothed round trip.
func (s *Server[S, I]) RTT(id wire.PlayerID) time.Duration {
	if p := s.player(id); p != nil {
		return p.rtt.Smoothed
	}
	return 0
}

// Receive takes a packet that arrived at the given time. A bad one changes nothing, and is counted
// and explained by the error.
func (s *Server[S, I]) Receive(now time.Duration, from wire.PlayerID, packet []byte) error {
	err := s.receive(now, s.player(from), packet)
	if err != nil {
		s.stats.BadPackets++
	}
	return err
}

var errOutOfPlace = errors.New("the packet is of no kind that is expected here")

func (s *Server[S, I]) receive(now time.Duration, p *player, packet []byte) error {
	if p == nil {
		return errOutOfPlace
	}
	s.decoder.Version = p.version
	now, levels := s.venue(now, p)
	switch kind := wire.KindOf(packet); {
	case p.kicked, s.decoder.Skips(packet):
		return nil
	case kind == wire.KindInput:
		if err := s.decoder.Input(packet, &s.packet); err != nil {
			return err
		}
		if err := s.inputs.Decode(s.rules.layout, &s.packet); err != nil {
			return err
		}
		return s.takeInput(now, p, &s.packet)
	case kind == wire.KindMessage:
		envelope, err := seal(s.rules.Messages, &s.decoder, &s.message, packet)
		if err == nil && s.rules.Receive != nil {
			s.rules.Receive(&s.world, p.Player, envelope)
		}
		return err
	case kind == wire.KindLevelAsk && p.version > wire.Version:
		var ask wire.LevelAsk
		if err := s.decoder.LevelAsk(packet, &ask); err != nil {
			return err
		}
		return levels.answer(now, p, &ask)
	}
	return errOutOfPlace
}

// takeInput queues a packet's inputs and shots for the tick loop.
func (s *Server[S, I]) takeInput(now time.Duration, p *player, in *wire.Input) error {
	if slices.ContainsFunc(in.Shots, func(shot wire.Shot) bool { return shot.Weapon >= len(s.rules.Weapons) }) {
		return errors.New("weapon: the game has no such weapon")
	}
	if in.Ack.Newest > p.lastSent {
		return errors.New("ack: no such snapshot has been sent")
	}
	if !p.hear(now, in, s.terms.Period) {
		s.stats.StalePackets++
		return nil
	}
	if !p.delayed {
		s.scribe.report(p, &in.View)
	}
	if p.Spectator {
		return nil
	}
	p.inputs.add(in, s.inputs.Values, s.terms.Period.Instant(now+maxLead).Ceil())
	s.judge.hear(now, p, in)
	return nil
}

// Next returns when the next tick is due.
func (s *Server[S, I]) Next() time.Duration { return s.timestep.Next() }

// Advance runs the ticks that are due, up to a quarter of a second's worth or 5, and skips any before them.
func (s *Server[S, I]) Advance(now time.Duration) {
	first, count, skipped := s.timestep.Due(now)
	s.stats.SkippedTicks += skipped
	last, every := wire.Tick(first)+wire.Tick(count)-1, wire.Tick(s.terms.SnapshotEvery)
	for tick := wire.Tick(first); tick <= last; tick++ {
		s.world.tick, s.world.sealed = tick, false
		s.stats.Ticks++
		if now-s.world.Time() > time.Duration(s.terms.Period)/2 {
			s.stats.LateTicks++
		}
		s.step()
		s.record(false)
		if s.judge.decide() {
			s.record(true)
		}
		s.world.sealed = true
		s.scribe.truth(s.replicator)
		// While catching up, only the last snapshot is worth sending.
		if tick%every == 0 && tick+every > last {
			s.replicator.broadcast(now, s.players, s.spread)
		}
		if s.scribe.close(s.players); s.gallery != nil {
			s.gallery.play(now, tick, s.players)
		}
		s.editor.deliver(tick, s.terrain.Since, s.players)
	}
}

func (s *Server[S, I]) player(id wire.PlayerID) *player { return findPlayer(s.players, id) }
