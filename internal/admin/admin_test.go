package admin

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type testLog struct{ testing.TB }

func (l testLog) Warnf(format string, args ...any) { l.Errorf(format, args...) }

// A desk is a stored model with two routes, and its server.
type desk struct {
	testing.TB
	model  *model.Model
	server *Server
}

func newDesk(t testing.TB, token string) *desk {
	settings, err := model.Defaults("default")
	must(t, err)
	settings.Routes = []model.Route{
		{Name: "billing", Examples: []model.Example{{Body: []byte("charged twice")}, {Body: []byte("refund the invoice")}}},
		{Name: "shipping", Examples: []model.Example{{Body: []byte("parcel lost")}, {Body: []byte("late delivery")}}},
	}
	d := &desk{TB: t}
	d.model, err = model.Open(t.TempDir(), settings, testLog{t})
	must(t, err)
	must(t, d.model.Configure(settings))
	d.server, err = Listen(Config{Address: "127.0.0.1:0", Token: token}, d.model)
	must(t, err)
	t.Cleanup(func() {
		must(t, d.server.Close())
		must(t, d.model.Check())
		must(t, d.model.Close())
	})
	return d
}

func (d *desk) learn(partition, body string) model.Tags {
	results := make([]model.Result, 1)
	d.model.Tag([]model.Message{{Body: []byte(body), Partition: partition, Learn: true}}, results)
	must(d, results[0].Err)
	return results[0].Tags
}

// request takes a line such as "GET /api/topics", and headers as "Name: value".
func (d *desk) request(line, body string, headers ...string) (status int, answer string) {
	method, path, _ := strings.Cut(line, " ")
	r, err := http.NewRequest(method, d.server.URL()+path, strings.NewReader(body))
	must(d, err)
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			r.Host = value
		} else {
			r.Header.Set(name, value)
		}
	}
	response, err := http.DefaultClient.Do(r)
	must(d, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(d, err)
	return response.StatusCode, string(data)
}

func (d *desk) want(status int, fragment, line, body string, headers ...string) string {
	d.Helper()
	got, answer := d.request(line, body, headers...)
	if got != status || !strings.Contains(answer, fragment) {
		d.Errorf("%s %.40s %q: got %d %.300s, want %d with %q", line, body, headers, got, answer, status, fragment)
	}
	return answer
}

func TestEachEditChangesTheNextMessagesTags(t *testing.T) {
	const charged, parcel = "charged twice", "parcel lost"
	d := newDesk(t, "")
	first, second := d.learn("", charged).Label.ID, d.learn("", parcel).Label.ID
	topic := "/api/topics/" + first.String()

	d.want(200, first.String(), "POST "+topic+"/name", `{"name":"Double charges"}`)
	d.want(200, "", "POST "+topic+"/route", `{"route":"shipping"}`)
	if tags := d.learn("", charged); tags.Label.Name() != "Double charges" || tags.Route != "shipping" {
		t.Errorf("after naming and routing: %+v, %+v", tags, tags.Label)
	}
	d.want(200, "", "POST "+topic+"/unpin", "")
	if tags := d.learn("", charged); tags.Label.Given != "" || tags.Route != "billing" {
		t.Errorf("after unpinning: %+v, %+v", tags, tags.Label)
	}
	d.want(200, "", "POST /api/topics/"+second.String()+"/pin", "")
	d.want(200, second.String(), "POST "+topic+"/merge", fmt.Sprintf(`{"with":"%v"}`, second))
	d.want(200, fmt.Sprintf(`"aliases":["%v"]`, first), "GET "+topic, "")
	if id := d.learn("", charged).Label.ID; id != second {
		t.Errorf("after merging, the topic is %v and not the pinned %v", id, second)
	}
	d.want(200, "", "DELETE "+topic, "")
	if tags := d.learn("", charged); tags.Status != model.Started {
		t.Errorf("after deleting, the status is %v", tags.Status)
	}
	d.want(200, "{}", "POST /api/erase", `{"text":"charging twice"}`)
	if tags := d.learn("", charged); tags.Status != model.Empty {
		t.Errorf("after erasing, the status is %v", tags.Status)
	}
}

func TestReadsKeepPartitionsApartAndLearnNothing(t *testing.T) {
	d := newDesk(t, "")
	d.want(200, `{"partitions":[]}`, "GET /api/partitions", "")
	d.want(200, `"topics":[]`, "GET /api/topics", "")
	id := d.learn("a&b", "charged twice").Label.ID
	d.learn("c", "parcel lost")
	before := d.model.Stats().Revision

	d.want(200, id.String(), "GET /api/graph?partition=a%26b", "")
	d.want(404, "not found", "GET /api/topics/"+id.String()+"?partition=c", "")
	d.want(404, "partition", "GET /api/topics?partition=d", "")
	d.want(200, `"topic_words":[{"word":"charged"`, "POST /api/explain?partition=a%26b", `{"text":"charged"}`)
	d.want(200, `"status":"unmatched"`, "POST /api/explain?partition=c", `{"text":"charged"}`)
	if after := d.model.Stats().Revision; after != before {
		t.Errorf("reading moved the revision from %d to %d", before, after)
	}
}

func TestATopicShowsWhereItsLastMessagesWent(t *testing.T) {
	d := newDesk(t, "")
	results := make([]model.Result, 1)
	for i := range 40 {
		if i == 34 {
			d.want(200, "", "POST /api/topics/"+results[0].Label.ID.String()+"/route", `{"route":"shipping"}`)
		}
		d.model.Tag([]model.Message{{ID: fmt.Append(nil, i), Body: []byte("charged twice"), Learn: true}}, results)
		must(t, results[0].Err)
	}
	for _, line := range []string{"GET /api/topics", "GET /api/topics/" + results[0].Label.ID.String()} {
		d.want(200, `"recent_routes":[{"route":"billing","share":0.75},{"route":"shipping","share":0.25}]`, line, "")
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	d := newDesk(t, "")
	id := d.learn("", "charged twice").Label.ID.String()
	topic := "POST /api/topics/" + id
	d.want(400, "hexadecimal", "GET /api/topics/billing", "")
	d.want(404, "not found", "DELETE /api/topics/00000000000000ff", "")
	d.want(400, `\"name\"`, topic+"/name", `{"title":"a mistyped key must not clear the name"}`)
	d.want(400, `\"name\"`, topic+"/name", `name=x`)
	d.want(400, "one line", topic+"/name", `{"name":"a\nb"}`)
	d.want(400, "shipping", topic+"/route", `{"route":"sales"}`)
	d.want(400, "both ids", topic+"/merge", `{"with":"`+id+`"}`)
	d.want(400, "no word", "POST /api/erase", `{"text":"!"}`)
	d.want(413, "limit", "POST /api/explain", `{"text":"`+strings.Repeat("a", maxBodyBytes)+`"}`)
	d.want(405, "", "GET /api/topics/"+id+"/pin", "")
}

func TestLoopbackRefusesForeignHostsAndOrigins(t *testing.T) {
	d := newDesk(t, "")
	pin := "POST /api/topics/" + d.learn("", "charged twice").Label.ID.String() + "/pin"
	for _, header := range []string{
		"Host: example.com", "Host: localhost.example.com:80", "Host: 127.0.0.1.example.com",
		"Origin: https://example.com", "Origin: null", "Origin: http://127.0.0.1:1",
	} {
		for _, line := range []string{pin, "GET /api/topics", "GET /"} {
			d.want(403, "loopback", line, "", header)
		}
	}
	d.want(200, `"pinned":false`, "GET /api/topics", "")
	d.want(200, "", pin, "", "Origin: "+d.server.URL())
	d.want(200, "", pin, "", "Host: localhost:9000", "Origin: http://localhost:9000") // through a tunnel
}

func TestTheTokenGuardsEveryCall(t *testing.T) {
	d := newDesk(t, "s3cret")
	for _, line := range []string{"GET /api/topics", "GET /api/report", "POST /api/erase", "GET /api/none"} {
		d.want(401, "token", line, "")
		d.want(401, "token", line, "", "Authorization: Bearer s3cre")
		d.want(401, "token", line, "", "Authorization: Basic s3cret")
	}
	d.want(200, "", "GET /api/topics", "", "Authorization: Bearer s3cret")
}

func TestGraphMLKeepsNamesAsText(t *testing.T) {
	const name = `</data><x a="&">`
	d := newDesk(t, "")
	id := d.learn("", "charged twice").Label.ID
	d.learn("", "parcel lost")
	_, err := d.model.Edit(model.Edit{Action: model.Rename, Topic: id, Text: name})
	must(t, err)
	var doc graphML
	must(t, xml.Unmarshal([]byte(d.want(200, "<?xml", "GET /api/graph.graphml", "")), &doc))
	if nodes := doc.Graph.Nodes; len(nodes) != 2 || nodes[0].ID != id || nodes[0].Data[0] != (graphMLData{"label", name}) {
		t.Errorf("got %+v", nodes)
	}
}

func TestEditsDuringFullSpeedTraffic(t *testing.T) {
	d := newDesk(t, "")
	var stop atomic.Bool
	var traffic sync.WaitGroup
	defer traffic.Wait()
	defer stop.Store(true)
	for thread := range 2 {
		traffic.Go(func() {
			messages, results := make([]model.Message, 8), make([]model.Result, 8)
			for n := thread; !stop.Load(); {
				for i := range messages {
					n++
					messages[i] = model.Message{Body: fmt.Appendf(nil, "kind%d sort%d word%d", n%40, n%40, n%97), Learn: true}
				}
				if d.model.Tag(messages, results); results[0].Err != nil {
					t.Error(results[0].Err)
					return
				}
			}
		})
	}

	named := map[graph.ID]string{}
	for round := range 5 {
		ids := make([]graph.ID, 3)
		for i := range ids {
			ids[i] = d.learn("", fmt.Sprintf("fresh%dx%d", round, i)).Label.ID
		}
		named[ids[0]] = fmt.Sprint("name ", round)
		topic := "/api/topics/" + ids[0].String()
		d.want(200, "", "POST "+topic+"/name", fmt.Sprintf(`{"name":%q}`, named[ids[0]]))
		d.want(200, "", "POST "+topic+"/route", `{"route":"billing"}`)
		d.want(200, ids[0].String(), "POST "+topic+"/merge", fmt.Sprintf(`{"with":"%v"}`, ids[1]))
		d.want(200, "", "DELETE /api/topics/"+ids[2].String(), "")
		d.want(200, "", "POST /api/erase", fmt.Sprintf(`{"text":"word%d"}`, round))
		d.want(200, "", "POST /api/explain", `{"text":"kind1 sort1"}`)
		d.want(200, "", "GET /api/graph", "")
	}
	for id, name := range named {
		var detail model.Detail
		must(t, json.Unmarshal([]byte(d.want(200, "", "GET /api/topics/"+id.String(), "")), &detail))
		if detail.Name != name || detail.Route != "billing" {
			t.Errorf("topic %v is %q on route %q", id, detail.Name, detail.Route)
		}
	}
}
