package trend

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A stream feeds one topic's alarm among other traffic.
type stream struct {
	Alarm
	random  *rand.Rand
	clock   float64
	time    float64
	jitter  float64 // in milliseconds
	times   Clock
	signals []Signal
}

// run sends n messages of the topic, which makes up a share of a traffic of perMinute messages.
func (s *stream) run(n int, share, perMinute float64, reporter func() uint64) {
	for n > 0 {
		s.clock++
		s.time += s.random.ExpFloat64() * 60_000 / perMinute
		if s.random.Float64() >= share {
			continue
		}
		n--
		s.times.Observe(int64(1e12 + s.time + s.jitter*s.random.NormFloat64()))
		if signal := s.Observe(Arrival{s.clock, 1, s.times.Elapsed, true, reporter()}, 5); signal != Quiet {
			s.signals = append(s.signals, signal)
		}
	}
}

func anyone() uint64 { return 0 }

func TestAlarm(t *testing.T) {
	one := func() uint64 { return 7 }
	for name, c := range map[string]struct {
		then   func(*stream)
		spikes int
	}{
		"a steady rate":    {func(s *stream) { s.run(20_000, 0.02, 10, anyone) }, 0},
		"a burst, early":   {func(s *stream) { s.run(10, 0.5, 20, anyone) }, 1},
		"one long episode": {func(s *stream) { s.run(100, 0.5, 20, anyone) }, 1},
		"a busy morning":   {func(s *stream) { s.run(200, 0.02, 1000, anyone) }, 0},
		"a quiet night":    {func(s *stream) { s.run(200, 1, 0.2, anyone) }, 0},
		"a quiet night, after misdated messages": {func(s *stream) {
			for _, time := range []int64{4e12, 1, 4e12, 4e12} {
				s.times.Observe(time)
			}
			s.run(600, 0.02, 10, anyone)
			s.run(200, 1, 0.2, anyone)
		}, 0},
		"one noisy reporter": {func(s *stream) { s.run(500, 0.9, 100, one) }, 0},
		"a burst, out of order": {func(s *stream) {
			s.jitter = 30 * 60_000
			s.run(50, 0.02, 10, anyone)
			s.run(100, 0.5, 20, anyone)
		}, 1},
		"a burst after a noisy reporter": {func(s *stream) {
			s.run(1000, 0.9, 100, one)
			s.run(10, 0.5, 20, s.random.Uint64)
		}, 1},
		"two episodes": {func(s *stream) {
			s.run(20, 0.5, 20, anyone)
			s.run(50, 0.02, 10, anyone)
			s.run(20, 0.5, 20, anyone)
		}, 2},
	} {
		s := &stream{random: rand.New(rand.NewPCG(1, 2))}
		s.run(200, 0.02, 10, anyone)
		c.then(s)
		if want := append([]Signal{Established}, slices.Repeat([]Signal{Spike}, c.spikes)...); !slices.Equal(s.signals, want) {
			t.Errorf("%s: got %v, want %v", name, s.signals, want)
		}
	}
}

func TestALargeTopicSpikesOnlyWhenItsShareRises(t *testing.T) {
	const atOnce = 1e12 // messages a minute, so that times say nothing
	for _, share := range []float64{0.2, 0.4, 0.6, 0.9, 1} {
		s := &stream{random: rand.New(rand.NewPCG(1, 2))}
		if s.run(5000, share, atOnce, anyone); !slices.Equal(s.signals, []Signal{Established}) {
			t.Errorf("a steady share of %v gave %d signals", share, len(s.signals))
		}
		if s.run(40, 1, atOnce, anyone); share < 0.5 && !slices.Equal(s.signals, []Signal{Established, Spike}) {
			t.Errorf("a burst from a share of %v gave %d signals in all", share, len(s.signals))
		}
	}
}

func TestOneReporterEstablishesNothing(t *testing.T) {
	s := &stream{random: rand.New(rand.NewPCG(1, 2))}
	if s.run(100, 0.5, 10, func() uint64 { return 1 + s.random.Uint64N(4) }); len(s.signals) > 0 {
		t.Errorf("four reporters gave %v", s.signals)
	}
}

func TestTimelineKeepsSeriesInStep(t *testing.T) {
	for _, step := range []int64{1, 10 * 60_000} {
		var timeline Timeline
		var all, late Series
		both := slices.Values([]*Series{&all, &late})
		for i := range int64(5000) {
			period := timeline.Add(Period{Start: i * step, End: i * step, Messages: 1}, both)
			if all[period]++; i >= 4900 {
				late[period]++
			}
		}
		total := 0.0
		for i, period := range timeline.Periods {
			if total += period.Messages; float64(all[i]) != period.Messages {
				t.Fatalf("period %d has %v messages, and its series %v", i, period.Messages, all[i])
			}
		}
		if slides := step > 1; (total < 5000) != slides || timeline.Growth(&all) != 1 || timeline.Growth(&late) < 10 {
			t.Errorf("%v messages; growth %v and %v", total, timeline.Growth(&all), timeline.Growth(&late))
		}
	}
}
