package model

import (
	"fmt"
	"testing"
)

func helpDesk(s *Settings) {
	for _, r := range [][]string{
		{"billing", "I was charged twice", "please refund my order", "the invoice is wrong"},
		{"shipping", "my parcel has not arrived", "where is the delivery", "tracking shows no movement"},
	} {
		route := Route{Name: r[0]}
		for _, example := range r[1:] {
			route.Examples = append(route.Examples, Example{Body: []byte(example)})
		}
		s.Routes = append(s.Routes, route)
	}
}

func wantRoute(t *testing.T, m *Model, body, want string, changes ...func(*Message)) {
	t.Helper()
	if got := learn(t, m, body, changes...); got.Route != want || got.Confidence < 0 || got.Confidence > 1 {
		t.Errorf("%q goes to %q at %v, want %q", body, got.Route, got.Confidence, want)
	}
}

func TestRoutesAndTheFallback(t *testing.T) {
	m := start(t, "", helpDesk)
	wantRoute(t, m, "You charged me twice, refund it", "billing")
	wantRoute(t, m, "parcel never arrived", "shipping", frozen, in("unseen"))
	wantRoute(t, m, "telescope lens fogs up", "fallback")
	wantRoute(t, m, "thanks!", "fallback")
	e, err := m.Explain("", "charged twice yesterday")
	if must(t, err); e.Route != "billing" || e.Topic == nil || len(e.RouteWords) == 0 || e.RouteWords[0].Word == "yesterday" || len(e.TopicWords) != 2 {
		t.Errorf("got %+v", e)
	}
}

func TestCorrectionsStayInTheirPartitionAndOutlastNewRoutes(t *testing.T) {
	const body = "voucher code rejected at checkout"
	dir := t.TempDir()
	m := start(t, dir, helpDesk)
	wantRoute(t, m, body, "fallback", withID("1"))
	wantRoute(t, m, body, "billing", withID("1"), feedback("billing"))
	wantRoute(t, m, body, "fallback", withID("1"))
	if o, _ := m.Overview(""); o.Messages != 1 {
		t.Errorf("a corrected ticket counts %v times", o.Messages)
	}
	wantRoute(t, m, body, "shipping", withID("1"), feedback("shipping"))
	wantRoute(t, m, body, "billing", withID("1"), feedback("billing"))
	if !learn(t, m, body+"\n", withID("1"), feedback("billing")).Redelivered {
		t.Error("the latest correction is taught again")
	}
	wantRoute(t, m, "voucher code rejected", "billing")
	wantRoute(t, m, body, "fallback", in("other"))

	m = start(t, crashCopy(t, dir), helpDesk, func(s *Settings) {
		s.Routes = append(s.Routes, Route{"login", []Example{{Body: []byte("forgot my password")}}})
	})
	wantRoute(t, m, body, "billing")
	wantRoute(t, m, "forgot my password", "login")
}

func TestAPersonsRouteBeatsTheClassifier(t *testing.T) {
	m := start(t, "", helpDesk)
	id := learn(t, m, "charged twice").Label.ID
	for _, c := range [][2]string{{"shipping", "shipping"}, {"", "billing"}} {
		edit(t, m, Edit{Action: Send, Topic: id, Text: c[0]})
		wantRoute(t, m, "charged twice", c[1], withID(fmt.Sprint(c)))
		wantRoute(t, m, "charged twice", c[1], frozen)
	}
}
