// Package prometheus adds the prometheus metrics exporter.
//
// It exports every Benthos metric, whatever its name and labels, and no metric
// can make it panic or fail a scrape of the others.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/cmd/benthos-topics/broker"
)

// The host makes an exporter of this name the default of every config that
// names none, so it must open no port until it is given one.
var addressField = broker.Pattern{
	Name: "address", Form: regexp.MustCompile(`^([^\s/]*:\d{1,5})?$`), Allowed: "a host and port, such as 127.0.0.1:9464, or empty",
}

func spec() *service.ConfigSpec {
	return service.NewConfigSpec().
		Summary("Serves all metrics at `/metrics` for Prometheus to scrape.").
		Description("Counters and gauges keep their names. A timer becomes a histogram in seconds, from 10 µs to 42 s, so `output_latency_ns` is `output_latency_seconds`. Characters that Prometheus does not allow in a name become `_`. The Go runtime's and the process's metrics are included.").
		Field(addressField.Field("Where to listen. This listener serves nothing but the metrics, with no authentication. Without one they are only on the host's HTTP server, if that is on.").
			Default("").Example("127.0.0.1:9464")).
		Example("Metrics without the host's server", "Scrape http://127.0.0.1:9464/metrics.", `
http:
  enabled: false
metrics:
  prometheus: { address: "127.0.0.1:9464" }
`)
}

func init() {
	service.MustRegisterMetricsExporter("prometheus", spec(), newExporter)
}

type exporter struct {
	*families
	handler http.Handler
	server  http.Server
}

func newExporter(conf *service.ParsedConfig, log *service.Logger) (service.MetricsExporter, error) {
	address, err := addressField.Read(conf)
	if err != nil {
		return nil, err
	}
	e := &exporter{families: newFamilies(log)}
	registry := prometheus.NewRegistry()
	registry.MustRegister(e.families, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	e.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, ErrorLog: scrapeLog{log}})
	if address == "" {
		log.Info("The prometheus exporter has no address, so only the host's HTTP server can serve its metrics")
		return e, nil
	}

	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("address is %q: %w", address, err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", e.handler)
	e.server = http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	log.Infof("Serving metrics at http://%s/metrics", listener.Addr())
	go func() {
		if err := e.server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Errorf("Stopped serving metrics: %v", err)
		}
	}()
	return e, nil
}

// HandlerFunc is what the host looks for to serve the metrics itself.
func (e *exporter) HandlerFunc() http.HandlerFunc { return e.handler.ServeHTTP }

func (e *exporter) Close(context.Context) error { return e.server.Close() }

type scrapeLog struct{ log *service.Logger }

func (l scrapeLog) Println(values ...any) { l.log.Warn(fmt.Sprint(values...)) }
