package bind

import (
	"errors"
	"sync"
)

var errUnderWay = errors.New("it is under way")

// jobs runs the calls that take long; see [underWay]. Each has a thread that waits for it, which bounds them.
type jobs struct {
	mutex sync.Mutex
	done  map[uint64]outcome
	last  uint64
}

type outcome struct {
	number uint64
	err    error
}

func (j *jobs) start(out *reply, work func() (uint64, error)) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.done == nil {
		j.done = map[uint64]outcome{}
	}
	j.last++
	job := j.last
	go func() {
		var o outcome
		defer func() {
			if fault := panicOf(recover()); fault != nil {
				o.err = fault
			}
			j.mutex.Lock()
			defer j.mutex.Unlock()
			j.done[job] = o
		}()
		o.number, o.err = work()
	}()
	out.number = job
	return errUnderWay
}

// poll asks about the job that a reply names, and replaces the reply once that is done.
func (j *jobs) poll(out *reply) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	o, done := j.done[out.number]
	if !done {
		return errUnderWay
	}
	delete(j.done, out.number)
	out.number = o.number
	return o.err
}
