package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/benthos-topics/benthos-topics/internal/natstest"
	"github.com/benthos-topics/benthos-topics/internal/sample"
)

var faultRounds = flag.Int("fault-rounds", 1, "how many times the cluster test goes through its faults")

func startCluster(t testing.TB, env ...string) (servers natstest.Cluster, f *fleet, learner *member, taggers []*member) {
	servers = natstest.StartCluster(t)
	f = newFleet(t, servers[0].JetStream(), servers.URLs(), append(env, "REPLICAS=3")...)
	return servers, f, f.startLearner(t.TempDir()), []*member{f.startTagger(), f.startTagger(), f.startTagger()}
}

func TestAClusterTagsEveryTicketThroughFaults(t *testing.T) {
	servers, f, learner, taggers := startCluster(t, "ACK_WAIT=2s")
	stop := f.load()
	topics := map[string]string{} // by text
	recoverFrom := func(fault string) {
		text := newSubject(len(topics))
		topic, delay := f.introduce(text)
		topics[text] = topic
		t.Logf("after %s, a new subject reached the taggers in %.1f s", fault, delay.Seconds())
	}
	recoverFrom("the start")
	for round := range *faultRounds {
		taggers[round%3].kill()
		recoverFrom("the loss of a tagger")
		taggers[round%3] = f.startTagger()

		learner.kill()
		f.tags(f.send("tagged with no learner"))
		learner = f.startLearner(learner.cmd.Dir)
		recoverFrom("a restart of the learner")

		learner.kill()
		learner = f.startLearner(t.TempDir())
		learner.says("from the published snapshot")
		recoverFrom("a move of the learner")

		server := servers.Leader(f.js, []string{"TICKETS", "OBJ_topic-models", "LEARN", "TAGGED"}[round%4])
		server.Kill()
		recoverFrom("the loss of a server")
		if round+1 < *faultRounds {
			server.Restart()
		}
	}
	stop()
	f.settle(learner, taggers...)
	t.Logf("all %d tickets came out", f.sent)
	for text, topic := range topics {
		if got := f.tags(f.send(text)).Get("topic_id"); got != topic {
			t.Errorf("topic %s has become %q", topic, got)
		}
	}
}

// BenchmarkNewSubject times a new subject's way to all the taggers of a cluster under load.
func BenchmarkNewSubject(b *testing.B) {
	_, f, _, _ := startCluster(b)
	defer f.load()()
	f.introduce(newSubject(0)) // which waits for the last streams to be created
	var delays []time.Duration
	for b.Loop() {
		_, delay := f.introduce(newSubject(1 + len(delays)))
		delays = append(delays, delay)
	}
	slices.Sort(delays)
	b.ReportMetric(delays[len(delays)/2].Seconds(), "median-s")
	b.ReportMetric(delays[len(delays)-1].Seconds(), "longest-s")
}

// BenchmarkShippedPipelines measures the processor time of a tagger, and then of the learner, on a backlog.
func BenchmarkShippedPipelines(b *testing.B) {
	server := natstest.Start(b)
	f := newFleet(b, server.JetStream(), server.URL())
	learner, tagger, stream := f.startLearner(b.TempDir()), f.startTagger(), sample.New(1)
	send := func(n int) {
		for range n {
			text, _ := stream.Next()
			f.send(text)
		}
	}
	send(5000) // for the taggers to match against
	f.settle(learner, tagger)
	learner.kill()
	tagger.kill()
	send(b.N)
	drain := func(m *member, stream, durable string) {
		f.eventually("the backlog is through", func() bool { return f.drained(stream, durable) })
		messages := m.metric("topic_messages", "")
		m.kill()
		b.ReportMetric(messages/(m.cmd.ProcessState.UserTime()+m.cmd.ProcessState.SystemTime()).Seconds(), durable+"-msgs/cpu-s")
	}
	drain(f.startTagger(), "TICKETS", "taggers")
	drain(f.startLearner(learner.cmd.Dir), "LEARN", "learner")
}

func startPair(t *testing.T, args ...string) (f *fleet, learner, tagger *member) {
	server := natstest.Start(t)
	f = newFleet(t, server.JetStream(), server.URL(), "INTERVAL=100ms")
	f.args = args
	learner, tagger = f.startLearner(t.TempDir()), f.startTagger()
	f.settle(learner, tagger)
	return f, learner, tagger
}

func TestTheLearnerCountsAllTicketsFromASample(t *testing.T) {
	t.Parallel()
	f, learner, tagger := startPair(t)
	for _, wave := range []int{200, 1800} {
		for i := range wave {
			f.send(newSubject(i%2) + " " + sample.Word(uint64(i%7)))
		}
		f.settle(learner, tagger)
	}
	sampled, weight := f.messages("LEARN"), 0.0
	for _, message := range sampled {
		w, err := strconv.ParseFloat(message.Header.Get("sample_weight"), 64)
		must(t, err)
		weight += w
		_, err = f.js.PublishMsg(t.Context(), &nats.Msg{Subject: message.Subject, Header: message.Header, Data: message.Data})
		must(t, err)
	}
	f.settle(learner, tagger)
	var overview struct{ Messages float64 }
	must(t, json.Unmarshal(learner.get("Topic dashboard and API at", "/api/topics"), &overview))
	// A third of the tickets is over five standard deviations of the estimate.
	if sent := float64(f.sent); overview.Messages != weight || math.Abs(weight-sent) > sent/3 || len(sampled) > f.sent/2 {
		t.Errorf("of %d tickets, %d that weigh %v were sent to the learner twice, and it counts %v", f.sent, len(sampled), weight, overview.Messages)
	}
	if events := f.messages("EVENTS"); len(events) == 0 || events[0].Subject != "events.new_topic" {
		t.Errorf("the events are %v", events)
	}

	for _, series := range [][2]string{
		{"topic_messages", `status="joined"`}, {"topic_messages", `status="unmatched"`}, {"topic_routed", `route="triage"`},
		{"processor_latency_seconds_count"}, {"input_latency_seconds_sum"}, {"topic_nodes"}, {"topic_lexicon_words"},
	} {
		if tagger.metric(series[0], series[1]) <= 0 {
			t.Errorf("the tagger's scrape has no %v", series)
		}
	}
	if got := tagger.metric("topic_messages", ""); got != float64(f.sent) {
		t.Errorf("topic_messages is %v after %d tickets", got, f.sent)
	}
}

func TestCorrectionsReachTheTaggersAndBadTicketsAreKept(t *testing.T) {
	t.Parallel()
	f, learner, tagger := startPair(t)
	const text = "Telescope lens fogs up"
	if route := f.tags(f.send(text)).Get("topic_route"); route != "triage" {
		t.Errorf("before the correction the route is %q", route)
	}
	f.publish("learn.correction", fmt.Sprintf(`{"subject":%q,"queue":"billing"}`, text))
	f.eventually("the correction is in force", func() bool { return f.tags(f.send(text)).Get("topic_route") == "billing" })

	f.publish("learn.correction", fmt.Sprintf(`{"subject":%q,"queue":"astronomy"}`, text))
	f.publish("tickets.new", `{"subject":`)
	f.publish("tickets.new", fmt.Sprintf(`{"subject":%q,"attachment":%q}`, text, strings.Repeat("x", 1<<20-70)))
	f.settle(learner, tagger)
	causes := map[string]string{}
	for _, message := range f.messages("REJECTED") {
		causes[message.Subject] = message.Header.Get("benthos_error")
	}
	if !strings.Contains(causes["rejected.learner"], "not a route") || !strings.Contains(causes["rejected.tagger"], "JSON") {
		t.Errorf("the causes are %v", causes)
	}
	if unsent, err := os.ReadFile(filepath.Join(tagger.cmd.Dir, "unsent.jsonl")); !strings.Contains(string(unsent), text) {
		t.Errorf("the ticket that is too large was not kept: %v", err)
	}
}

func TestATaggerOutlivesItsStore(t *testing.T) {
	t.Parallel()
	store := natstest.Start(t)
	f, learner, tagger := startPair(t, "--set", "cache_resources.0.nats_object_store.urls="+store.URL())
	topic, _ := f.introduce(newSubject(0))
	expectLastModel := func() {
		t.Helper()
		age := tagger.metric("topic_snapshot_age_seconds", "")
		f.eventually("the age grows", func() bool { return tagger.metric("topic_snapshot_age_seconds", "") >= age+2 })
		if got := f.tags(f.send(newSubject(0))).Get("topic_id"); got != topic {
			t.Errorf("the topic is %q, want %s", got, topic)
		}
	}
	store.Kill()
	tagger.says(`level=error msg="follow: `)
	expectLastModel()
	learner.kill()

	store.Restart()
	var bucket jetstream.ObjectStore
	js := store.JetStream()
	f.eventually("the store is back", func() bool {
		bucket, _ = js.ObjectStore(t.Context(), "topic-models")
		return bucket != nil
	})
	for _, key := range []string{"shared", "shared.head"} {
		value, err := bucket.GetBytes(t.Context(), key)
		must(t, err)
		value[len(value)/2] ^= 1
		_, err = bucket.PutBytes(t.Context(), key, value)
		must(t, err)
	}
	tagger.says("checksum")
	expectLastModel()

	f.startLearner(learner.cmd.Dir)
	f.introduce(newSubject(1))
}

func TestASupersededLearnerSaysSoAndHandsItsMessagesBack(t *testing.T) {
	t.Parallel()
	f, first, tagger := startPair(t)
	second := f.startLearner(t.TempDir())
	first.says("has stopped publishing")
	const subjects = 10
	for i := range subjects {
		f.tags(f.send(newSubject(i)))
	}
	f.settle(second, tagger)
	if learned := second.metric("topic_messages", `status="new"`); learned != subjects {
		t.Errorf("the second learner has %v of %d new subjects", learned, subjects)
	}
}

func TestShardsEachLearnTheirOwnSubjects(t *testing.T) {
	t.Parallel()
	server := natstest.Start(t)
	f := newFleet(t, server.JetStream(), server.URL())
	shards := []*member{f.start("nats_shard.yaml", t.TempDir(), "SHARD=eu"), f.start("nats_shard.yaml", t.TempDir(), "SHARD=us")}
	for _, subject := range []string{"eu.acme", "eu.globex", "us.initech", "eu.acme"} {
		f.publish("tickets."+subject, "The receipt printer jams")
	}
	var got []string
	f.eventually("all are sorted", func() bool { return len(f.messages("SORTED")) == 4 })
	for _, message := range f.messages("SORTED") {
		got = append(got, message.Subject+" "+message.Header.Get("topic_status"))
	}
	slices.Sort(got)
	want := []string{"sorted.eu.acme joined", "sorted.eu.acme new", "sorted.eu.globex new", "sorted.us.initech new"}
	if !slices.Equal(got, want) || shards[1].metric("topic_messages", "") != 1 {
		t.Errorf("got %q, of which the second shard tagged %v", got, shards[1].metric("topic_messages", ""))
	}
}

func TestShardsEachLearnTheirOwnKafkaPartitions(t *testing.T) {
	t.Parallel()
	brokers, err := kfake.NewCluster(kfake.SeedTopics(3, "tickets", "tagged"))
	must(t, err)
	t.Cleanup(brokers.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(brokers.ListenAddrs()...), kgo.ConsumeTopics("tagged"), kgo.RecordPartitioner(kgo.ManualPartitioner()))
	must(t, err)
	t.Cleanup(client.Close)
	tenants := []string{"acme", "globex", "initech"}
	for i := range 4 {
		record := &kgo.Record{Topic: "tickets", Partition: int32(i % 3), Key: []byte(tenants[i%3]), Value: []byte("The receipt printer jams")}
		must(t, client.ProduceSync(t.Context(), record).FirstErr())
	}
	for _, shard := range []struct {
		partitions string
		want       []string
	}{{"0,1", []string{"acme joined", "acme new", "globex new"}}, {"2", []string{"initech new"}}} {
		cmd := program(t, t.TempDir(), "run", shipped(t, "kafka_shard.yaml"))
		cmd.Env = append(cmd.Env, "KAFKA_ADDRESS="+brokers.ListenAddrs()[0], "PARTITIONS="+shard.partitions, "METRICS_PORT=0")
		log := launch(t, cmd)
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		var got []string
		for len(got) < len(shard.want) && ctx.Err() == nil {
			for _, record := range client.PollFetches(ctx).Records() {
				status := slices.IndexFunc(record.Headers, func(h kgo.RecordHeader) bool { return h.Key == "topic_status" })
				got = append(got, fmt.Sprintf("%s %s", record.Key, record.Headers[status].Value))
			}
		}
		cancel()
		if slices.Sort(got); !slices.Equal(got, shard.want) {
			t.Fatalf("partitions %s gave %q\n%s", shard.partitions, got, log)
		}
	}
}
