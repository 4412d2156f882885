// Package admin is the HTTP API of one model, for reading, edits, erasing and explanations, and
// the server of its dashboard.
//
// A [Server] guarantees that no data leaves and no edit enters except for a client on this machine
// that no foreign web page is steering, or one that has the token; that bodies and waits are
// bounded; and that once it is closed the model is left alone. An edit is durable before it is
// confirmed. A [Client] speaks the API to a server, or to a model in this process.
package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const maxBodyBytes = 1 << 20

// A Summary lists a model's partitions.
type Summary struct {
	Partitions []string `json:"partitions"`
}

// An Outcome confirms an edit, with the topic that it was made to: after a merge, the survivor.
type Outcome struct {
	Topic graph.ID `json:"topic,omitzero"`
}

// The bodies of requests. A field is a pointer where "" undoes something, so that it must be asked for.
type (
	// A NameRequest names a topic.
	NameRequest struct {
		Name *string `json:"name"`
	}
	// A RouteRequest sends a topic to a route.
	RouteRequest struct {
		Route *string `json:"route"`
	}
	// A MergeRequest merges a topic with another.
	MergeRequest struct {
		With graph.ID `json:"with"`
	}
	// A TextRequest holds the text to explain, or the words to erase.
	TextRequest struct {
		Text string `json:"text"`
	}
)

type failure struct {
	Error string `json:"error"`
}

type api struct {
	model *model.Model
}

func newAPI(m *model.Model) http.Handler {
	a, mux := api{m}, http.NewServeMux()
	for pattern, e := range map[string]endpoint{
		"GET /api/partitions":         a.partitions,
		"GET /api/topics":             a.overview,
		"GET /api/topics/{id}":        a.detail,
		"GET /api/graph":              a.graph,
		"GET /api/graph.graphml":      a.graphML,
		"GET /api/report":             a.report,
		"POST /api/explain":           a.explain,
		"POST /api/topics/{id}/name":  a.name,
		"POST /api/topics/{id}/route": a.route,
		"POST /api/topics/{id}/merge": a.merge,
		"POST /api/topics/{id}/pin":   a.plainEdit(model.Pin),
		"POST /api/topics/{id}/unpin": a.plainEdit(model.Unpin),
		"DELETE /api/topics/{id}":     a.plainEdit(model.Delete),
		"POST /api/erase":             a.erase,
	} {
		mux.Handle(pattern, e)
	}
	return mux
}

func (a api) partitions(*http.Request) (any, error) {
	return Summary{append([]string{}, a.model.Partitions()...)}, nil
}

func (a api) overview(r *http.Request) (any, error) { return a.model.Overview(partition(r)) }

func (a api) graph(r *http.Request) (any, error) { return a.model.Graph(partition(r)) }

func (a api) graphML(r *http.Request) (any, error) {
	g, err := a.model.Graph(partition(r))
	if err != nil {
		return nil, err
	}
	content, err := marshalGraphML(g)
	return document{"application/graphml+xml", content}, err
}

func (a api) report(r *http.Request) (any, error) {
	return page(dashboard.Report(a.model, partition(r)))
}

func livePage(*http.Request) (any, error) { return page(dashboard.Live()) }

func page(content []byte, err error) (any, error) {
	return document{"text/html; charset=utf-8", content}, err
}

func (a api) detail(r *http.Request) (any, error) {
	id, err := ParseID(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return a.model.Detail(partition(r), id)
}

func (a api) explain(r *http.Request) (any, error) {
	body, err := decode(r, "text", func(b TextRequest) bool { return b.Text != "" })
	if err != nil {
		return nil, err
	}
	return a.model.Explain(partition(r), body.Text)
}

func (a api) erase(r *http.Request) (any, error) {
	body, err := decode(r, "text", func(b TextRequest) bool { return b.Text != "" })
	if err != nil {
		return nil, err
	}
	return Outcome{}, a.model.Erase(body.Text)
}

func (a api) name(r *http.Request) (any, error) {
	body, err := decode(r, "name", func(b NameRequest) bool { return b.Name != nil })
	if err != nil {
		return nil, err
	}
	return a.edit(r, model.Edit{Action: model.Rename, Text: *body.Name})
}

func (a api) route(r *http.Request) (any, error) {
	body, err := decode(r, "route", func(b RouteRequest) bool { return b.Route != nil })
	if err != nil {
		return nil, err
	}
	return a.edit(r, model.Edit{Action: model.Send, Text: *body.Route})
}

func (a api) merge(r *http.Request) (any, error) {
	body, err := decode(r, "with", func(b MergeRequest) bool { return b.With != 0 })
	if err != nil {
		return nil, err
	}
	return a.edit(r, model.Edit{Action: model.Merge, Other: body.With})
}

func (a api) plainEdit(action model.Action) endpoint {
	return func(r *http.Request) (any, error) { return a.edit(r, model.Edit{Action: action}) }
}

func (a api) edit(r *http.Request, e model.Edit) (_ any, err error) {
	if e.Topic, err = ParseID(r.PathValue("id")); err != nil {
		return nil, err
	}
	e.Partition = partition(r)
	topic, err := a.model.Edit(e)
	return Outcome{topic}, err
}

func partition(r *http.Request) string { return r.URL.Query().Get("partition") }

// ParseID reads the id of a topic.
func ParseID(text string) (id graph.ID, err error) {
	if id.UnmarshalText([]byte(text)) != nil || id == 0 {
		return 0, fmt.Errorf("%w: %.40q is not a topic's id, which is 16 hexadecimal digits", model.ErrRefused, text)
	}
	return id, nil
}

// decode reads a body of JSON that has one field, which given must find in it.
func decode[Body any](r *http.Request, field string, given func(Body) bool) (body Body, err error) {
	data, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(data, &body)
	}
	if err == nil && !given(body) {
		err = errors.New("that is missing or empty")
	}
	if err != nil {
		err = fmt.Errorf("%w: the body must be a JSON object with the string %q: %w", model.ErrRefused, field, err)
	}
	return body, err
}

// An endpoint answers with a document, or else with a value to send as JSON.
type endpoint func(*http.Request) (any, error)

type document struct {
	mediaType string
	content   []byte
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
	answer, err := e(r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		fail(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the body is over the limit of %d bytes", maxBodyBytes))
		return
	}
	switch {
	case err == nil:
		send(w, http.StatusOK, answer)
	case errors.Is(err, model.ErrNotFound):
		fail(w, http.StatusNotFound, err.Error())
	case errors.Is(err, model.ErrRefused):
		fail(w, http.StatusBadRequest, err.Error())
	default:
		fail(w, http.StatusInternalServerError, err.Error())
	}
}

func fail(w http.ResponseWriter, status int, reason string) { send(w, status, failure{reason}) }

func send(w http.ResponseWriter, status int, answer any) {
	d, ready := answer.(document)
	if !ready {
		content, err := json.Marshal(answer)
		if err != nil {
			fail(w, http.StatusInternalServerError, err.Error())
			return
		}
		d = document{"application/json", append(content, '\n')}
	}
	w.Header().Set("Content-Type", d.mediaType)
	w.WriteHeader(status)
	_, _ = w.Write(d.content) // it fails only if the client has left
}
