package prometheus

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"

	bt "github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker/brokertest"
)

func wantLines(t *testing.T, page string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if !strings.Contains(page, "\n"+line) {
			t.Errorf("no line starts with %s", line)
		}
	}
	if t.Failed() {
		t.Log(page)
	}
}

func TestAPipelineIsScrapedWithTheHostsServerOff(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	bt.Must(t, err)
	address := listener.Addr().String()
	conf, err := spec().ParseYAML("address: "+address, nil)
	bt.Must(t, err)
	if _, err := newExporter(conf, nil); err == nil || !strings.Contains(err.Error(), address) {
		t.Errorf("a port in use gave %v", err)
	}
	listener.Close()

	builder := service.NewStreamBuilder()
	bt.Must(t, builder.SetYAML(`
http: {enabled: false}
logger: {level: none}
metrics: {prometheus: {address: "`+address+`"}}
input: {generate: {mapping: root = 1, interval: 1h}}
pipeline:
  processors:
    - metric: {type: gauge, name: topic.nodes, value: "2.5"}
output: {drop: {}}`))
	stream, err := builder.Build()
	bt.Must(t, err)
	ended := make(chan error)
	go func() { ended <- stream.Run(t.Context()) }()

	var page []byte
	bt.Eventually(t, "a message is through", func() bool {
		if response, err := http.Get("http://" + address + "/metrics"); err == nil {
			page, _ = io.ReadAll(response.Body)
			response.Body.Close()
		}
		return strings.Contains(string(page), `input_latency_seconds_count{label="",path="root.input"} 1`)
	})
	wantLines(t, string(page), `input_received{label="",path="root.input"} 1`,
		`topic_nodes{label="",path="root.pipeline.processors.0"} 2.5`, "go_goroutines")

	bt.Must(t, stream.StopWithin(bt.Patience))
	bt.Must(t, <-ended)
	if _, err := net.Dial("tcp", address); err == nil {
		t.Error("the port is still open")
	}
}

func TestNoMetricSpoilsTheOthers(t *testing.T) {
	conf, err := spec().ParseYAML("{}", nil)
	bt.Must(t, err)
	e, err := newExporter(conf, service.MockResources().Logger())
	bt.Must(t, err)

	e.NewCounterCtor("seen", "a", "b")("1", "2").Incr(1)
	e.NewCounterCtor("seen", "b", "a")("2", "1").Incr(2)
	e.NewCounterCtor("seen", "a", "b")("1", "2").Incr(-5)
	e.NewCounterCtor("seen", "route name")("\"x\"\n\xff").Incr(4)
	e.NewCounterCtor("twice", "a", "a")("1", "2").Incr(1)
	e.NewCounterCtor("short", "a", "b")("1").Incr(1)
	e.NewGaugeCtor("go_goroutines")().Set(1)
	e.NewTimerCtor("wait_ns", "le")("x").Timing(2e6)

	response := httptest.NewRecorder()
	e.(*exporter).HandlerFunc()(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	wantLines(t, response.Body.String(),
		`seen{a="1",b="2"} 3`, `seen{route_name="\"x\"\n`+"\uFFFD"+`"} 4`,
		"# TYPE wait_seconds histogram", `wait_seconds_sum{exported_le="x"} 0.002`,
		`wait_seconds_bucket{exported_le="x",le="0.00064"} 0`, `wait_seconds_bucket{exported_le="x",le="0.00256"} 1`)
}

func TestABadAddressIsRefused(t *testing.T) {
	bt.Refused(t, `{input: {generate: {mapping: root = 1}}, output: {drop: {}}, metrics: {prometheus: {address: "9464"}}}`, `address has "9464"`)
}
