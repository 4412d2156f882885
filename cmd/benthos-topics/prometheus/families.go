package prometheus

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redpanda-data/benthos/v4/public/service"
)

var (
	timerBuckets = prometheus.ExponentialBuckets(10e-6, 4, 12)
	notInName    = regexp.MustCompile(`^[^a-zA-Z_]|\W`)
)

// families holds a vector for each kind, name and set of label names. Benthos
// may use one name with several sets, which a registry accepts only from a
// collector that describes nothing in advance.
type families struct {
	log *service.Logger

	mu      sync.Mutex
	vectors map[string]*prometheus.MetricVec
}

func newFamilies(log *service.Logger) *families {
	return &families{log: log, vectors: map[string]*prometheus.MetricVec{}}
}

func (*families) Describe(chan<- *prometheus.Desc) {}

func (f *families) Collect(metrics chan<- prometheus.Metric) {
	f.mu.Lock()
	vectors := slices.Collect(maps.Values(f.vectors))
	f.mu.Unlock()
	for _, vector := range vectors {
		vector.Collect(metrics)
	}
}

// series returns the function that finds a metric by its label values. Where
// the client refuses them it returns one that is not exported.
func series[M prometheus.Metric](f *families, name string, keys []string, build func(name string, keys []string) *prometheus.MetricVec) func([]string) M {
	name, keys = notInName.ReplaceAllString(name, "_"), slices.Clone(keys)
	for i, key := range keys {
		keys[i] = notInName.ReplaceAllString(key, "_")
	}
	sorted := slices.Sorted(slices.Values(keys))
	id := fmt.Sprint(reflect.TypeFor[M](), name, sorted)

	f.mu.Lock()
	defer f.mu.Unlock()
	vector := f.vectors[id]
	if vector == nil {
		vector = build(name, sorted)
		f.vectors[id] = vector
	}
	return func(values []string) M {
		labels := make(prometheus.Labels, len(keys))
		for i, value := range values[:min(len(values), len(keys))] {
			labels[keys[i]] = strings.ToValidUTF8(value, "\uFFFD")
		}
		metric, err := vector.GetMetricWith(labels)
		if err != nil {
			f.log.Warnf("Metric %s is not exported: %v", name, err)
			metric, _ = build(name, nil).GetMetricWith(nil)
		}
		return metric.(M)
	}
}

func (f *families) NewCounterCtor(name string, keys ...string) service.MetricsExporterCounterCtor {
	find := series[prometheus.Counter](f, name, keys, func(name string, keys []string) *prometheus.MetricVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: "A Benthos counter."}, keys).MetricVec
	})
	return func(values ...string) service.MetricsExporterCounter { return counter{find(values)} }
}

func (f *families) NewGaugeCtor(name string, keys ...string) service.MetricsExporterGaugeCtor {
	find := series[prometheus.Gauge](f, name, keys, func(name string, keys []string) *prometheus.MetricVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: "A Benthos gauge."}, keys).MetricVec
	})
	return func(values ...string) service.MetricsExporterGauge { return gauge{find(values)} }
}

func (f *families) NewTimerCtor(name string, keys ...string) service.MetricsExporterTimerCtor {
	keys = slices.Clone(keys)
	if i := slices.Index(keys, "le"); i >= 0 {
		keys[i] = "exported_le" // a histogram panics at the label of its own buckets
	}
	name = strings.TrimSuffix(name, "_ns") + "_seconds"
	find := series[prometheus.Histogram](f, name, keys, func(name string, keys []string) *prometheus.MetricVec {
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: "A Benthos timer.", Buckets: timerBuckets}, keys).MetricVec
	})
	return func(values ...string) service.MetricsExporterTimer { return timer{find(values)} }
}

type counter struct{ metric prometheus.Counter }

func (c counter) Incr(by int64) { c.IncrFloat64(float64(by)) }

func (c counter) IncrFloat64(by float64) {
	if by > 0 { // the client panics at a decrease
		c.metric.Add(by)
	}
}

type gauge struct{ metric prometheus.Gauge }

func (g gauge) Set(value int64) { g.metric.Set(float64(value)) }

func (g gauge) SetFloat64(value float64) { g.metric.Set(value) }

type timer struct{ metric prometheus.Histogram }

func (t timer) Timing(nanoseconds int64) { t.metric.Observe(time.Duration(nanoseconds).Seconds()) }
