package report

import "strings"

// ViewerAddr is where `hindsight replay --view` listens by default. It is fixed so that a report can link to it.
const ViewerAddr = "127.0.0.1:4480"

// recordings has the name of the file that each room is being recorded to.
type recordings map[string]string

// note takes a record that begins a room's file or, with no `file`, one after which it has none.
func (r *recordings) note(f *fields) {
	room, path := looseText(f.Room), string(unquote(f.File))
	// The server's system may not be this one.
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if delete(*r, room); name != "" && len(name) <= maxName && len(*r) < maxRooms {
		put((*map[string]string)(r), room, name)
	}
}
