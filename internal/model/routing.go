package model

import (
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/route"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// A Route is a named queue and texts that belong in it.
type Route struct {
	Name     string
	Examples []Example
}

// An Example is a text of a route.
type Example struct {
	Title, Body []byte
}

// routing is a model's classifier and the names of its routes.
type routing struct {
	*route.Router
	names  []string
	digest xxh3.Uint128 // of the bytes that it was decoded from
}

func newRouting(r *route.Router) routing { return routing{Router: r, names: r.Routes()} }

func (s *state) isRoute(name string) bool {
	return len(s.routing.names) > 0 && (name == s.settings.FallbackRoute || slices.Contains(s.routing.names, name))
}

// allRoutes returns the names of the routes, the fallback included.
func (s *state) allRoutes() []string {
	names := append([]string{}, s.routing.names...)
	if len(names) > 0 && !slices.Contains(names, s.settings.FallbackRoute) {
		names = append(names, s.settings.FallbackRoute)
	}
	return names
}

func (s *state) checkRoute(name string) error {
	if s.isRoute(name) {
		return nil
	}
	if len(s.routing.names) == 0 {
		return fmt.Errorf("%.60q is not a route; the model has none", name)
	}
	return fmt.Errorf("%.60q is not a route; it must be one of %.300s", name, fmt.Sprintf("%q", s.allRoutes()))
}

func (in *input) routeMessage() route.Message {
	return route.Message{Tokens: in.doc.Tokens, Vector: in.message.Vector}
}

// classify sets a message's route by the classifier.
func (w *worker) classify(s *state, in *input) {
	if len(s.routing.names) == 0 {
		return
	}
	in.route = s.settings.FallbackRoute
	if len(in.message.Terms) == 0 {
		return
	}
	d := s.routing.Classify(&w.routeScratch, in.Partition, in.routeMessage())
	if in.confidence = d.Confidence; d.Route != "" && d.Confidence >= s.settings.MinRouteConfidence {
		in.route = d.Route
	}
}

// explainRoute returns the words that speak for the classifier's route, with their shares.
func (s *state) explainRoute(in *input) []graph.Reason {
	const words = 10
	_, evidence := s.routing.Explain(in.Partition, in.routeMessage(), words)
	total := 0.0
	for _, e := range evidence {
		total += e.Weight
	}
	var reasons []graph.Reason
	for _, e := range evidence {
		reasons = append(reasons, graph.Reason{Word: e.Word, Share: e.Weight / total})
	}
	return reasons
}

// setRoute gives tags the route that a person sent their topic to, or else the classifier's.
func (s *state) setRoute(tags *Tags, op *learnOp) {
	tags.Route, tags.Confidence = op.route, op.confidence
	if tags.Label == nil || op.route == "" {
		return
	}
	if t := s.partitions[op.partition].topics[tags.Label.ID]; t != nil && t.route != "" && s.isRoute(t.route) {
		tags.Route, tags.Confidence = t.route, 1
	}
}

// readRoutes analyses the examples of routes.
func (w *worker) readRoutes(routes []Route) ([]route.Route, error) {
	read, in := make([]route.Route, len(routes)), &input{}
	for i, r := range routes {
		if err := checkName(r.Name); err != nil || r.Name == "" {
			return nil, fmt.Errorf("routes: name is %.60q; it must be one line of 1 to %d bytes", r.Name, MaxNameBytes)
		}
		read[i].Name = r.Name
		// A name says much about a route that has few examples.
		for _, example := range append(slices.Clip(r.Examples), Example{Body: []byte(r.Name)}) {
			if err := w.read(in, &Message{Title: example.Title, Body: example.Body}, 0); err != nil {
				return nil, fmt.Errorf("routes: an example of %q: %w", r.Name, err)
			}
			read[i].Examples = append(read[i].Examples, route.Message{Tokens: slices.Clone(in.doc.Tokens), Vector: slices.Clone(in.message.Vector)})
		}
		if !slices.ContainsFunc(read[i].Examples[:len(r.Examples)], func(m route.Message) bool { return len(m.Tokens) > 0 }) {
			return nil, fmt.Errorf("routes: route %q needs an example with a word in it", r.Name)
		}
	}
	return read, nil
}

// configureRoutes trains the classifier if the routes have changed. Its outcome is what is recorded.
func (s *state) configureRoutes(j journal, routes []route.Route) error {
	for _, r := range routes {
		for i := range r.Examples {
			if example := &r.Examples[i]; slices.ContainsFunc(example.Tokens, s.erased.hasToken) {
				*example = route.Message{Tokens: slices.DeleteFunc(example.Tokens, s.erased.hasToken)}
			}
		}
	}
	changed, err := s.routing.Configure(routes)
	if err != nil {
		return fmt.Errorf("routes: %w", err)
	}
	if changed {
		j.run(s, &routesOp{s.routing.Router})
	}
	return nil
}

// A routesOp replaces the classifier.
type routesOp struct{ router *route.Router }

func (*routesOp) code() opCode             { return opRoutes }
func (op *routesOp) apply(s *state)        { s.routing = newRouting(op.router) }
func (op *routesOp) encode(w *wire.Writer) { w.Bytes(op.router.Snapshot().Encode()) }

func (op *routesOp) decode(_ *state, r *wire.Reader) {
	var err error
	if op.router, err = route.Decode(r.Bytes()); err != nil {
		r.Failf("%w", err)
	}
}

// correct teaches the routes a message's feedback. Its topic is learned too, unless the message
// has come before without the feedback.
func (w *worker) correct(s *state, j journal, in *input) Result {
	if err := s.checkRoute(in.Feedback); err != nil {
		return Result{Err: fmt.Errorf("feedback: %w", err)}
	}
	tags, known := s.deliveries.Find(in.key)
	if !known {
		in.route, in.confidence = in.Feedback, 1
		tags = j.learn(s, &in.learnOp)
	}
	op := &teachOp{partition: in.Partition, message: in.routeMessage(), route: in.Feedback, key: in.feedback, first: in.key}
	j.run(s, op)
	j.charge(teachCost)
	return Result{Tags: op.correct(tags)}
}

// teachCost is the length of journal that takes as long to replay as a correction.
const teachCost = 8 << 10

// A teachOp is a correction.
type teachOp struct {
	partition  string
	message    route.Message
	route      string
	key, first delivery.Key // of the correction, and of the message itself
}

func (op *teachOp) correct(tags Tags) Tags {
	tags.Route, tags.Confidence = op.route, 1
	return tags
}

func (op *teachOp) apply(s *state) {
	name := ""
	if slices.Contains(s.routing.names, op.route) {
		name = op.route
	}
	_ = s.routing.Teach(op.partition, op.message, name) // the route and the vector have been checked
	if tags, known := s.deliveries.Find(op.first); known {
		s.deliveries.Add(op.key, op.correct(tags))
	}
}

func (*teachOp) code() opCode { return opTeach }

func (op *teachOp) encode(w *wire.Writer) {
	w.Text(op.partition)
	w.Text(op.route)
	delivery.EncodeKey(w, op.key)
	delivery.EncodeKey(w, op.first)
	w.Count(len(op.message.Tokens))
	for _, token := range op.message.Tokens {
		encodeWord(w, token.Word)
		w.Bool(token.Stop)
	}
	w.Floats(op.message.Vector)
}

func (op *teachOp) decode(_ *state, r *wire.Reader) {
	*op = teachOp{partition: r.Text(), route: r.Text(), key: delivery.DecodeKey(r), first: delivery.DecodeKey(r)}
	op.message.Tokens = wire.List(r, func(r *wire.Reader) text.Token {
		word := decodeWord(r)
		word.Stop = r.Bool()
		return text.Token{Word: word}
	})
	op.message.Vector = r.Floats()
}
