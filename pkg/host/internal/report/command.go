package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
)

// Command is `hindsight report`.
type Command struct {
	Logs        []string `arg:"" name:"log" help:"The server's log, clients' logs or both; - is standard input."`
	JSON        bool     `xor:"live" help:"Print the summary as JSON."`
	HTML        string   `placeholder:"FILE" help:"Also write one self-contained page, with charts and a picture of each shot."`
	Viewer      string   `default:"http://${view_addr}/" placeholder:"URL" help:"Where the page links recorded shots to: the address of hindsight replay --view (${default})."`
	Follow      bool     `xor:"live" short:"f" help:"Show each verdict as the logs grow, and the summary when interrupted."`
	SkipDamaged bool     `help:"Count and name damaged records instead of stopping at the first."`
}

// Run reads the logs and writes what the flags ask for.
func (c *Command) Run(ctx context.Context) error {
	if link, err := url.Parse(c.Viewer); c.Viewer != "" && (err != nil || link.Scheme != "http" && link.Scheme != "https" || link.Host == "") {
		return cli.Usage(fmt.Errorf("--viewer: %q is not a URL such as http://%s/", c.Viewer, ViewerAddr))
	}
	var logs logFiles
	defer logs.close()
	for _, path := range c.Logs {
		if err := logs.open(ctx, path); err != nil {
			return cli.Usage(err)
		}
	}
	if err := checkPagePath(c.HTML, &logs); err != nil {
		return cli.Usage(fmt.Errorf("--html: %w", err))
	}

	summary := &Summary{SkipDamaged: c.SkipDamaged, ListShots: c.HTML != "", Viewer: c.Viewer}
	if c.Follow {
		if err := summary.Follow(ctx, os.Stdout, logs.files); err != nil {
			return err
		}
		fmt.Println()
	} else if err := logs.readInto(ctx, summary); err != nil {
		return err
	}

	if c.HTML != "" {
		if err := writeReportPage(c.HTML, summary); err != nil {
			return fmt.Errorf("--html: %w", err)
		}
	}
	if !c.JSON {
		return summary.WriteText(os.Stdout)
	}
	// A script that picks out one figure would never see the notes.
	for _, note := range summary.Notes() {
		fmt.Fprintln(os.Stderr, "Note:", cli.Printable(note))
	}
	return summary.WriteJSON(os.Stdout)
}

// checkPagePath finds a wrong path before the logs are read, and leaves what is there untouched.
func checkPagePath(path string, logs *logFiles) error {
	if path == "" {
		return nil
	}
	info, err := os.Stat(path)
	isNew := err != nil
	if !isNew && logs.holds(info) {
		return fmt.Errorf("%s is one of the logs, and would be overwritten", path)
	}
	// In `report --html a.log b.log` the flag takes what was meant as a log.
	if !isNew && info.Mode().IsRegular() && info.Size() > 0 && !startsWithTag(path) {
		return fmt.Errorf("%s exists and is not a page; name another file or remove it", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	return os.Remove(path)
}

func startsWithTag(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var first [1]byte
	_, err = file.Read(first[:])
	return err == nil && first[0] == '<'
}

func writeReportPage(path string, summary *Summary) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := errors.Join(summary.WriteHTML(file), file.Close()); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "wrote", cli.Printable(path))
	return nil
}

// logFiles are all opened before any is read, so that a wrong name costs no waiting.
type logFiles struct {
	files []*os.File
	infos []os.FileInfo
	read  atomic.Int64
}

func (l *logFiles) open(ctx context.Context, path string) error {
	file := os.Stdin
	if path != "-" {
		if err := cli.UnlessStopped(ctx, func() (err error) { file, err = os.Open(path); return err }); err != nil {
			return err
		}
	}
	l.files = append(l.files, file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a directory; name the logs in it", path)
	case l.holds(info):
		return fmt.Errorf("%s is given twice, which would count its shots twice", path)
	}
	l.infos = append(l.infos, info)
	return nil
}

func (l *logFiles) holds(info os.FileInfo) bool {
	for _, held := range l.infos {
		if os.SameFile(held, info) {
			return true
		}
	}
	return false
}

func (l *logFiles) close() {
	for _, file := range l.files {
		_ = file.Close()
	}
}

// readInto reads on another goroutine, so that progress and an interrupt do not wait for a silent pipe.
func (l *logFiles) readInto(ctx context.Context, summary *Summary) error {
	done := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < len(l.files) && err == nil; i++ {
			err = summary.Read(l.files[i].Name(), io.TeeReader(l.files[i], l))
		}
		done <- err
	}()

	period, format := time.Second, "%s\n"
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		period, format = 200*time.Millisecond, "\r%-40s\r"
		defer fmt.Fprintf(os.Stderr, format, "")
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for shown := ""; ; {
		select {
		case <-ticker.C:
			if now := l.progress(); now != shown {
				shown = now
				fmt.Fprintf(os.Stderr, format, shown)
			}
		case <-ctx.Done():
			return ctx.Err()
		case err := <-done:
			if errors.Is(err, ErrDamaged) {
				err = fmt.Errorf("%w (--skip-damaged reads on past it)", err)
			}
			return cli.Usage(err)
		}
	}
}

// Write counts the bytes read.
func (l *logFiles) Write(p []byte) (int, error) {
	l.read.Add(int64(len(p)))
	return len(p), nil
}

func (l *logFiles) progress() string {
	read, total := l.read.Load(), int64(0)
	for _, info := range l.infos {
		if !info.Mode().IsRegular() {
			return fmt.Sprintf("read %d MB", read/1e6)
		}
		total += info.Size()
	}
	return fmt.Sprintf("read %d of %d MB (%d%%)", read/1e6, total/1e6, 100*read/max(total, read, 1))
}
