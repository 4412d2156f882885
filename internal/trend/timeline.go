package trend

import (
	"iter"
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

const (
	maxPeriods = 32
	firstWidth = 4
	// A timeline aims to cover this many milliseconds.
	horizon = 7 * 24 * 60 * 60 * 1000
)

// A Timeline divides recent traffic into periods of equally many messages, which stay
// comparable whether the stream is live, replayed or out of order. Periods double in width until
// they cover a week; from then on the oldest is dropped. The zero value is empty.
type Timeline struct {
	Periods []Period
	width   float64
}

// A Period is a stretch of traffic. Its counts are weighted.
type Period struct {
	Start    int64   `json:"start"` // in Unix milliseconds
	End      int64   `json:"end"`
	Messages float64 `json:"messages"`
	New      float64 `json:"new"`
	Empty    float64 `json:"empty"`
	Fallback float64 `json:"fallback"`
}

// A Series holds one topic's messages in each period.
type Series [maxPeriods]float32

// Add counts messages in the last period, first starting a new one if it is full, and returns
// its index. It keeps all series in step with the periods.
func (t *Timeline) Add(messages Period, all iter.Seq[*Series]) int {
	last := len(t.Periods) - 1
	if last >= 0 && t.Periods[last].Messages < t.width {
		t.Periods[last].add(messages)
		return last
	}
	t.width = max(t.width, firstWidth)
	if len(t.Periods) == maxPeriods {
		t.makeRoom(all)
	}
	t.Periods = append(t.Periods, messages)
	return len(t.Periods) - 1
}

func (p *Period) add(q Period) {
	*p = Period{min(p.Start, q.Start), max(p.End, q.End), p.Messages + q.Messages, p.New + q.New, p.Empty + q.Empty, p.Fallback + q.Fallback}
}

func (t *Timeline) makeRoom(all iter.Seq[*Series]) {
	// A few hundred messages are worth showing whole, however long they took.
	const narrowest = 32
	if span := math.Abs(float64(t.Periods[maxPeriods-1].End - t.Periods[0].End)); span >= horizon && t.width >= narrowest {
		if span > 4*horizon {
			t.width = max(narrowest, t.width*0.9) // traffic has fallen
		}
		t.Periods = slices.Delete(t.Periods, 0, 1)
		for series := range all {
			copy(series[:], series[1:])
			series[maxPeriods-1] = 0
		}
		return
	}
	for i := range maxPeriods / 2 {
		t.Periods[i] = t.Periods[2*i]
		t.Periods[i].add(t.Periods[2*i+1])
	}
	t.Periods, t.width = t.Periods[:maxPeriods/2], 2*t.width
	for series := range all {
		var joined Series
		for i, count := range series {
			joined[i/2] += count
		}
		*series = joined
	}
}

// Growth returns a topic's share of the last sixth of the traffic as a multiple of its share
// before, without as much of the change as chance would often bring.
func (t *Timeline) Growth(series *Series) float64 {
	var own, all [2]float64
	recent := len(t.Periods) - 1 - len(t.Periods)/6
	for i, period := range t.Periods {
		part := min(1, max(0, i-recent+1))
		own[part] += float64(series[i])
		all[part] += period.Messages
	}
	if all[0] == 0 {
		return 1
	}
	const prior, deviations = 3, 1.5
	expected := own[0] * all[1] / all[0]
	change := max(0, math.Abs(own[1]-expected)-deviations*math.Sqrt(max(own[1], expected)))
	return 1 + math.Copysign(change, own[1]-expected)/(expected+prior)
}

// Clone returns a copy that shares nothing.
func (t *Timeline) Clone() Timeline { return Timeline{slices.Clone(t.Periods), t.width} }

// Encode writes t.
func (t *Timeline) Encode(w *wire.Writer) {
	w.Float(t.width)
	w.Count(len(t.Periods))
	for _, p := range t.Periods {
		w.Int(p.Start)
		w.Int(p.End)
		for _, v := range [...]float64{p.Messages, p.New, p.Empty, p.Fallback} {
			w.Float(v)
		}
	}
}

// DecodeTimeline reads what [Timeline.Encode] wrote.
func DecodeTimeline(r *wire.Reader) Timeline {
	t := Timeline{width: r.Float(), Periods: wire.List(r, func(r *wire.Reader) Period {
		return Period{r.Int(), r.Int(), r.Float(), r.Float(), r.Float(), r.Float()}
	})}
	if len(t.Periods) > maxPeriods {
		r.Failf("a timeline has %d periods", len(t.Periods))
	}
	return t
}

// Encode writes s.
func (s *Series) Encode(w *wire.Writer) {
	end := len(s)
	for end > 0 && s[end-1] == 0 {
		end--
	}
	w.Floats(s[:end])
}

// DecodeSeries reads what [Series.Encode] wrote.
func DecodeSeries(r *wire.Reader) (s Series) {
	copy(s[:], r.Floats())
	return s
}
