package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/benthos-topics/benthos-topics/internal/sample"
)

// patience ends a wait for what will never come. It is no limit on speed.
const patience = 3 * time.Minute

// A fleet runs the shipped NATS configs as processes, feeds them tickets, and reads what they write.
type fleet struct {
	t         testing.TB
	js        jetstream.JetStream
	env, args []string // of every process
	members   []*member

	mu   sync.Mutex
	sent int // tickets are numbered from 0

	tagged map[int]nats.Header // by ticket
	reader jetstream.Consumer
}

func newFleet(t testing.TB, js jetstream.JetStream, urls string, env ...string) *fleet {
	f := &fleet{t: t, js: js, env: env, tagged: map[int]nats.Header{}}
	f.env = append(f.env, "NATS_URLS="+urls, "METRICS_PORT=0", "ADMIN_PORT=0", "PAST_TICKETS="+shipped(t, "sample/tickets.jsonl"))
	t.Cleanup(func() {
		for i, m := range f.members {
			if t.Failed() || strings.Contains(m.log.String(), "DATA RACE") {
				t.Errorf("process %d, %v:\n%s", i, m.cmd.Args[1:], m.log)
			}
		}
	})
	return f
}

func shipped(t testing.TB, name string) string {
	path, err := filepath.Abs(filepath.Join("../../config", name))
	must(t, err)
	return path
}

// A member is one process of a fleet.
type member struct {
	t   testing.TB
	cmd *exec.Cmd
	log *output
}

func (f *fleet) start(config, dir string, env ...string) *member {
	f.t.Helper()
	cmd := program(f.t, dir, slices.Concat([]string{"run"}, f.args, []string{shipped(f.t, config)})...)
	cmd.Env = slices.Concat(cmd.Env, f.env, env)
	m := &member{f.t, cmd, launch(f.t, cmd)}
	f.members = append(f.members, m)
	m.says("Input type nats_jetstream is now active")
	return m
}

func (f *fleet) startLearner(dir string) *member { return f.start("nats_learner.yaml", dir) }
func (f *fleet) startTagger() *member            { return f.start("nats_tagger.yaml", f.t.TempDir()) }

// says waits for text in the log.
func (m *member) says(text string) {
	m.t.Helper()
	m.log.await(m.t, text, 1)
}

func (m *member) kill() {
	must(m.t, m.cmd.Process.Kill())
	_ = m.cmd.Wait()
}

// get reads a path from the server whose address follows announcement in the log.
func (m *member) get(announcement, path string) []byte {
	m.t.Helper()
	m.says(announcement)
	response, err := http.Get(regexp.MustCompile(announcement + ` (http://[\d.:]+)`).FindStringSubmatch(m.log.String())[1] + path)
	must(m.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(m.t, err)
	return body
}

// metric scrapes the process, and sums the series of a name whose labels hold label.
func (m *member) metric(name, label string) (sum float64) {
	m.t.Helper()
	series := regexp.MustCompile(`(?m)^` + name + `\{.*` + label + `.*\} (\S+)$`)
	for _, match := range series.FindAllSubmatch(m.get("Serving metrics at", "/metrics"), -1) {
		value, err := strconv.ParseFloat(string(match[1]), 64)
		must(m.t, err)
		sum += value
	}
	return sum
}

func (f *fleet) eventually(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// ask makes one request, which a cluster that is electing a leader may never answer.
func ask[T any](f *fleet, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(f.t.Context(), 2*time.Second)
	defer cancel()
	return request(ctx)
}

// publish returns once a stream has the message, or the test has ended.
func (f *fleet) publish(subject, body string) {
	for f.t.Context().Err() == nil {
		if _, err := ask(f, func(ctx context.Context) (*jetstream.PubAck, error) { return f.js.Publish(ctx, subject, []byte(body)) }); err == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// send publishes a ticket and returns its number. It has no ticket_id, so only its delivery identifies it.
func (f *fleet) send(text string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.publish("tickets.new", fmt.Sprintf(`{"n":%d,"subject":%q}`, f.sent, text))
	f.sent++
	return f.sent - 1
}

// load sends up to 100 tickets a second until it is stopped.
func (f *fleet) load() (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var sender sync.WaitGroup
	sender.Go(func() {
		for stream, ticks := sample.New(1), time.Tick(10*time.Millisecond); ctx.Err() == nil; <-ticks {
			text, _ := stream.Next()
			f.send(text)
		}
	})
	return func() { cancel(); sender.Wait() }
}

// messages returns those of a stream, as far as they can be read now.
func (f *fleet) messages(name string) (messages []*jetstream.RawStreamMsg) {
	stream, err := ask(f, func(ctx context.Context) (jetstream.Stream, error) { return f.js.Stream(ctx, name) })
	for next := uint64(1); err == nil && next <= stream.CachedInfo().State.LastSeq; next++ {
		var message *jetstream.RawStreamMsg
		if message, err = ask(f, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return stream.GetMsg(ctx, next) }); err == nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// tags waits for a ticket to come out, and returns its headers.
func (f *fleet) tags(ticket int) nats.Header {
	f.t.Helper()
	f.eventually(fmt.Sprintf("ticket %d is tagged", ticket), func() bool {
		if f.tagged[ticket] == nil {
			f.collect()
		}
		return f.tagged[ticket] != nil
	})
	return f.tagged[ticket]
}

// collect reads what the taggers have written. What a fault keeps from it comes at a later call.
func (f *fleet) collect() {
	if f.reader == nil {
		f.reader, _ = ask(f, func(ctx context.Context) (jetstream.Consumer, error) {
			return f.js.CreateOrUpdateConsumer(ctx, "TAGGED", jetstream.ConsumerConfig{Durable: "test", AckWait: 2 * time.Second})
		})
		return
	}
	batch, err := f.reader.FetchNoWait(1000)
	if err != nil {
		return
	}
	for message := range batch.Messages() {
		var body struct{ N int }
		if must(f.t, json.Unmarshal(message.Data(), &body)); message.Headers().Get("topic_status") == "" {
			f.t.Fatalf("ticket %d has no tags: %v", body.N, message.Headers())
		}
		f.tagged[body.N] = message.Headers()
		_ = message.Ack()
	}
}

// settle waits until the learner has taken all that was sent to it, and the taggers have its snapshot.
func (f *fleet) settle(learner *member, taggers ...*member) {
	f.t.Helper()
	for ticket := range f.sent {
		f.tags(ticket)
	}
	f.eventually("the learner has taken all", func() bool { return f.drained("TICKETS", "taggers") && f.drained("LEARN", "learner") })
	time.Sleep(1500 * time.Millisecond) // gauges are set once a second, and two old ones would agree too
	f.eventually("the taggers have the learner's last snapshot", func() bool {
		revision := learner.metric("topic_revision", "")
		return revision > 0 && !slices.ContainsFunc(taggers, func(m *member) bool { return m.metric("topic_revision", "") != revision })
	})
}

func (f *fleet) drained(stream, durable string) bool {
	consumer, err := ask(f, func(ctx context.Context) (jetstream.Consumer, error) { return f.js.Consumer(ctx, stream, durable) })
	return err == nil && consumer.CachedInfo().NumPending == 0 && consumer.CachedInfo().NumAckPending == 0
}

// newSubject returns a text whose words no other has.
func newSubject(n int) string {
	first := uint64(1<<24 + 3*n)
	return sample.Word(first) + " " + sample.Word(first+1) + " " + sample.Word(first+2)
}

// introduce repeats a new text until the taggers know it. It returns the topic, and the time from
// the first ticket to the first of a run with that topic, too long a run to have missed a tagger.
func (f *fleet) introduce(text string) (topic string, delay time.Duration) {
	f.t.Helper()
	const longRun = 20
	began, run := time.Now(), 0
	f.eventually("the taggers know a new subject", func() bool {
		if id := f.tags(f.send(text)).Get("topic_id"); id == "" || id != topic {
			topic, delay, run = id, time.Since(began), 0
		}
		run++
		return run == longRun
	})
	if keywords := f.tags(f.send(text)).Get("topic_keywords"); !strings.Contains(keywords, strings.Fields(text)[0]) {
		f.t.Fatalf("%q has joined the topic of %s", text, keywords)
	}
	return topic, delay
}
