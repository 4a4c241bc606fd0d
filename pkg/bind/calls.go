package bind

import "fmt"

// answer is what a call gives: a flat buffer, a shot's number, or neither.
type answer struct {
	reply []byte
	shot  uint32
}

// call does what another language asks by name. The number is a message's or a mesh's.
func (c *client[S, I]) call(name string, request []byte, number int) (a answer, err error) {
	switch name {
	case "update":
		a.reply, err = c.update(request)
	case "shoot":
		a.shot, err = c.shoot(request)
	case "redrawn":
		a.reply = c.redrawn()
	case "trace":
		a.reply, err = c.trace(request)
	case "newest":
		a.reply = c.newest()
	case "traceNewest":
		a.reply, err = c.traceNewest(request)
	case "send":
		err = c.send(number, request)
	case "switches":
		err = c.setSwitches(request)
	case "skipKillCam":
		c.link.SkipKillCam()
	case "stats":
		a.reply = c.statistics()
	case "welcome":
		a.reply = c.welcome()
	case "level":
		a.reply = c.levelData()
	case "mesh":
		a.reply, err = c.mesh(number)
	default:
		err = unknown(name)
	}
	return a, err
}

// call is the client's, for a replay. The number is of frames, or a mesh's.
func (p *playback[S, I]) call(name string, request []byte, number int) (a answer, err error) {
	switch name {
	case "update":
		a.reply, err = p.update(request)
	case "control":
		err = p.control(request)
	case "seek":
		err = p.seek(request)
	case "step":
		p.reel.Step(number)
	case "place":
		a.reply = p.place()
	case "recording":
		a.reply = p.recording()
	case "level":
		a.reply = p.levelData()
	case "mesh":
		a.reply, err = p.mesh(number)
	default:
		err = unknown(name)
	}
	return a, err
}

func unknown(call string) error {
	return mistake{fmt.Errorf("this client cannot %q; build it again", call)}
}
