package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// meanings are short enough for a table, and each completes "refused because" or "missed because".
var meanings = map[string]string{
	"struck":           "the ray met the target as it was drawn",
	"target_gone":      "the target had since died or left",
	"reported":         "the game found the hit itself",
	"stopped":          "cover ended the ray short of any target",
	"wide":             "the ray passed clear of every target",
	"blocked":          "a wall or door was in the way",
	"no_target":        "no target was on the shooter's screen",
	"future":           "its view was in the server's future",
	"too_old":          "its view was past the rewind limit",
	"unsent_snapshot":  "it named a snapshot never sent",
	"hidden_snapshot":  "it left out a snapshot already reported",
	"backdated":        "its view was older than one reported",
	"view_jumped":      "the render clock moved too fast",
	"restart_limit":    "the timeline restarted too often",
	"drift":            "the target was drawn too far off its path",
	"muzzle_far":       "the muzzle was too far from the shooter",
	"muzzle_blocked":   "the muzzle was through a wall",
	"shooter_dead":     "the shooter was dead, or had respawned",
	"weapon_not_ready": "the weapon was not ready",
	"game_failed":      "the game's code panicked on it",
	"shooter_left":     "the shooter had left",
}

// why says in a sentence how a shot got its verdict, as far as its record tells.
func why(s *shot, f *fields) string {
	target := cmp.Or(looseText(f.TargetName), "the target")
	if strings.HasPrefix(target, "#") {
		target = "target " + target // a bare number would read as a shot's
	}
	switch {
	case s.Verdict == launched:
		return "Launched a projectile, which is not counted as a shot."
	case s.Verdict == hit:
		return whyHit(s, f, target)
	case s.Verdict == refused:
		return "Refused" + because(s.Reason) + refusalFigure(s, f) + "."
	case s.Reason == "wide" && f.Miss != nil:
		return "Passed" + detail(" %s", distance(f.Miss)) + " wide of " + target + asDrawn(s) + sideDamage(f) + "."
	case s.Reason == "blocked" && f.Distance != nil:
		return "Stopped by cover" + detail(" after %s", distance(f.Distance)) + ", on the way to " + target + "."
	}
	return "Missed" + because(s.Reason) + "."
}

func whyHit(s *shot, f *fields, target string) string {
	text := "Struck " + target + detail(" in the %s", looseText(f.Part)) + asDrawn(s)
	if damage := looseMeasure(f.Damage); damage > 0 {
		text += fmt.Sprintf(", for %g damage", damage)
	}
	switch {
	case s.Reason == "target_gone":
		text += "; it had since died or left"
	case s.behindCover:
		text += "; it had since reached cover"
	case s.present == miss:
		text += "; a miss without rewind"
	}
	return text + "."
}

// sideDamage is for a weapon that hurts more than its ray meets, as a swing does.
func sideDamage(f *fields) string {
	if damage := looseMeasure(f.Damage); damage > 0 {
		return fmt.Sprintf(", though the weapon still did %g damage", damage)
	}
	return ""
}

func refusalFigure(s *shot, f *fields) string {
	switch s.Reason {
	case "too_old":
		return detail(" (%s old)", milliseconds(s.rewind))
	case "future":
		return detail(" (%s ahead)", milliseconds(-s.rewind))
	case "drift":
		return detail(" (%s from where a client that lost nothing had it)", distance(f.Drift))
	case "muzzle_far":
		return detail(" (%s away)", distance(f.Muzzle))
	}
	return ""
}

func because(reason string) string {
	return cmp.Or(detail(" because %s", meanings[reason]), detail(" with the reason %s", reason))
}

func asDrawn(s *shot) string { return detail(" as drawn %s earlier", milliseconds(s.rewind)) }

// detail leaves a phrase out when the record lacks its value.
func detail(format, value string) string {
	if value == "" {
		return ""
	}
	return fmt.Sprintf(format, value)
}

func milliseconds(ms float64) string {
	if ms >= 0 && ms < 1e12 {
		return fmt.Sprintf("%.0f ms", ms)
	}
	return ""
}

func distance(value []byte) string {
	switch m := looseMeasure(value); {
	case math.IsNaN(m), m < 0, m > 1e9:
		return ""
	case m < 0.001:
		return "under 1 mm"
	case m < 0.1:
		return fmt.Sprintf("%.0f mm", m*1000)
	default:
		return fmt.Sprintf("%.2f m", m)
	}
}
