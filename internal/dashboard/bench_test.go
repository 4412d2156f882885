package dashboard_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const nodes = 500

// word spells a number in consonants, which neither masking nor stemming touches.
func word(n int) string {
	letters := []byte("zq")
	for ; n > 0; n /= 10 {
		letters = append(letters, "bcfhjkmnpr"[n%10])
	}
	return string(letters) + " "
}

// traffic returns messages on more subjects than there are nodes, with words in common.
func traffic() []model.Message {
	random := rand.New(rand.NewPCG(1, 2))
	messages := make([]model.Message, 100_000)
	for i := range messages {
		subject, body := random.IntN(2*nodes), []byte{}
		for range 8 {
			body = append(body, word(1000+12*subject+random.IntN(12))...)
		}
		messages[i] = model.Message{ID: fmt.Append(nil, i), Body: fmt.Append(body, word(subject%40), word(100+random.IntN(300))), Learn: true}
	}
	return messages
}

// fullModel has all its nodes in use, all the ids that it remembers, and 77 routes.
func fullModel(b *testing.B) *model.Model {
	messages := traffic()
	m := newModel(b, func(s *model.Settings) {
		s.Tuning.MaxNodes, s.Routes = nodes, make([]model.Route, 77)
		for i := range s.Routes {
			s.Routes[i] = model.Route{Name: fmt.Sprint("route", i), Examples: []model.Example{{Body: messages[i].Body}}}
		}
	})
	if m.Tag(messages, make([]model.Result, len(messages))); m.Stats().Topics < nodes*95/100 {
		b.Fatalf("the model has only %d topics", m.Stats().Topics)
	}
	return m
}

// BenchmarkFirstPaint times a page load until the frame after its topics are drawn, by the browser's clock.
func BenchmarkFirstPaint(b *testing.B) {
	m := fullModel(b)
	live, report := serve(b, m, ""), saveReport(b, m, "")
	for _, c := range []struct{ name, url, drawn string }{
		{"list", live, "tbody tr"}, {"graph", live + "#view=graph", ".node"}, {"report", report, "tbody tr"},
	} {
		b.Run(c.name, func(b *testing.B) {
			p, total := open(b, c.url), 0.0
			for b.Loop() {
				p.do(chromedp.Reload())
				total += evaluate[float64](p, fmt.Sprintf(`new Promise(function wait(done) {
					requestAnimationFrame(() => document.querySelector(%q) ? setTimeout(() => done(performance.now())) : wait(done))
				})`, c.drawn))
			}
			b.ReportMetric(total/float64(b.N), "ms-to-paint")
		})
	}
}

// BenchmarkOpenDashboard times the calls of one update with the graph and a topic open, the dearest
// case. The share is what the pipeline would lose if it stood still for all of them, at the page's
// fastest pace.
func BenchmarkOpenDashboard(b *testing.B) {
	const shortestWait = 2 * time.Second // as in source.js
	m := fullModel(b)
	client, err := admin.Remote(serve(b, m, ""), "")
	must(b, err)
	overview, err := m.Overview("")
	must(b, err)
	for b.Loop() {
		for _, path := range []string{"partitions", "graph", "topics/" + overview.Topics[0].ID.String()} {
			_, err := client.Call(b.Context(), http.MethodGet, path, nil)
			must(b, err)
		}
	}
	b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/shortestWait.Seconds(), "%-of-pipeline")
}
