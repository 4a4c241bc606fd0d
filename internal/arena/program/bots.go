package program

import (
	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/arena/bot"
	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/netcode"
)

type (
	frame = netcode.Frame[arena.State]
	turn  = host.Turn[arena.Input]
)

// hosted is a kind of bot as a program runs it. The weapon is read once the flags have been.
func hosted(kind bot.Kind, weapon *arena.Gear) host.Bot[arena.State, arena.Input] {
	return host.Bot[arena.State, arena.Input]{Name: string(kind), New: func(seed uint64, _ netcode.Outbox) func(*frame) turn {
		mind := bot.New(kind, seed)
		mind.Weapon = *weapon
		return func(f *frame) turn {
			shot, _ := mind.Play(f)
			return turn{Input: mind.Input, Shot: shot.Number, Target: shot.Target}
		}
	}}
}

// Squad is some bots of one kind.
func Squad(kind bot.Kind, count, frameRate int, session host.Session) host.Squad[arena.State, arena.Input] {
	return host.Squad[arena.State, arena.Input]{
		Game: arena.Options{}.RoomGame, Bot: hosted(kind, new(bot.AnyWeapon)), Count: count, FrameRate: frameRate, Session: session,
	}
}
