package arena

import "strconv"

// String gives the name by which a page knows the kind.
func (k Kind) String() string {
	return nameAt(int(k), "player", "target", "door", "lift", "rocket", "supply", "scoreboard", "tracer", "blast")
}

// String gives the name by which a page knows the team.
func (t Team) String() string { return nameAt(int(t), "none", "red", "blue") }

func nameAt(index int, names ...string) string {
	if index < 0 || index >= len(names) {
		return strconv.Itoa(index)
	}
	return names[index]
}
