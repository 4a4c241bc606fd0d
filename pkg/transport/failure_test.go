package transport

import (
	"strings"
	"testing"
)

func TestJobsRunAtOnceAndAPanicInOneIsTheCallers(t *testing.T) {
	meeting, finished := make(chan struct{}), false
	c := guard(func() {
		atOnce([]func(){
			func() { <-meeting },
			func() { panic("out of step") },
			func() { meeting <- struct{}{}; finished = true },
		})
	})
	if c == nil || !strings.Contains(c.value, "out of step") || !strings.Contains(c.value, "failure_test.go") || !finished {
		t.Errorf("the caller got %+v, and the last job had finished: %v", c, finished)
	}
}
