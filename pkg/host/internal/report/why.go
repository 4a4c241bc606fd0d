package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxNamed is how many targets, or things passed through, a sentence names.
const maxNamed = 3

// why says in a sentence how a shot got its verdict, as far as its record tells.
func why(s *shot, f *fields) string {
	target := targetPhrase(f.targetName())
	switch {
	case s.Verdict == launched:
		return "Launched a projectile."
	case s.impact && s.Verdict == hit:
		return "The projectile hit " + targetsPhrase(f) + damagePhrase(s, f) + "."
	case s.impact:
		return "The projectile ended without a hit."
	case s.Verdict == hit:
		return whyHit(s, f)
	case s.Verdict == refused:
		return whyRefused(s, f)
	case s.Reason == "stopped" && f.Distance != nil || s.shortfall == byCover:
		return stoppedBy(f) + ", short of " + target + detail("; it would have missed by %s anyway", distance(f.Miss)) + sideDamage(s) + "."
	case s.shortfall == byRange:
		return "Ended after " + distance(f.Distance) + ", " + distance(f.Miss) + " short of " + target + asDrawn(s) + sideDamage(s) + "."
	case s.Reason == "wide" && f.Miss != nil:
		return firstPellet(f, "Passed", "passed") + detail(" %s", distance(f.Miss)) + " wide of " + target + asDrawn(s) + sideDamage(s) + "."
	case s.Reason == "blocked" && f.Distance != nil:
		return stoppedBy(f) + ", on the way to " + target + sideDamage(s) + "."
	}
	return "Missed" + because(s.Reason) + detail("; it ended on %s", coverName(f)) + "."
}

func targetPhrase(name string) string {
	if strings.HasPrefix(name, "#") {
		return "target " + name // a bare number would read as a shot's
	}
	return cmp.Or(name, "the target")
}

// targetsPhrase names whom a record hit, and where if it hit only once.
func targetsPhrase(f *fields) string {
	hits := looseList[hitFields](f.Hits)
	switch len(hits) {
	case 0:
		return targetPhrase(f.targetName()) + detail(" in the %s", looseText(f.Part))
	case 1:
		return targetPhrase(hits[0].name()) + detail(" in the %s", looseText(hits[0].Part))
	}
	var names []string
	for _, h := range hits {
		names = append(names, targetPhrase(h.name()))
	}
	return listPhrase(names)
}

// listPhrase joins the first few different names.
func listPhrase(all []string) string {
	var names []string
	for _, name := range all {
		if len(names) <= maxNamed && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > maxNamed {
		names[maxNamed] = "others"
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func damagePhrase(s *shot, f *fields) string {
	var text string
	if s.damage == 0 || s.Reason == "target_gone" {
		text = ", for no damage"
	} else if !math.IsNaN(s.damage) {
		text = fmt.Sprintf(", for %g damage", s.damage)
	}
	if hits := len(looseList[hitFields](f.Hits)); hits > 1 {
		text += " in " + counted(hits, "hit")
	}
	if pellets := f.pellets(); pellets > 1 && s.Reason != "reported" {
		text += " from " + counted(pellets, "pellet")
	}
	return text
}

func whyHit(s *shot, f *fields) string {
	if s.Reason == "reported" {
		if f.Hits == nil && f.targetName() == "" {
			return "The game judged it a hit" + damagePhrase(s, f) + "."
		}
		return "The game judged it a hit on " + targetsPhrase(f) + damagePhrase(s, f) + "."
	}
	text := "Struck " + targetsPhrase(f) + asDrawn(s) + detail(", through %s", listPhrase(f.coverPassed())) + damagePhrase(s, f)
	switch {
	case s.Reason == "target_gone":
		text += "; it had since died or left"
	case s.behindCover:
		text += "; it had since reached " + coverPhrase(f)
	case s.granted():
		text += "; a miss without rewind"
	}
	return text + "."
}

func stoppedBy(f *fields) string {
	return firstPellet(f, "Stopped", "was stopped") + " by " + coverPhrase(f) + detail(" after %s", distance(f.Distance))
}

func coverPhrase(f *fields) string { return "cover" + detail(" (%s)", coverName(f)) }

// coverName is a shape's part or a mesh's material.
func coverName(f *fields) string {
	if shape := looseList[value](f.Cover); len(shape) > 0 {
		return looseText(shape[0])
	}
	return ""
}

// firstPellet starts the sentence of a miss, whose figures are those of its first ray.
func firstPellet(f *fields, alone, ofSeveral string) string {
	if pellets := f.pellets(); pellets > 1 {
		return "All " + counted(pellets, "pellet") + " missed. The first " + ofSeveral
	}
	return alone
}

// sideDamage is for the first release's logs, in which a weapon could hurt more than its ray met.
func sideDamage(s *shot) string {
	if s.damage > 0 {
		return fmt.Sprintf(", though the weapon still did %g damage", s.damage)
	}
	return ""
}

func whyRefused(s *shot, f *fields) string {
	var figure string
	switch s.Reason {
	case "too_old":
		if s.withinRewindLimit() {
			return "Refused because its frame was stale, though its view" + detail(" (%s old)", milliseconds(s.rewind)) +
				" was within the rewind limit" + detail(" of %s", s.limitText()) + "."
		}
		figure = milliseconds(s.rewind)
	case "future":
		figure = detail("%s ahead", milliseconds(-s.rewind))
	case "drift":
		figure = detail("%s from where a client that lost nothing had it", distance(f.Drift))
	case "muzzle_far":
		figure = detail("%s away", distance(f.Muzzle))
	}
	return "Refused" + because(s.Reason) + detail(" (%s)", figure) + detail("; the limit is %s", s.limitText()) + "."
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
