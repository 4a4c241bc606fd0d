package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Meaning explains a reason in a few words, or is empty for one that is not known.
func Meaning(reason string) string { return meanings[reason] }

// meanings are short enough for a table, and each completes "refused because" or "missed because".
var meanings = map[string]string{
	"struck":           "the ray met the target as it was drawn",
	"target_gone":      "the target had since died or left: no damage",
	"reported":         "the game found the hit itself",
	"wide":             "the ray passed clear of every target",
	"blocked":          "it was on target, but cover was in the way",
	"stopped":          "it was off target, and cover ended it early",
	"no_target":        "no target was on the shooter's screen",
	"future":           "its view was in the server's future",
	"too_old":          "its frame was too old",
	"unsent_snapshot":  "it named a snapshot never sent",
	"hidden_snapshot":  "it left out a snapshot already reported",
	"backdated":        "its view was older than one reported",
	"view_jumped":      "the render clock moved too fast",
	"restart_limit":    "the timeline restarted too often",
	"drift":            "the target was drawn too far off its path",
	"level_changed":    "its frame was of the level before",
	"muzzle_far":       "the muzzle was too far from the shooter",
	"muzzle_blocked":   "the muzzle was through a wall",
	"shooter_dead":     "the shooter was dead, or had respawned",
	"weapon_not_ready": "the weapon was not ready",
	"game_failed":      "the game's code panicked on it",
	"shooter_left":     "the shooter had left",
}

const (
	pointsToACheat = "An honest client does not do this, unless it is of the first release and its clock has jumped. Watch the player if it repeats."
	staleFrame     = "Its frame had been on screen for over 150 ms, or rested on snapshots that had expired, as after a stall or an outage. " +
		"The 150 ms has no setting: look for long frames in that client."
)

// remedies say which setting is behind a refusal, and what to do about it.
var remedies = map[string]string{
	"too_old": "Raise --max-rewind (ServerConfig.MaxRewind) to serve slower links. Targets can then be hit for longer after they reach cover.",
	"future": "No setting changes this. It follows a stall of the server or a change of route, and passes by itself. " +
		"If it lasts, look at the server's late_ticks.",
	"drift": "It follows a burst of loss. Raise ServerConfig.DriftLimit if targets are fast. " +
		"A client that fakes loss can then move them further.",
	"muzzle_far": "It follows an outage of over a second, or movement outside Step. Raise ServerConfig.MuzzleLimit only if neither is the cause: " +
		"a modified client can move its muzzle that far.",
	"muzzle_blocked":   "No setting changes this. Keep Game.Muzzle inside the player's body, so that it cannot reach through a wall.",
	"shooter_dead":     "No setting changes this, and some are usual: the shot was fired before the client heard of the death. Game.Alive decides.",
	"weapon_not_ready": "The limits are Weapon.Cooldown and Weapon.Ready. Spend ammunition in Weapon.Fire, so that the client predicts it and does not fire.",
	"level_changed":    "Nothing needs mending: no shot is rewound across a change of level.",
	"shooter_left":     "Nothing needs mending: the connection ended before the shot fell due.",
	"game_failed":      "Mend the game: the log's panic record has the stack.",
	"restart_limit":    "The limit is 4 restarts at once and then one every 2 s, and has no setting. " + pointsToACheat,
	"view_jumped":      "The limit is a slew of 25%, and has no setting. " + pointsToACheat,
	"backdated":        "The limit is one tick, and has no setting. " + pointsToACheat,
	"unsent_snapshot":  pointsToACheat,
	"hidden_snapshot":  pointsToACheat,
}

// limitText gives the limit that a refused shot met, if it has a setting and the log tells it.
func (s *shot) limitText() string {
	switch {
	case s.Reason == "too_old":
		return milliseconds(s.maxRewind)
	case (s.Reason == "drift" || s.Reason == "muzzle_far") && !math.IsNaN(s.limit):
		return strconv.FormatFloat(s.limit, 'g', 4, 64) + " m"
	}
	return ""
}

// withinRewindLimit reports whether a shot is too old for a cause that the rewind limit does not govern.
func (s *shot) withinRewindLimit() bool { return s.Reason == "too_old" && s.rewind < s.maxRewind }

// remedy is for one shot, and is empty unless it was refused.
func (s *shot) remedy() string {
	switch {
	case s.Verdict != refused:
		return ""
	case s.withinRewindLimit():
		return staleFrame
	case s.Reason == "too_old" && math.IsNaN(s.maxRewind):
		return "This log lacks the room_opened record, which has the rewind limit. If the view was past that: " + remedies[s.Reason]
	}
	return remedies[s.Reason]
}

// outcomeTally counts the shots of one outcome, and for a refusal keeps what they tell of its limit.
type outcomeTally struct {
	shots, withinLimit int
	limit              string
	limitsDiffer       bool
}

func (t *outcomeTally) add(s *shot) {
	t.withinLimit += oneIf(s.withinRewindLimit())
	if limit := s.limitText(); limit != "" {
		t.limitsDiffer = t.limitsDiffer || t.limit != "" && t.limit != limit
		t.limit = limit
	}
}

// remedy is for all the shots with one reason.
func (t *outcomeTally) remedy(reason string) string {
	text := detail("The limit was %s. ", t.limit)
	if t.limitsDiffer {
		text = "The limit differed between rooms or runs. "
	}
	if t.withinLimit < t.shots {
		text += remedies[reason] + " "
	}
	if t.withinLimit > 0 {
		text += fmt.Sprintf("For %s the view was within that limit. %s", counted(t.withinLimit, "shot"), staleFrame)
	}
	return strings.TrimSpace(text)
}
