// Package trend follows the volume of topics: a [Timeline] for people to look at, and an [Alarm]
// that says when a topic has reached a real size or is spiking. Nothing here reads a clock.
package trend

import (
	"math"
	"slices"

	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// An Arrival is one message of a topic.
type Arrival struct {
	Traffic  float64 // the weight of all messages so far, this one included
	Weight   float64 // how many messages this one stands for
	Elapsed  int64   // see [Clock]
	Stated   bool    // times come from the messages, not from their arrival
	Reporter uint64  // a hash, or 0 if unknown
}

// A Signal is what an arrival sets off.
type Signal uint8

// The signals.
const (
	Quiet       Signal = iota
	Established        // the topic has reached a real size
	Spike
)

// MaxReporters is the most distinct reporters that an Alarm can be asked to wait for.
const MaxReporters = 100

const (
	spikeRatio = 8   // the rise in rate that the test is tuned to; it finds rises from about 4
	spikeBar   = 11  // log odds; a steady topic passes it about once in e^11 messages
	memory     = 300 // messages of a topic that make its history
	// Arrival times say nothing about a file read at full speed, so they count only over a longer span.
	shortestSpan = 10 * 60 * 1000
)

// An Alarm watches one topic. The zero value is that of a topic with no message.
//
// It runs Page's CUSUM test for a rise. The gap since the topic's last message is measured both
// in time and in other traffic, and the measure that speaks more against a rise counts: a spike
// must be a rise both in rate and in share, so a busy morning or a bulk import is none.
// A reporter adds evidence once an episode, and an episode ends when the evidence is spent.
type Alarm struct {
	established bool
	firing      bool
	evidence    float64
	reporters   []uint64 // of the episode, or of the young topic

	// The topic's history, faded: its messages, and the other messages and time among them.
	count, others, span float64
	traffic             float64
	elapsed             int64
	recent              [3]uint64 // the last reporters in it
}

// Observe counts an arrival. A topic is established by minSize distinct reporters, and a spike
// needs as many; an arrival without a reporter counts as a distinct one.
func (a *Alarm) Observe(in Arrival, minSize int) Signal {
	if in.Reporter != 0 && slices.Contains(a.recent[:], in.Reporter) {
		a.traffic += in.Weight // a noisy sender is no part of the history, where it would hide a real spike
		return Quiet
	}
	a.recent = [...]uint64{in.Reporter, a.recent[0], a.recent[1]}
	doubt := a.advance(in)
	if a.established {
		if a.evidence -= doubt; a.evidence <= 0 {
			a.evidence, a.firing, a.reporters = 0, false, a.reporters[:0]
		}
	}
	if in.Reporter != 0 && slices.Contains(a.reporters, in.Reporter) && !a.firing {
		return Quiet
	}
	if !a.firing && len(a.reporters) < MaxReporters {
		a.reporters = append(a.reporters, in.Reporter)
	}
	a.evidence = min(a.evidence+math.Log(spikeRatio), 2*spikeBar)
	switch {
	case a.firing || len(a.reporters) < minSize:
		return Quiet
	case !a.established:
		a.establish()
		return Established
	case a.evidence >= spikeBar:
		a.firing, a.evidence = true, 2*spikeBar
		return Spike
	}
	return Quiet
}

// advance adds an arrival to the history, and returns the log odds that the gap before it gives
// against a spike.
func (a *Alarm) advance(in Arrival) (doubt float64) {
	var others, span float64
	if a.count > 0 {
		others, span = max(0, in.Traffic-a.traffic-in.Weight), float64(in.Elapsed-a.elapsed)
		// Traffic comes in whole messages, so a gap is geometric: a large topic often follows itself.
		share := a.count / (a.count + a.others + 1)
		doubt = (others/in.Weight + 1) * math.Log1p((spikeRatio-1)*share)
		// With messages out of order time moves in jumps, so it ends an episode only if nothing else can.
		if (in.Stated || a.span >= shortestSpan) && (!a.firing || a.others < a.count/10) {
			doubt = max(doubt, (spikeRatio-1)*a.count*span/(a.span+1)/in.Weight)
		}
	}
	const fade = 1 - 1.0/memory
	a.count, a.others, a.span = a.count*fade+in.Weight, a.others*fade+others, a.span*fade+span
	a.traffic, a.elapsed = in.Traffic, in.Elapsed
	return doubt
}

// establish makes the topic established without a signal. The rise that made it is its first episode.
func (a *Alarm) establish() { a.established, a.firing, a.evidence = true, true, spikeBar }

// Established reports whether the topic has reached a real size.
func (a *Alarm) Established() bool { return a.established }

// Absorb adds the history of a topic that has been merged into this one.
func (a *Alarm) Absorb(other *Alarm) {
	if other.established && !a.established {
		a.establish()
	}
	// Rates add, so the count of the longer history is scaled to the span of this one.
	a.count += other.count * min(1, (a.others+1)/(other.others+1))
}

// Clone returns a copy that shares nothing.
func (a *Alarm) Clone() Alarm {
	c := *a
	c.reporters = slices.Clone(a.reporters)
	return c
}

// Encode writes a.
func (a *Alarm) Encode(w *wire.Writer) {
	w.Bool(a.established)
	w.Bool(a.firing)
	for _, v := range [...]float64{a.evidence, a.count, a.others, a.span, a.traffic} {
		w.Float(v)
	}
	w.Int(a.elapsed)
	for _, reporter := range a.recent {
		w.Uint(reporter)
	}
	w.Count(len(a.reporters))
	for _, reporter := range a.reporters {
		w.Uint(reporter)
	}
}

// DecodeAlarm reads what [Alarm.Encode] wrote.
func DecodeAlarm(r *wire.Reader) Alarm {
	return Alarm{
		established: r.Bool(), firing: r.Bool(),
		evidence: r.Float(), count: r.Float(), others: r.Float(), span: r.Float(), traffic: r.Float(),
		elapsed: r.Int(), recent: [...]uint64{r.Uint(), r.Uint(), r.Uint()}, reporters: wire.List(r, (*wire.Reader).Uint),
	}
}
