package plugin

import (
	"net/http"
	"strings"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"

	"github.com/benthos-topics/benthos-topics/internal/admin"
)

// adminURL returns where the server of a processor's model listens, or "" if it has none.
func adminURL(p *topicGraph) string {
	s := p.model.lease.slot
	s.mu.Lock()
	defer s.mu.Unlock()
	if server, serving := s.services[fieldAdmin].(*admin.Server); serving {
		return server.URL()
	}
	return ""
}

func wantServed(t *testing.T, url, token, fragment string) {
	t.Helper()
	client, err := admin.Remote(url, token)
	if err != nil {
		t.Fatal(err)
	}
	answer, err := client.Call(t.Context(), http.MethodGet, "topics", nil)
	if err != nil {
		answer = []byte(err.Error())
	}
	if !strings.Contains(string(answer), fragment) {
		t.Errorf("got %.200s, want %q", answer, fragment)
	}
}

func TestAdminIsOffUnlessAskedFor(t *testing.T) {
	for _, yaml := range []string{"", "admin: {}", "admin: {address: '', token: unused}"} {
		if url := adminURL(startTopicGraph(t, service.MockResources(), yaml)); url != "" {
			t.Errorf("%q listens at %s", yaml, url)
		}
	}
	Isolate()
	defer isolated.Store(false)
	if url := adminURL(startTopicGraph(t, service.MockResources(), "admin: {address: '127.0.0.1:0'}")); url != "" {
		t.Errorf("a config test listens at %s", url)
	}
}

func TestAdminLastsWhileAnyProcessorAsksForIt(t *testing.T) {
	res := service.MockResources()
	first := startTopicGraph(t, res, "name: desk\nadmin: {address: '127.0.0.1:0'}")
	url := adminURL(first)
	tagBody(t, first, "kettle leaks")
	without := startTopicGraph(t, res, "name: desk")
	wantServed(t, url, "", "kettle")

	// As in a reload that overlaps, on the same port.
	second := startTopicGraph(t, res, "name: desk\nadmin: {token: new, address: '"+strings.TrimPrefix(url, "http://")+"'}")
	for range 3 { // once for each thread
		_ = first.Close(t.Context())
	}
	wantServed(t, url, "new", "kettle")
	wantServed(t, url, "", admin.ErrToken.Error())

	if _ = second.Close(t.Context()); adminURL(without) != "" {
		t.Error("the server outlived the last processor that asked for it")
	}
}

func TestATakenAdminPortStopsStartUp(t *testing.T) {
	address := strings.TrimPrefix(adminURL(startTopicGraph(t, service.MockResources(), "admin: {address: '127.0.0.1:0'}")), "http://")
	if _, err := buildTopicGraph(service.MockResources(), "admin: {address: '"+address+"'}"); err == nil || !strings.Contains(err.Error(), "admin.address") {
		t.Errorf("got %v", err)
	}
}

func TestBadAdminSettingsFailLintAndStartUp(t *testing.T) {
	Isolate() // so that no case can open a port
	defer isolated.Store(false)
	for yaml, want := range map[string]string{
		`{address: "localhost:4197"}`:                "",
		`{address: "[::1]:4197"}`:                    "",
		`{address: ":4197", token: s3cret}`:          "",
		`{address: ":4197"}`:                         admin.LoopbackRule,
		`{address: "0.0.0.0:4197", token: ""}`:       admin.LoopbackRule,
		`{address: "127.0.0.1.example.com:4197"}`:    admin.LoopbackRule,
		`{address: 4197}`:                            admin.AddressRule,
		`{address: "localhost:65536"}`:               admin.AddressRule,
		`{address: "http://localhost:4197"}`:         admin.AddressRule,
		`{address: "localhost:4197", token: "a b "}`: admin.TokenRule,
	} {
		_, startErr := buildTopicGraph(service.MockResources(), "admin: "+yaml)
		lintErr := service.NewStreamBuilder().AddProcessorYAML("topic_graph: {admin: " + yaml + "}")
		for stage, err := range map[string]error{"start-up": startErr, "lint": lintErr} {
			if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("%s, at %s: got %v, want %q", yaml, stage, err, want)
			}
		}
	}
}
