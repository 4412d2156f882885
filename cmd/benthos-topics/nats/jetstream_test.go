package nats

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
	"github.com/redpanda-data/benthos/v4/public/service"

	bt "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker/brokertest"
	"github.com/benthos-topics/benthos-topics/internal/natstest"
)

const createTickets = `stream: TICKETS, create_stream: {subjects: ["tickets.>"]}`

func component(urls string, fields ...string) string {
	return fmt.Sprintf("nats_jetstream: {urls: [%s], %s}", urls, strings.Join(fields, ", "))
}

func reader(s *natstest.Server, fields ...string) string {
	return component(s.URL(), append(fields, createTickets, "durable: taggers")...)
}

func writer(s *natstest.Server, fields ...string) string {
	return component(s.URL(), append(fields, createTickets, "subject: tickets.new")...)
}

func serve(t *testing.T, config ...string) *natstest.Server {
	t.Parallel()
	return natstest.Start(t, config...)
}

func awaitAllAcknowledged(t *testing.T, js jetstream.JetStream) {
	t.Helper()
	bt.Eventually(t, "all is acknowledged", func() bool {
		consumer, err := js.Consumer(t.Context(), "TICKETS", "taggers")
		return err == nil && consumer.CachedInfo().NumAckPending == 0 && consumer.CachedInfo().NumPending == 0
	})
}

func TestReadersShareAStreamInOrderedBatches(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Numbered(0, 5000)...))
	var both sync.WaitGroup
	both.Add(2)
	read := func() *bt.Pipeline {
		meet := sync.OnceFunc(func() { both.Done(); both.Wait() })
		return bt.Read(t, reader(s, "batch_size: 50"), func(batch service.MessageBatch) error {
			meet()
			for _, msg := range batch {
				if sequence, _ := msg.MetaGetMut("nats_sequence"); bt.Body(msg) != fmt.Sprint(sequence.(uint64)-1) {
					t.Errorf("message %s was stored at %d", bt.Body(msg), sequence)
				}
			}
			if len(batch) > 50 {
				t.Errorf("a batch has %d messages", len(batch))
			}
			return nil
		})
	}
	bt.ExactlyOnce(t, 5000, read(), read())
	awaitAllAcknowledged(t, s.JetStream())
}

func TestTagsTravelAsHeaders(t *testing.T) {
	s := serve(t)
	msg, want := bt.Tagged()
	bt.Must(t, bt.Write(t, writer(s, "metadata: {exclude_prefixes: [secret]}")).Send(msg))
	stream, err := s.JetStream().Stream(t.Context(), "TICKETS")
	bt.Must(t, err)
	stored, err := stream.GetMsg(t.Context(), 1)
	bt.Must(t, err)
	if !maps.EqualFunc(stored.Header, want, func(got []string, want string) bool { return slices.Equal(got, []string{want}) }) {
		t.Errorf("got headers %v, want %v", stored.Header, want)
	}
}

func TestHeadersBecomeMetadataButCannotPoseAsOurs(t *testing.T) {
	s := serve(t)
	read := bt.Read(t, reader(s), nil)
	read.AwaitLog("now active")
	_, err := s.JetStream().PublishMsg(t.Context(), &nats.Msg{Subject: "tickets.eu", Header: nats.Header{
		"Via": {"a", "b"}, "delivery_id": {"mine"}, "nats_subject": {"mine"}, "kafka_key": {"mine"},
	}})
	bt.Must(t, err)
	got := bt.Meta(read.Await(1)[0])
	want := map[string]string{"Via": "a, b", "nats_subject": "tickets.eu", "nats_sequence": "1", "nats_deliveries": "1", "delivery_id": got["delivery_id"]}
	if !maps.Equal(got, want) || !strings.HasPrefix(got["delivery_id"], "nats:TICKETS:1:") {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTextInHeadersStaysText(t *testing.T) {
	s := serve(t)
	cases := []struct{ key, value, wantKey, wantValue string }{
		{"subject", "Re: Nats-Msg-Id: 1", "subject", "Re: Nats-Msg-Id: 1"},
		{"subject", "Re: Nats-Msg-Id: 1", "subject", "Re: Nats-Msg-Id: 1"},
		{"subject", "hi\r\nNats-Rollup: all", "subject", "hi  Nats-Rollup: all"},
		{"X-Nats-Expected-Stream", "OTHER", "X-Nats-Expected-Stream", "OTHER"},
		{"Größe (kB)", "groß", "Gr%C3%B6%C3%9Fe%20%28kB%29", "groß"},
		{"Status", "open", "status", "open"},
	}
	write := bt.Write(t, writer(s))
	for _, c := range cases {
		bt.Must(t, write.Send(bt.Message("", c.key, c.value)))
	}
	for _, msg := range bt.Read(t, reader(s), nil).Await(len(cases)) {
		sequence, _ := msg.MetaGetMut("nats_sequence")
		if c := cases[sequence.(uint64)-1]; bt.Meta(msg)[c.wantKey] != c.wantValue {
			t.Errorf("%q: %q came as %q", c.key, c.value, bt.Meta(msg))
		}
	}
}

func TestTextInASubjectStaysText(t *testing.T) {
	for _, c := range []struct{ template, value, want string }{
		{`tagged.${! @v.or("a.b") }.eu`, "billing", "tagged.billing.eu"},
		{`tagged.${! @v }.eu`, "lost card v1.2", "tagged.lost%20card%20v1%2E2.eu"},
		{`tagged.${! @v }`, ">", "tagged.%3E"},
		{`tagged.${! @v }`, "", "tagged._"},
		{`tagged.x-${! @v.uppercase() }-${! @v.length() }`, "é\n", "tagged.x-É%0A-3"},
		{`${! "tagged." + @v }`, "eu.*", "tagged.eu.%2A"},
		{`${! @v }`, "$KV.x", "%24KV.x"},
	} {
		template, err := parseSubject(c.template)
		bt.Must(t, err)
		if got, err := template.expand(bt.Message("", "v", c.value)); got != c.want || err != nil {
			t.Errorf("%s with %q gave %q, %v; want %q", c.template, c.value, got, err, c.want)
		}
	}
}

func TestAMessageThatCannotBeStoredFailsAlone(t *testing.T) {
	s := serve(t, "max_payload: 128KB")
	write := bt.WriteWithFallback(t, component(s.URL(), createTickets, `subject: '${! @to.or("tickets.new") }'`))
	bt.Must(t, write.Send(
		bt.Message("first"),
		bt.Message(strings.Repeat("x", 200_000), "why", "maximum payload"),
		bt.Message("", "to", "elsewhere", "why", "no response from stream"),
		bt.Message("", "to", "tickets."+strings.Repeat("x", 5000), "why", "at most 2048"),
		bt.Message("", "note", strings.Repeat("x", 70_000), "why", "header size"),
		bt.Message("last"),
	))
	for _, msg := range write.Await(4) {
		if meta := bt.Meta(msg); meta["why"] == "" || !strings.Contains(meta["fallback_error"], meta["why"]) {
			t.Errorf("refused with %q, want %q", meta["fallback_error"], meta["why"])
		}
	}
	write.AwaitLog("maximum payload")
	bt.ExactlyOnce(t, 2, bt.Read(t, reader(s), nil))
}

func TestOnlyTheRejectedMessageComesAgainWithItsID(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Numbered(0, 10)...))
	var firstID atomic.Value
	read := bt.Read(t, reader(s), func(batch service.MessageBatch) error {
		if len(batch) < 10 {
			return nil
		}
		firstID.Store(bt.Meta(batch[3])["delivery_id"])
		return service.NewBatchError(batch, errors.New("full")).Failed(3, errors.New("full"))
	})
	read.Await(1)
	awaitAllAcknowledged(t, s.JetStream())
	taken := read.Taken()
	if meta := bt.Meta(taken[0]); len(taken) != 1 || meta["delivery_id"] != firstID.Load() || meta["nats_deliveries"] != "2" {
		t.Errorf("%d came again, the first with %v; want one with id %v", len(taken), meta, firstID.Load())
	}
}

func TestASlowBatchIsNeitherAcknowledgedNorRedelivered(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Numbered(0, 10)...))
	js := s.JetStream()
	read := bt.Read(t, reader(s, "ack_wait: 1500ms"), func(service.MessageBatch) error {
		time.Sleep(2500 * time.Millisecond)
		if consumer, err := js.Consumer(t.Context(), "TICKETS", "taggers"); err != nil {
			t.Error(err)
		} else if info := consumer.CachedInfo(); info.NumAckPending != 10 || info.Delivered.Consumer != 10 {
			t.Errorf("%d pending after %d deliveries, want 10 and 10", info.NumAckPending, info.Delivered.Consumer)
		}
		return nil
	})
	bt.ExactlyOnce(t, 10, read)
	awaitAllAcknowledged(t, js)
}

func TestAShutdownHandsTheRestToTheNextReader(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Numbered(0, 2000)...))
	config := reader(s, "batch_size: 10", "ack_wait: 1h")
	first := bt.Read(t, config, func(service.MessageBatch) error { time.Sleep(20 * time.Millisecond); return nil })
	first.Await(50)
	first.Stop()
	bt.ExactlyOnce(t, 2000, first, bt.Read(t, config, nil))
}

func TestAPullThatKeepsFailingIsPaced(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Message("first")))
	js := s.JetStream()
	consumer, err := js.CreateConsumer(t.Context(), "TICKETS", jetstream.ConsumerConfig{Durable: "impatient", MaxRequestExpires: pullWait / 2})
	bt.Must(t, err)
	pulls, err := js.Conn().SubscribeSync("$JS.API.CONSUMER.MSG.NEXT.TICKETS." + consumer.CachedInfo().Name)
	bt.Must(t, errors.Join(err, js.Conn().Flush()))
	start := time.Now()
	bt.Read(t, component(s.URL(), "stream: TICKETS", "durable: impatient"), nil).Await(1)
	time.Sleep(2 * reconnectWait)
	// A round is two pulls. A slow machine makes fewer rounds, never more.
	if n, _, _ := pulls.Pending(); n == 0 || n > 3+2*int(time.Since(start)/reconnectWait) {
		t.Errorf("%d pulls in %v", n, time.Since(start))
	}
}

func TestAStreamCreatedAgainGivesNewIDs(t *testing.T) {
	s := serve(t)
	write, read := bt.Write(t, writer(s)), bt.Read(t, reader(s), nil)
	bt.Must(t, write.Send(bt.Message("same")))
	awaitAllAcknowledged(t, s.JetStream())
	bt.Must(t, s.JetStream().DeleteStream(t.Context(), "TICKETS"))
	bt.Eventually(t, "the stream is back", func() bool { return write.Send(bt.Message("same")) == nil })
	taken := read.Await(2)
	if before, after := bt.Meta(taken[0]), bt.Meta(taken[1]); after["nats_sequence"] != "1" || before["delivery_id"] == after["delivery_id"] {
		t.Errorf("got %v, then %v", before, after)
	}
}

func TestBothEndsOutliveTheServer(t *testing.T) {
	s := serve(t)
	s.Kill()
	write, read := bt.Write(t, writer(s)), bt.Read(t, reader(s, "ack_wait: 1s"), nil)
	read.AwaitLog("Failed to connect")
	s.Restart()
	bt.Must(t, write.Send(bt.Numbered(0, 100)...))
	read.Await(100)
	s.Kill()
	write.AwaitLog("Lost the connection")
	sent := make(chan error)
	go func() { sent <- write.Send(bt.Numbered(100, 200)...) }()
	write.AwaitLog("reconnecting")
	s.Restart()
	bt.Must(t, <-sent)
	bt.Eventually(t, "all is read", func() bool { return len(bt.Count(read)) == 200 })
	s.Kill() // and they stop without it
}

func TestNothingIsLostWithAClustersLeader(t *testing.T) {
	t.Parallel()
	cluster := natstest.StartCluster(t)
	stream := `stream: TICKETS, create_stream: {subjects: [tickets], replicas: 3}`
	write := bt.Write(t, component(cluster.URLs(), stream, "subject: tickets"))
	read := bt.Read(t, component(cluster.URLs(), stream, "durable: taggers, ack_wait: 1s"), nil)
	for i := range 20 {
		if i == 10 {
			read.Await(1)
			cluster.Leader(cluster[0].JetStream(), "TICKETS").Kill()
		}
		bt.Eventually(t, "a batch is stored", func() bool { return write.Send(bt.Numbered(100*i, 100*i+100)...) == nil })
	}
	bt.Eventually(t, "all is read", func() bool { return len(bt.Count(read)) == 2000 })
	ids := map[string]string{}
	for _, msg := range read.Taken() {
		meta := bt.Meta(msg)
		if id, again := ids[meta["nats_sequence"]]; again && id != meta["delivery_id"] {
			t.Errorf("%s came again as %s", id, meta["delivery_id"])
		}
		ids[meta["nats_sequence"]] = meta["delivery_id"]
	}
}

func TestAnUnfitConsumerIsRefused(t *testing.T) {
	s := serve(t)
	bt.Must(t, bt.Write(t, writer(s)).Send(bt.Message("")))
	js := s.JetStream()
	for why, config := range map[string]jetstream.ConsumerConfig{
		"must be AckExplicit": {Durable: "all", AckPolicy: jetstream.AckAllPolicy},
		"use another durable": {Durable: "eu", FilterSubject: "tickets.eu"},
		"headers only":        {Durable: "headers", HeadersOnly: true},
	} {
		_, err := js.CreateConsumer(t.Context(), "TICKETS", config)
		bt.Must(t, err)
		bt.Read(t, component(s.URL(), "stream: TICKETS, subject: tickets.new, durable: "+config.Durable), nil).AwaitLog(why)
	}
}

func TestASubjectSelectsAPartOfTheStream(t *testing.T) {
	s := serve(t)
	read := bt.Read(t, reader(s, "subject: tickets.eu"), nil)
	read.AwaitLog("now active")
	write := bt.Write(t, component(s.URL(), `subject: 'tickets.${! content() }'`))
	bt.Must(t, write.Send(bt.Message("us"), bt.Message("eu")))
	if taken := read.Await(1); len(taken) != 1 || bt.Body(taken[0]) != "eu" {
		t.Errorf("took %d messages, first %s", len(taken), bt.Body(taken[0]))
	}
}

func TestTLSAndLogin(t *testing.T) {
	cert, key := bt.Certificate(t)
	secure := bt.MutualTLS(cert, key)
	for server, login := range map[string]string{
		"user: ann, password: right": "auth: {user: ann, password: %s}",
		"token: right":               "auth: {token: %s}",
	} {
		s := natstest.Start(t, "authorization {"+server+"}",
			fmt.Sprintf("tls {cert_file: %q, ca_file: %[1]q, key_file: %q, verify: true, timeout: 30}", cert, key))
		right := fmt.Sprintf(login, "right")
		bt.Must(t, bt.Write(t, writer(s, secure, right)).Send(bt.Message("hello")))
		bt.Read(t, reader(s, secure, right), nil).Await(1)
		bt.Read(t, reader(s, secure, fmt.Sprintf(login, "wrong")), nil).AwaitLog("Authorization Violation")
		bt.Read(t, reader(s, "tls: {enabled: true}", right), nil).AwaitLog("unknown authority")
	}
}

func TestLoginWithACredentialsFile(t *testing.T) {
	must := func(text string, err error) string { bt.Must(t, err); return text }
	identity := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(kind)
		bt.Must(t, err)
		return pair, must(pair.PublicKey())
	}
	operator, operatorID := identity(nkeys.PrefixByteOperator)
	_, systemID := identity(nkeys.PrefixByteAccount)
	account, accountID := identity(nkeys.PrefixByteAccount)
	user, userID := identity(nkeys.PrefixByteUser)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.DiskStorage = jwt.NoLimit
	s := serve(t, "operator: "+must(jwt.NewOperatorClaims(operatorID).Encode(operator)), "system_account: "+systemID, "resolver: MEMORY",
		fmt.Sprintf("resolver_preload {%s: %q, %s: %q}",
			systemID, must(jwt.NewAccountClaims(systemID).Encode(operator)), accountID, must(claims.Encode(operator))))

	seed, seedErr := user.Seed()
	credentials, err := jwt.FormatUserConfig(must(jwt.NewUserClaims(userID).Encode(account)), seed)
	file := filepath.Join(t.TempDir(), "user.creds")
	bt.Must(t, errors.Join(seedErr, err, os.WriteFile(file, credentials, 0o600)))
	bt.Must(t, bt.Write(t, writer(s, fmt.Sprintf("auth: {credentials_file: %q}", file))).Send(bt.Message("hello")))
	bt.Read(t, reader(s), nil).AwaitLog("Authorization Violation")
}

func TestBadSettingsAreRefused(t *testing.T) {
	url := serve(t).URL()
	in := func(fields string) string { return "output: {drop: {}}\ninput:\n  " + component(url, fields) }
	out := func(fields string) string {
		return "input: {generate: {mapping: root = 1}}\noutput:\n  " + component(url, fields)
	}
	for config, why := range map[string]string{
		in("stream: a.b, durable: d"):                                             `stream has "a.b", but must be`,
		in("stream: s, durable: d, batch_size: 0"):                                "batch_size is 0, but must be from 1 to 10000",
		in("stream: s, durable: d, ack_wait: 2 days"):                             `ack_wait is "2 days", but must be a duration`,
		in("stream: s, durable: d, subject: a..b"):                                `subject has "a..b"`,
		in("stream: s, durable: d, create_stream: {subjects: [a, b c]}"):          `subjects has "b c"`,
		out("subject: a, stream: s, create_stream: {subjects: [a], replicas: 7}"): "replicas is 7",
		out("subject: a, create_stream: {subjects: [a]}"):                         "stream",
		out("subject: a.*"):                                                       `subject is "a.*", but`,
		out("subject: a, max_in_flight: 0"):                                       "max_in_flight is 0",
	} {
		bt.Refused(t, config, why)
	}
}

func BenchmarkPipeline(b *testing.B) {
	bt.Benchmark(b, func(b *testing.B) bt.Route {
		s := natstest.Start(b)
		tagged, err := s.JetStream().CreateStream(b.Context(), jetstream.StreamConfig{Name: "tagged"})
		bt.Must(b, err)
		return bt.Route{Feed: writer(s), Input: reader(s), Output: component(s.URL(), "subject: tagged"), Stored: func() int {
			info, err := tagged.Info(b.Context())
			bt.Must(b, err)
			return int(info.State.Msgs)
		}}
	})
}
