package rollback

// memory is how many frames a timeline keeps. Windows and delays keep peers well within it.
const memory = 512

// timeline holds a row of integers for each recent frame.
type timeline struct {
	width  int
	values []int32
	end    int // the first frame that has no row yet
}

func newTimeline(width int) timeline {
	return timeline{width: width, values: make([]int32, memory*width)}
}

// at returns a frame's row. The one before frame 0 is zero.
func (t *timeline) at(frame int) []int32 {
	return t.values[(frame+memory)%memory*t.width:][:t.width]
}

func (t *timeline) push(row ...int32) {
	copy(t.at(t.end), row)
	t.end++
}

// run is the rows of consecutive frames, end to end.
type run struct {
	first  int
	values []int32
}

func (t *timeline) endOf(r *run) int { return r.first + len(r.values)/t.width }

// extend takes the rows of a run that are new. The run must not start after the timeline's end.
func (t *timeline) extend(r *run) {
	for t.end < t.endOf(r) {
		t.push(r.values[(t.end-r.first)*t.width:]...)
	}
}

// cut fills r with the rows from first on, as many as fit in a number of bytes.
func (t *timeline) cut(r *run, first, room int) {
	r.first, r.values = first, r.values[:0]
	for frame := first; frame < t.end; frame++ {
		for _, v := range t.at(frame) {
			room -= encodedSize(v)
		}
		if room < 0 {
			return
		}
		r.values = append(r.values, t.at(frame)...)
	}
}
