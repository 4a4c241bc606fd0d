package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hindsight/hindsight/pkg/body"
	"github.com/hindsight/hindsight/pkg/host"
)

type rigCmd struct {
	File string        `arg:"" help:"A .glb or .gltf file with a skin."`
	Clip string        `placeholder:"NAME" help:"Pose it from this clip, instead of at rest."`
	At   time.Duration `placeholder:"D" help:"How far into the clip, such as 250ms. Past its end it stays as there."`
	JSON bool          `help:"Write JSON instead of text."`
}

type rigSummary struct {
	Clips  []clipSummary         `json:"clips"`
	Joints map[string][3]float64 `json:"joints"`

	ordered []body.Joint
}

type clipSummary struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

func (c *rigCmd) Run() error { return c.write(os.Stdout) }

func (c *rigCmd) write(out io.Writer) error {
	if c.At < 0 || c.At > 0 && c.Clip == "" {
		return host.Usage(errors.New("--at needs --clip, and must not be negative"))
	}
	rig, err := loadFile(c.File, body.LoadRig)
	if err != nil {
		return host.Usage(err)
	}
	pose, clips := body.Pose{Clip: -1}, rig.Clips()
	if c.Clip != "" {
		if pose.Clip, err = rig.Clip(c.Clip); err != nil {
			return host.Usage(fmt.Errorf("--clip: %w", err))
		}
		pose.Phase = clips[pose.Clip].Phase(c.At)
	}
	summary := &rigSummary{Clips: []clipSummary{}, Joints: map[string][3]float64{}, ordered: rig.Joints(pose)}
	for _, clip := range clips {
		summary.Clips = append(summary.Clips, clipSummary{clip.Name, clip.Length.Seconds()})
	}
	for _, joint := range summary.ordered {
		summary.Joints[joint.Name] = triple(joint.Pos)
	}
	return describe(out, summary, c.JSON)
}

func (s *rigSummary) print(out io.Writer) {
	fmt.Fprintf(out, "Clips: %d\n", len(s.Clips))
	for _, clip := range s.Clips {
		fmt.Fprintf(out, "  %7.3f s  %s\n", clip.Seconds, host.Printable(clip.Name))
	}
	fmt.Fprintf(out, "\nJoints, in metres with z up: %d\n", len(s.ordered))
	for _, joint := range s.ordered {
		fmt.Fprintf(out, "  %7.3f  %s\n", triple(joint.Pos), host.Printable(joint.Name))
	}
}
