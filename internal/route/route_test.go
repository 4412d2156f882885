package route

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

func message(t testing.TB, body string) Message {
	t.Helper()
	analyzer, err := text.NewAnalyzer(text.Options{Language: "english", Mask: true})
	if err != nil {
		t.Fatal(err)
	}
	var doc text.Document
	if err := analyzer.Analyze(&doc, nil, []byte(body)); err != nil {
		t.Fatal(err)
	}
	return Message{Tokens: doc.Tokens}
}

// helpDesk is model-written. Each row is a route's name, which is an example too, and its examples.
var helpDesk = [][]string{
	{"billing", "I was charged twice", "please refund my order"},
	{"login", "I forgot my password", "cannot sign in to my account"},
	{"shipping", "where is my parcel", "the delivery is late"},
	{"bugs", "the app crashes on start", "I get an error when saving"},
	{"sales", "what does the enterprise plan cost", "can we book a demo"},
}

func routesOf(t testing.TB, rows [][]string) (routes []Route) {
	for _, row := range rows {
		route := Route{Name: row[0]}
		for _, example := range row {
			route.Examples = append(route.Examples, message(t, example))
		}
		routes = append(routes, route)
	}
	return routes
}

func configured(t testing.TB, routes []Route) *Router {
	t.Helper()
	r := New()
	if changed, err := r.Configure(routes); err != nil || !changed {
		t.Fatalf("changed %v, error %v", changed, err)
	}
	return r
}

func teach(t testing.TB, r *Router, partition string, m Message, route string) {
	t.Helper()
	if err := r.Teach(partition, m, route); err != nil {
		t.Fatal(err)
	}
}

// expect checks where a text goes at the default minimum; "" is the fallback.
func expect(t *testing.T, r *Router, partition, body, want string) {
	t.Helper()
	decision := r.Classify(new(Scratch), partition, message(t, body))
	got := decision.Route
	if decision.Confidence < DefaultMinConfidence {
		got = ""
	}
	if got != want {
		t.Errorf("%d routes, partition %q: %q gave %v, want %q", len(r.Routes()), partition, body, decision, want)
	}
}

func TestFewExamplesRouteTheirSubjectOnly(t *testing.T) {
	onSubject := [][]string{
		{"I was charged twice", "Why was my card charged twice this month?", "I want a refund", "refund please", "a billing question", "you double charged me",
			"Hello, I bought a lamp last week and it arrived broken, so I would like a refund for the order. Thanks, Sam"},
		{"reset my password", "I forgot my pasword", "unable to sign in"},
		{"my parcel has not arrived", "late delivery again"},
		{"the app keeps crashing", "error when I save a file"},
		{"I would like a demo", "how much is the enterprise plan"},
	}
	offSubject := []string{
		"", "?!", "I was", "please", "I was at the beach", "what is the weather like today", "please send me your logo",
		"the football match ended in a draw", "do you have any job openings", "my cat is asleep on the sofa", "can we meet for lunch",
		"kernel panic in the scheduler", "where is the nearest station", "Guten Morgen", "interesting reading about gardening",
	}
	for _, n := range []int{1, 2, 5} {
		r := configured(t, routesOf(t, helpDesk[:n]))
		for i, texts := range onSubject[:n] {
			for _, body := range texts {
				expect(t, r, "", body, helpDesk[i][0])
			}
		}
		for _, body := range offSubject {
			expect(t, r, "", body, "")
		}
		if n == 1 {
			expect(t, r, "", "please reset my password", "")
		}
	}
}

func TestExplainNamesTheDecidingWords(t *testing.T) {
	r := configured(t, routesOf(t, helpDesk))
	teach(t, r, "", message(t, "my voucher was refused"), "billing")
	m := message(t, "Could the zebra get a refund for this voucher")
	decision, evidence := r.Explain("", m, 2)
	if decision != r.Classify(new(Scratch), "", m) || len(evidence) != 2 || evidence[0].Weight < evidence[1].Weight {
		t.Fatalf("%v because %v", decision, evidence)
	}
	if words := []string{evidence[0].Word, evidence[1].Word}; !slices.Contains(words, "refund") || !slices.Contains(words, "voucher") {
		t.Errorf("evidence %v", evidence)
	}
}

func TestCorrectionsActAtOnceInTheirPartition(t *testing.T) {
	r := configured(t, routesOf(t, helpDesk))
	teach(t, r, "a", message(t, "my voucher code is not accepted"), "billing")
	expect(t, r, "a", "My voucher code is not accepted!", "billing")
	expect(t, r, "a", "the voucher code fails", "billing")
	expect(t, r, "a", "reset my password", "login")
	expect(t, r, "b", "the voucher code fails", "")

	teach(t, r, "a", message(t, "my voucher code is not accepted"), "sales")
	expect(t, r, "a", "the voucher code fails", "sales")

	teach(t, r, "a", message(t, "the delivery is late"), "sales") // against a configured example
	expect(t, r, "a", "the delivery is late", "sales")
	expect(t, r, "a", "where is my parcel now", "shipping")

	expect(t, r, "a", "my phone is not fully charged", "billing")
	teach(t, r, "a", message(t, "my phone is not charged"), "")
	expect(t, r, "a", "my phone is not charged", "")
	expect(t, r, "a", "my phone is not fully charged", "")
}

func TestConfigureKeepsCorrections(t *testing.T) {
	r := configured(t, routesOf(t, helpDesk))
	teach(t, r, "", message(t, "my voucher code is not accepted"), "billing")
	teach(t, r, "", message(t, "the courier left it in the rain"), "shipping")
	r = restarted(t, r)
	if changed, err := r.Configure(routesOf(t, helpDesk)); changed || err != nil {
		t.Errorf("the same routes: changed %v, error %v", changed, err)
	}
	for _, step := range []struct {
		rows             [][]string
		voucher, courier string
	}{{[][]string{helpDesk[1], helpDesk[0]}, "billing", ""}, {nil, "", ""}, {helpDesk, "billing", "shipping"}} {
		if changed, err := r.Configure(routesOf(t, step.rows)); !changed || err != nil {
			t.Fatalf("changed %v, error %v", changed, err)
		}
		r = restarted(t, r)
		expect(t, r, "", "the voucher code fails", step.voucher)
		expect(t, r, "", "the courier left it outside", step.courier)
		expect(t, r, "", "the courier left it in the rain", step.courier)
	}
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	r := configured(t, routesOf(t, helpDesk))
	before := r.Snapshot().Encode()
	word := message(t, "refund")
	broken := Message{word.Tokens, []float32{1, float32(math.NaN())}}
	for want, routes := range map[string][]Route{
		"route 1 has no name":      {{"", []Message{word}}},
		`two routes are named "a"`: {{"a", []Message{word}}, {"a", []Message{word}}},
		"example 2: the vector":    {{"a", []Message{word, broken}}},
		"the limit is 2000":        make([]Route, MaxRoutes+1),
	} {
		if _, err := r.Configure(routes); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := r.Teach("", word, "biling"); !errors.Is(err, ErrUnknownRoute) {
		t.Errorf("a misspelt route gave %v", err)
	}
	if err := r.Teach("", broken, "billing"); err == nil {
		t.Error("a NaN was learned")
	}
	if got, want := r.Classify(new(Scratch), "", broken), r.Classify(new(Scratch), "", word); got != want {
		t.Errorf("with a NaN %v, without %v", got, want)
	}
	if !bytes.Equal(before, r.Snapshot().Encode()) {
		t.Error("the state changed")
	}
}

func TestVectorsRouteUnknownWords(t *testing.T) {
	routes := routesOf(t, helpDesk[:2])
	for i, vector := range [][]float32{{50, 0, 0}, {0, 0.01, 0}} {
		for j := range routes[i].Examples {
			routes[i].Examples[j].Vector = vector
		}
	}
	r, m := configured(t, routes), message(t, "xyzzy")
	for want, vector := range map[string][]float32{"billing": {1, 0.1, 0}, "login": {0.1, 1, 0}, "": {1, 0}} {
		if got := r.Classify(new(Scratch), "", Message{m.Tokens, vector}); got.Route != want {
			t.Errorf("%v gave %v, want %q", vector, got, want)
		}
	}
}

func TestEraseLeavesNoByteOfTheWord(t *testing.T) {
	r := configured(t, routesOf(t, helpDesk))
	teach(t, r, "a", Message{message(t, "Refunding vouchers takes ages").Tokens, []float32{1, 2}}, "billing")
	teach(t, r, "b", message(t, "refunded"), "sales")
	earlier := r.Snapshot()
	r.Erase(is("refund"))
	if bytes.Contains(r.Snapshot().Encode(), []byte("refund")) || !bytes.Contains(earlier.Encode(), []byte("refunding")) {
		t.Error("the word must leave the Router, and only the Router")
	}
	if r.overlays["a"].corrections[0].vector != nil {
		t.Error("the vector that the word went into is kept")
	}
	for _, partition := range []string{"", "a", "b"} {
		expect(t, r, partition, "refunded", "")
	}
	expect(t, r, "a", "vouchers take ages", "billing")
	expect(t, restarted(t, r), "b", "charged twice", "billing")
}

// A corpus makes short texts of made-up words. Each route has its own, which overlap with its
// neighbours', and about half of a text is words that all routes use.
type corpus struct {
	random *rand.Rand
	words  []*text.Word
	routes int
}

func newCorpus(routes int) *corpus {
	c := &corpus{random: rand.New(rand.NewPCG(1, 2)), routes: routes}
	for i := range 200 + 20*routes {
		letters := make([]byte, 2+c.random.IntN(6))
		for j := range letters {
			letters[j] = 'a' + byte(c.random.IntN(26))
		}
		c.words = append(c.words, &text.Word{Spelling: string(letters), Stem: string(letters), Stop: i < 30})
	}
	return c
}

func (c *corpus) message(route int) (m Message) {
	for range 12 {
		i := int(200 * math.Pow(c.random.Float64(), 3))
		if c.random.IntN(5) < 2 {
			i = 200 + (20*route+c.random.IntN(30))%(20*c.routes)
		}
		m.Tokens = append(m.Tokens, text.Token{Word: c.words[i]})
	}
	return m
}

func (c *corpus) next() (Message, string) {
	route := c.random.IntN(c.routes)
	return c.message(route), fmt.Sprint(route)
}

func (c *corpus) examples(each int) []Route {
	routes := make([]Route, c.routes)
	for i := range routes {
		routes[i].Name = fmt.Sprint(i)
		for range each {
			routes[i].Examples = append(routes[i].Examples, c.message(i))
		}
	}
	return routes
}

func (c *corpus) accuracy(r *Router) (share float64) {
	var s Scratch
	for range 2000 {
		if m, route := c.next(); r.Classify(&s, "", m).Route == route {
			share += 1.0 / 2000
		}
	}
	return share
}

func TestCorrectionsApproachBatchTraining(t *testing.T) {
	c := newCorpus(20)
	batch, r := c.accuracy(configured(t, c.examples(40))), configured(t, c.examples(1))
	before := c.accuracy(r)
	for range 39 * 20 {
		m, route := c.next()
		teach(t, r, "", m, route)
	}
	after := c.accuracy(r)
	for range 200 {
		teach(t, r, "", c.message(0), "0")
	}
	if flooded := c.accuracy(r); before > batch-0.2 || after < batch-0.03 || flooded < after-0.03 {
		t.Errorf("batch %.3f; online from %.3f to %.3f, and %.3f after many corrections to one route", batch, before, after, flooded)
	}
}

func restarted(t testing.TB, r *Router) *Router {
	t.Helper()
	decoded, err := Decode(r.Snapshot().Encode())
	if err != nil {
		t.Fatal(err)
	}
	decoded.budget = r.budget
	return decoded
}

// slowScores sums coefficient × similarity over every lesson, with no weights and no cache.
func slowScores(r *Router, partition string, m Message) []float64 {
	var l learner
	values := map[uint64]float64{}
	for _, f := range l.features(r.base, m.example("")) {
		values[f.key] = f.value
	}
	lessons := slices.Clone(r.base.lessons)
	if o := r.overlays[partition]; o != nil {
		lessons = append(lessons, o.corrections...)
		for i, coefficients := range o.adjusted {
			lessons = append(lessons, lesson{lessons[i].example, coefficients})
		}
	}
	scores := make([]float64, len(r.base.names))
	for _, lesson := range lessons {
		for _, f := range l.features(r.base, lesson.example) {
			for _, c := range lesson.coefficients {
				scores[c.route] += c.value * f.value * values[f.key]
			}
		}
	}
	return scores
}

func TestRandomUseIsExactBoundedAndSurvivesRestarts(t *testing.T) {
	c := newCorpus(14)
	routes := c.examples(3)
	r, twin := configured(t, routes), configured(t, routes)
	r.budget, twin.budget = 1<<20, 1<<20
	var s, twinScratch Scratch
	var last Message
	for step := range 400 {
		partition := fmt.Sprint(c.random.IntN(3))
		m, route := c.next()
		switch c.random.IntN(10) {
		case 0:
			m = last
		case 1:
			m.Vector = []float32{c.random.Float32(), -1, 3}
		case 2:
			route = ""
		case 3:
			m.Tokens = slices.Repeat(m.Tokens, 100)
		}
		last = m
		got := r.Classify(&s, partition, m)
		if other := twin.Classify(&twinScratch, partition, m); got != other {
			t.Fatalf("step %d: %v, but %v after restarts", step, got, other)
		}
		if step%4 == 0 && got.Route != "" && got.Confidence < 1 && !slices.Equal(s.scores, slowScores(r, partition, m)) {
			t.Fatalf("step %d: scores %v, want %v", step, s.scores, slowScores(r, partition, m))
		}
		for _, router := range []*Router{r, twin} {
			teach(t, router, partition, m, route)
			if step%90 == 89 {
				router.Erase(is(c.words[step/90].Stem))
			}
		}
		if step%25 == 0 {
			twin = restarted(t, twin)
		}
	}
	if !bytes.Equal(r.Snapshot().Encode(), twin.Snapshot().Encode()) {
		t.Error("restarts changed the state")
	}
	var size, kept int
	for _, o := range r.overlays {
		size, kept = size+o.bytes(), kept+len(o.corrections)
	}
	if size > r.budget || kept < 10 || kept > 200 {
		t.Errorf("%d corrections in %d bytes", kept, size)
	}
}

func TestReadersRunTogetherAndSnapshotsStandStill(t *testing.T) {
	c := newCorpus(5)
	r := configured(t, c.examples(3))
	m, route := c.next()
	teach(t, r, "", c.message(1), route)
	want, snapshot := r.Classify(new(Scratch), "", m), r.Snapshot()
	encoded := snapshot.Encode()
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if got, _ := r.Explain("", m, 3); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
	group.Wait()
	group.Go(func() { snapshot.Encode() })
	for range 50 {
		teach(t, r, "", c.message(1), "2")
	}
	group.Wait()
	if !bytes.Equal(encoded, snapshot.Encode()) {
		t.Error("later corrections changed the snapshot")
	}
}

func TestClassifyDoesNotAllocate(t *testing.T) {
	c := newCorpus(20)
	r := configured(t, c.examples(2))
	teach(t, r, "", c.message(1), "1")
	var s Scratch
	m := Message{c.message(2).Tokens, []float32{1, 2}}
	if n := testing.AllocsPerRun(10, func() {
		clear(s.cached)
		r.Classify(&s, "", m)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzDecode(f *testing.F) {
	r, m := configured(f, routesOf(f, helpDesk[:2])), message(f, "refund my voucher")
	teach(f, r, "a", Message{m.Tokens, []float32{1, 2}}, "login")
	f.Add(r.Snapshot().Encode())
	f.Add(New().Snapshot().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Decode(data)
		if err != nil {
			return
		}
		if d, _ := r.Explain("a", Message{Tokens: m.Tokens[:2]}, 3); !(d.Confidence >= 0 && d.Confidence <= 1) {
			t.Errorf("decision %v", d)
		}
		teach(t, r, "a", m, "")
		r.Erase(is("refund"))
		restarted(t, r)
	})
}

func BenchmarkConfigure(b *testing.B) {
	routes := newCorpus(77).examples(130)
	for b.Loop() {
		configured(b, routes)
	}
}

func BenchmarkClassify(b *testing.B) {
	for _, corrections := range []int{0, 1000} {
		b.Run(fmt.Sprintf("corrections=%d", corrections), func(b *testing.B) {
			c := newCorpus(77)
			r := configured(b, c.examples(130))
			for range corrections {
				m, route := c.next()
				teach(b, r, "", m, route)
			}
			messages := make([]Message, 77*40)
			for i := range messages {
				messages[i] = c.message(i % 77)
			}
			var s Scratch
			for i := 0; b.Loop(); i++ {
				r.Classify(&s, "", messages[i%len(messages)])
			}
			if accuracy := c.accuracy(r); accuracy < 0.8 {
				b.Errorf("accuracy %.3f", accuracy)
			}
		})
	}
}

func BenchmarkTeach(b *testing.B) {
	c := newCorpus(77)
	r := configured(b, c.examples(10))
	for b.Loop() {
		m, route := c.next()
		teach(b, r, "", m, route)
	}
}

func is(stem string) func(string) bool { return func(other string) bool { return other == stem } }
