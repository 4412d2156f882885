package plugin

import (
	"errors"
	"io"
	"sync"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// A topicModel is a processor's hold on its model, and on the services that run beside it.
type topicModel struct {
	lease   *lease[*model.Model]
	publish *link // or nil
	// settle runs before the first batch; see configure.
	settle func() error
	// releaseAdmin runs before the lease is closed.
	releaseAdmin func()
}

func newTopicModel(conf *service.ParsedConfig, res *service.Resources, text *textSource) (*topicModel, error) {
	settings, defaults, err := parseSettings(conf)
	if err != nil {
		return nil, err
	}
	if settings.Routes, err = parseRoutes(conf, text, res.Logger()); err != nil {
		return nil, err
	}
	stated := len(settings.Routes) > 0 || !settings.Equal(defaults)
	h, err := parseHome(conf, res, defaultModelName)
	if err != nil {
		return nil, err
	}
	publish, follow, err := parseLinks(conf, res, h.name)
	if err != nil {
		return nil, err
	}

	open := func(dir string) (*model.Model, error) { return openModel(dir, settings, publish, res.Logger()) }
	if follow != nil {
		if stated {
			return nil, errors.New("follow takes the model's settings from the learner; remove them here")
		}
		h.name, h.dir = fieldFollow+" "+h.name, ""
		open = func(string) (*model.Model, error) { return model.NewFollower(settings), nil }
	}
	t := &topicModel{publish: publish, settle: func() error { return nil }}
	if t.lease, err = leaseAt(h, res, open); err != nil {
		return nil, err
	}
	if follow == nil {
		err = t.configure(settings, stated)
	}
	if err == nil {
		err = t.serve(res, follow)
	}
	if err == nil {
		t.releaseAdmin, err = serveAdmin(conf, t.lease)
	}
	if err != nil {
		t.lease.Close()
		return nil, err
	}
	return t, nil
}

func openModel(dir string, settings model.Settings, publish *link, log *service.Logger) (m *model.Model, err error) {
	published, err := publish.seed(dir)
	switch {
	case err != nil:
	case published != nil:
		if m, err = model.OpenFrom(dir, published, log); err == nil {
			log.Infof("Topic state in %s: loaded %d topics from the published snapshot", dir, m.Stats().Topics)
		}
	case dir == "":
		m, err = model.New(settings)
	default:
		if m, err = model.Open(dir, settings, log); err == nil && m.Created() {
			log.Infof("Topic state in %s: created", dir)
		} else if err == nil {
			log.Infof("Topic state in %s: loaded %d topics", dir, m.Stats().Topics)
		}
	}
	return m, err
}

// configure puts stated settings in force at once. A processor that states none may share the
// model with one that does and is yet to be built, so its defaults wait for its first batch.
func (t *topicModel) configure(settings model.Settings, stated bool) error {
	if stated {
		t.lease.state()
		return t.lease.value.Configure(settings)
	}
	t.settle = sync.OnceValue(func() (err error) {
		if t.lease.stated() {
			return nil
		}
		useErr := t.lease.use(func(m *model.Model) { err = m.Configure(settings) })
		return errors.Join(useErr, err)
	})
	return t.lease.value.Admit(settings)
}

func (t *topicModel) serve(res *service.Resources, follow *link) error {
	m := t.lease.value
	err := t.lease.serve("gauges", func() (io.Closer, error) { return reportGauges(m, res.Metrics()), nil })
	if err != nil || isolated.Load() {
		return err
	}
	if t.publish != nil {
		return t.lease.serve(fieldPublish, func() (io.Closer, error) { return t.publish.publish(m), nil })
	}
	if follow != nil {
		return t.lease.serve(fieldFollow, func() (io.Closer, error) { return follow.follow(m) })
	}
	return nil
}

func (t *topicModel) tag(messages []model.Message, results []model.Result) {
	err := t.settle()
	if err == nil {
		err = t.lease.use(func(m *model.Model) { m.Tag(messages, results) })
	}
	if err != nil {
		for i := range results {
			results[i] = model.Result{Err: err}
		}
	}
}
