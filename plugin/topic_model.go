package plugin

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

// A topicModel is a processor's hold on its model, and on the services that run beside it.
type topicModel struct {
	lease   *lease[*model.Model]
	publish *link // or nil
	log     *service.Logger

	// The defaults of a processor that states no setting wait here for its first batch; see configure.
	settling  sync.Mutex
	unsettled atomic.Pointer[model.Settings]
}

func newTopicModel(conf *service.ParsedConfig, res *service.Resources, reader *topicReader) (*topicModel, error) {
	settings, err := parseSettings(conf)
	if err != nil {
		return nil, err
	}
	if settings.Routes, err = parseRoutes(conf, reader.text, res.Logger()); err != nil {
		return nil, err
	}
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
		if statesSettings(conf, settings) {
			return nil, errors.New("follow takes the model's settings from the learner; remove them here")
		}
		h.name, h.dir = fieldFollow+" "+h.name, ""
		open = func(string) (*model.Model, error) { return model.NewFollower(settings), nil }
	}
	t := &topicModel{publish: publish, log: res.Logger()}
	if t.lease, err = leaseAt(h, res, open); err != nil {
		return nil, err
	}
	if err = t.lease.stopAbandoned(); err == nil && follow == nil {
		err = t.configure(conf, settings, reader.learn || reader.learnCheck != nil)
	}
	if err == nil {
		err = t.serve(res, follow)
	}
	if err == nil {
		err = serveAdmin(conf, t.lease)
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
// If it never learns, it takes the model as it is.
func (t *topicModel) configure(conf *service.ParsedConfig, settings model.Settings, learns bool) error {
	m, stated := t.lease.value, statesSettings(conf, settings)
	if resumes.Load() && !m.Created() {
		return resume(m, settings)
	}
	if keepLimits(conf, &settings, m.Settings()); stated {
		t.lease.claim(roleSettings)
		return t.apply(m, settings)
	}
	if learns {
		t.unsettled.Store(&settings)
	}
	return m.Admit(settings)
}

var resumes atomic.Bool

// KeepStoredSettings makes every later processor of this process take a stored model with its
// settings, and change only the routes if it has any. It is for a command that borrows a pipeline's state.
func KeepStoredSettings() { resumes.Store(true) }

func resume(m *model.Model, given model.Settings) error {
	if err := m.Admit(given); err != nil || len(given.Routes) == 0 {
		return err
	}
	stored := m.Settings()
	stored.Routes = given.Routes
	return m.Configure(stored)
}

func (t *topicModel) apply(m *model.Model, settings model.Settings) error {
	before := m.Stats().Topics
	err := m.Configure(settings)
	if retired := before - m.Stats().Topics; retired > 0 {
		t.log.Warnf("max_nodes is now %d, which has retired %d topics", settings.Tuning.MaxNodes, retired)
	}
	return err
}

func (t *topicModel) settle(m *model.Model) error {
	if t.unsettled.Load() == nil {
		return nil
	}
	t.settling.Lock()
	defer t.settling.Unlock()
	if settings := t.unsettled.Load(); settings != nil && !t.lease.taken(roleSettings) {
		if err := t.apply(m, *settings); err != nil {
			return err
		}
	}
	t.unsettled.Store(nil)
	return nil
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
	var settleErr error
	err := t.lease.use(func(m *model.Model) {
		if settleErr = t.settle(m); settleErr == nil {
			m.Tag(messages, results)
		}
	})
	if err = errors.Join(err, settleErr); err != nil {
		for i := range results {
			results[i] = model.Result{Err: err}
		}
	}
}
