package trend

import "github.com/benthos-topics/benthos-topics/internal/wire"

// A Clock turns the times of messages, in Unix milliseconds, into a time elapsed that never runs
// back, whether they come oldest first, newest first or late. The zero value has seen no time.
//
// It follows the span between the earliest and the latest time. One message dated 2099 would stop
// such a clock for good, so a time far from both ends is a stray, and only a run of them moves the span.
type Clock struct {
	Elapsed int64
	Recent  int64 // the last time that was no stray

	earliest, latest int64
	strays           int64 // in a row
}

const (
	strayDistance = 24 * 60 * 60 * 1000
	strayRun      = 3
)

// Observe takes in a time, which is not 0.
func (c *Clock) Observe(time int64) {
	near := func(end int64) bool { return max(time-end, end-time) <= strayDistance }
	switch {
	case c.Recent == 0:
		c.earliest, c.latest = time, time
	case near(c.earliest) || near(c.latest):
		c.Elapsed += max(0, c.earliest-time, time-c.latest)
		c.earliest, c.latest = min(c.earliest, time), max(c.latest, time)
	case c.strays+1 < strayRun:
		c.strays++
		return
	default:
		c.Elapsed, c.earliest, c.latest = c.Elapsed+strayDistance, time, time
	}
	c.Recent, c.strays = time, 0
}

// Encode writes c.
func (c *Clock) Encode(w *wire.Writer) {
	for _, v := range [...]int64{c.Elapsed, c.Recent, c.earliest, c.latest, c.strays} {
		w.Int(v)
	}
}

// DecodeClock reads what [Clock.Encode] wrote.
func DecodeClock(r *wire.Reader) Clock { return Clock{r.Int(), r.Int(), r.Int(), r.Int(), r.Int()} }
