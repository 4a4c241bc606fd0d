package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
)

const maxTextShooters = 24

// WriteText writes the summary as tables for a terminal.
func (s *Summary) WriteText(w io.Writer) error {
	r := s.result()
	var sections []string
	for _, section := range []string{
		r.headline(), r.shooterTable(), r.weaponTable(), r.reasonTable(), r.remedyList(), r.rewindTable(), r.methodTable(), r.noteList(),
	} {
		if section != "" {
			sections = append(sections, section)
		}
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

func (r *result) headline() string {
	var launches string
	if r.Launches > 0 {
		launches = counted(r.Launches, "projectile") + " launched"
		if r.LaunchesHit != nil {
			launches += ", of which " + grouped(*r.LaunchesHit) + " hit"
		}
		launches += "; these are not among the shots"
		if len(r.Weapons) > 0 {
			launches += ", except by weapon"
		}
		launches += "\n"
	}
	if r.Shots == 0 {
		return cmp.Or(launches, "No shots with a verdict.\n")
	}
	return fmt.Sprintf("%s: %s hit, %s missed, %s refused\n",
		counted(r.Shots, "shot"), share(r.Hits, r.Shots), share(r.Misses, r.Shots), share(r.Refused, r.Shots)) + launches
}

func (r *result) shooterTable() string {
	t := table{align: "lrrrrr", head: []string{"Shooter", "Shots", "Hits", "Misses", "Refused", "Hits/shots"}}
	for _, row := range busiest(r.Shooters, maxTextShooters) {
		t.add(label(row.Shooter), grouped(row.Shots), grouped(row.Hits), grouped(row.Misses), grouped(row.Refused),
			percent(row.Hits, row.Shots))
	}
	return t.String()
}

func (r *result) weaponTable() string {
	if len(r.Weapons) == 1 && r.Weapons[0].Weapon == "" && r.Launches == 0 {
		return "" // it would repeat the headline
	}
	t := table{align: "lrrrrrrr", head: []string{"Weapon", "Shots", "Hits", "Misses", "Refused", "No impact", "Hits/shots", "Damage"}}
	for _, row := range r.Weapons {
		rate, damage := percent(row.Hits, row.Shots), grouped(row.Damage)
		if row.NoImpact > 0 && row.NoImpact == row.Launches {
			rate, damage = "-", "-" // the game may not report this weapon's impacts
		}
		t.add(label(cmp.Or(row.Weapon, "(unnamed)")), grouped(row.Shots), grouped(row.Hits), grouped(row.Misses), grouped(row.Refused),
			grouped(row.NoImpact), rate, damage)
	}
	return t.String()
}

func (r *result) reasonTable() string {
	t := table{align: "llrrl", head: []string{"Verdict", "Reason", "Shots", "Share", "Meaning"}}
	for _, row := range r.Reasons {
		t.add(string(row.Verdict), label(row.Reason), grouped(row.Shots), percent(row.Shots, r.Shots), row.Meaning)
	}
	return t.String()
}

func (r *result) remedyList() string {
	var out strings.Builder
	for _, row := range r.Reasons {
		if row.Remedy != "" {
			out.WriteString(wrap(label(row.Reason)+":", row.Remedy))
		}
	}
	return out.String()
}

func (r *result) rewindTable() string {
	p := r.Rewind
	if p == nil {
		return ""
	}
	return fmt.Sprintf("Rewind time         min %d, median %d, p90 %d, p99 %d, max %d ms\n", p.Min, p.P50, p.P90, p.P99, p.Max) +
		fmt.Sprintf("Granted by rewind   %s would have missed the target at present\n", counted(r.GrantedByRewind, "hit")) +
		fmt.Sprintf("Behind cover        %s landed on a target that had since reached cover\n", counted(r.BehindCover, "hit"))
}

func (r *result) methodTable() string {
	if r.Methods.Shots == 0 {
		return ""
	}
	t := table{align: "lrrrrrr", head: []string{"Kind", "Shots", "Refused", "Judged", "Hindsight", "By timestamp", "No rewind"}}
	add := func(name string, m methods) {
		t.add(name, grouped(m.Shots), share(m.Refused, m.Shots), grouped(m.Judged),
			percent(m.Hindsight, m.Judged), percent(m.Timestamp, m.Judged), percent(m.NoRewind, m.Judged))
	}
	if len(r.Kinds) == 1 {
		add(label(r.Kinds[0].Kind), r.Methods)
	} else {
		for _, row := range r.Kinds {
			add(label(row.Kind), row.methods)
		}
		add("all", r.Methods)
	}
	return "Hit rate of the same judged shots, by method\n" + t.String()
}

func (r *result) noteList() string {
	var out strings.Builder
	for _, note := range r.Notes {
		out.WriteString(wrap("Note:", cli.Printable(note)))
	}
	return out.String()
}
