package plugin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/replica"
	"github.com/benthos-topics/benthos-topics/internal/store"
)

const (
	fieldPublish  = "publish"
	fieldFollow   = "follow"
	fieldCache    = "cache"
	fieldKey      = "key"
	fieldInterval = "interval"

	// A pattern, because Bloblang's parse_duration is in a package that a distribution may leave out.
	intervalPattern = `^[1-9]\d{0,5}(\dms|s|m)$`
	intervalRule    = "it must be a whole number of ms, s or m, and at least 10ms"

	// cacheTimeout keeps a dead cache from holding up a shutdown, which Benthos cuts off at 20 s.
	cacheTimeout = 8 * time.Second
	// startPatience outlasts a cluster's election, and a learner's repair of a damaged snapshot.
	startPatience = 30 * time.Second
)

var errPublishAndFollow = errors.New("publish and follow are both set; set only one")

var replicaLint = `this.exists("publish") && this.exists("follow") => ["` + errPublishAndFollow.Error() + `"],`

func replicaFields() []*service.ConfigField {
	link := func(name, description string) *service.ConfigField {
		return service.NewObjectField(name,
			service.NewStringField(fieldCache).Description("The label of a cache resource."),
			service.NewStringField(fieldKey).Description("The key of the snapshot; another, ending in `.head`, goes with it. The default is the model's name.").Optional(),
			service.NewDurationField(fieldInterval).Description("How often to look for a change. A whole number of ms, s or m, and at least 10ms.").Default("1s").
				LintRule(fmt.Sprintf(`root = if !this.string().re_match(%q) { ["interval is %%v; %s".format(this)] }`, intervalPattern, intervalRule)),
		).Description(description).Optional()
	}
	return []*service.ConfigField{
		link(fieldPublish, "Makes this the learner of a model that other machines follow. With no state of its own it starts from the published snapshot. "+
			"If it finds another learner's newer one it stops publishing, and sets `topic_superseded` on its messages."),
		link(fieldFollow, "Tags with the model that a learner publishes, with that model's settings and routes. It learns nothing and stores nothing. "+
			"While the cache is down or damaged it keeps its last model."),
	}
}

// A link is a model's place in a cache resource.
type link struct {
	setting  string
	channel  replica.Channel
	interval time.Duration
	log      *service.Logger

	superseded atomic.Bool
}

// parseLinks returns nil for a field that is not set.
func parseLinks(conf *service.ParsedConfig, res *service.Resources, name string) (publish, follow *link, err error) {
	switch publishes, follows := conf.Contains(fieldPublish), conf.Contains(fieldFollow); {
	case publishes && follows:
		err = errPublishAndFollow
	case publishes:
		publish, err = parseLink(conf, res, fieldPublish, name)
	case follows:
		follow, err = parseLink(conf, res, fieldFollow, name)
	}
	return publish, follow, err
}

func parseLink(conf *service.ParsedConfig, res *service.Resources, setting, name string) (*link, error) {
	cache := resourceCache{res: res}
	l := &link{setting: setting, channel: replica.Channel{Cache: &cache, Key: name}, log: res.Logger()}
	var interval string
	err := errors.Join(
		optional(conf.FieldString, conf, &interval, setting, fieldInterval),
		optional(conf.FieldString, conf, &cache.label, setting, fieldCache),
		optional(conf.FieldString, conf, &l.channel.Key, setting, fieldKey),
		optional(conf.FieldDuration, conf, &l.interval, setting, fieldInterval),
	)
	switch {
	case !regexp.MustCompile(intervalPattern).MatchString(interval):
		return nil, fmt.Errorf("%s.interval is %s; %s", setting, interval, intervalRule)
	case err != nil:
		return nil, err
	case !res.HasCache(cache.label):
		return nil, fmt.Errorf("%s.cache is %q; it must be the label of a cache resource", setting, cache.label)
	}
	return l, nil
}

// seed returns the published model if dir holds no state, and otherwise nil. The link may be nil.
func (l *link) seed(dir string) (published []byte, err error) {
	if l == nil || isolated.Load() || dir != "" && store.Exists(dir) {
		return nil, nil
	}
	err = l.insist(func(ctx context.Context) (err error) {
		published, err = l.channel.Fetch(ctx)
		return err
	})
	if err != nil && !errors.Is(err, replica.ErrNone) {
		return nil, fmt.Errorf("%s: there is no stored state, and the published snapshot cannot be read: %w", l.setting, err)
	}
	return published, nil
}

func (l *link) publish(m *model.Model) io.Closer {
	publisher := replica.NewPublisher(l.channel, m)
	return l.repeat(func(ctx context.Context) error {
		err := publisher.Publish(ctx)
		l.superseded.Store(errors.Is(err, replica.ErrSuperseded))
		return err
	})
}

// isSuperseded reports whether another learner has taken over. The link may be nil.
func (l *link) isSuperseded() bool { return l != nil && l.superseded.Load() }

func (l *link) follow(m *model.Model) (io.Closer, error) {
	follower := &replica.Follower{Channel: l.channel, Model: m}
	// With no model to fall back on, every message would look like a new subject.
	if m.Stats().SavedAt.IsZero() {
		if err := l.insist(follower.Follow); errors.Is(err, replica.ErrNone) {
			m.Confirm(time.Now()) // so that the age shows how long it has waited for a learner
		} else if err != nil {
			return nil, fmt.Errorf("%s: the published snapshot cannot be read: %w", l.setting, err)
		}
	}
	return l.repeat(follower.Follow), nil
}

// insist runs a step that start-up needs until it works, finds nothing published, or has had its time.
func (l *link) insist(step func(context.Context) error) error {
	for deadline := time.Now().Add(startPatience); ; time.Sleep(time.Second) {
		err := l.attempt(step)
		if err == nil || errors.Is(err, replica.ErrNone) || time.Now().After(deadline) {
			return err
		}
		l.log.Warnf("%s: waiting for the published snapshot: %v", l.setting, err)
	}
}

func (l *link) attempt(step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), cacheTimeout)
	defer cancel()
	return step(ctx)
}

// repeat runs step at every interval. It logs when the outcome changes.
func (l *link) repeat(step func(context.Context) error) io.Closer {
	last := ""
	return every(l.interval, func() {
		outcome, err := "", l.attempt(step)
		if err != nil {
			outcome = err.Error()
		}
		switch {
		case outcome == last:
		case err == nil:
			l.log.Infof("%s: working", l.setting)
		case errors.Is(err, replica.ErrNone):
			l.log.Warnf("%s: %v", l.setting, err)
		default:
			l.log.Errorf("%s: %v", l.setting, err)
		}
		last = outcome
	})
}

// A resourceCache is a Benthos cache resource as a replica.Cache.
type resourceCache struct {
	res   *service.Resources
	label string
}

func (c *resourceCache) Get(ctx context.Context, key string) (value []byte, err error) {
	accessErr := c.res.AccessCache(ctx, c.label, func(cache service.Cache) { value, err = cache.Get(ctx, key) })
	if errors.Is(err, service.ErrKeyNotFound) {
		return nil, replica.ErrNone
	}
	return value, errors.Join(accessErr, err)
}

func (c *resourceCache) Set(ctx context.Context, key string, value []byte) (err error) {
	accessErr := c.res.AccessCache(ctx, c.label, func(cache service.Cache) { err = cache.Set(ctx, key, value, nil) })
	return errors.Join(accessErr, err)
}
