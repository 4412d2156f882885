package dashboard_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/benthos-topics/benthos-topics/config/sample"
	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

func newModel(t testing.TB, changes ...func(*model.Settings)) *model.Model {
	s, err := model.Defaults("default")
	must(t, err)
	s.Routes = []model.Route{
		{Name: "billing", Examples: []model.Example{{Body: []byte("charged twice")}, {Body: []byte("refund the invoice")}}},
		{Name: "shipping", Examples: []model.Example{{Body: []byte("parcel lost")}, {Body: []byte("late delivery")}}},
	}
	for _, change := range changes {
		change(&s)
	}
	m, err := model.New(s)
	must(t, err)
	return m
}

func tag(t testing.TB, m *model.Model, message model.Message) model.Tags {
	results := make([]model.Result, 1)
	message.Learn = true
	m.Tag([]model.Message{message}, results)
	must(t, results[0].Err)
	return results[0].Tags
}

func learn(t testing.TB, m *model.Model, body string) model.Tags {
	return tag(t, m, model.Message{Body: []byte(body)})
}

func row(id graph.ID) string { return fmt.Sprintf(`tr[data-topic="%v"]`, id) }

func TestEachViewDrawsTheSample(t *testing.T) {
	m := newModel(t)
	tickets, err := sample.Tickets()
	must(t, err)
	for _, ticket := range tickets {
		tag(t, m, model.Message{ID: []byte(ticket.ID), Title: []byte(ticket.Subject), Body: []byte(ticket.Body), Time: ticket.CreatedAt.UnixMilli()})
	}
	all, err := m.Portrait("")
	must(t, err)
	largest, fastest := all.Topics[0], all.Topics[0]
	var names, titles []string
	for _, topic := range all.Topics {
		if names = append(names, topic.Name); topic.Growth > fastest.Growth {
			fastest = topic
		}
	}
	history := all.Pasts[largest.ID].History
	for _, entry := range history {
		titles = append(titles, entry.Title)
	}

	inBoth(t, m, "", func(p tab) {
		p.reads("#messages", "300")
		p.reads(".name button", strings.Join(names[:min(len(names), 20)], "|"))
		p.reads(row(largest.ID)+" .route", largest.RecentRoutes[0].Route)
		p.counts("#share-new rect", len(all.Periods))
		p.reads(".rising li:first-child b", fastest.Name)
		p.press(".events + button", kb.Enter)
		p.counts(".events li", len(all.Events))
		p.press("#by-growth", kb.Enter)
		p.reads("tbody tr:first-child .name button", fastest.Name)
		p.press("#by-messages", kb.Enter)

		p.press(row(largest.ID)+" button", kb.Enter)
		p.reads(".panel .title", strings.Join(titles, "|"))
		p.sees(`new Set([...document.querySelectorAll(".similarity span")].map(e => e.offsetWidth)).size > 3`, true)
		p.counts(".heat tbody tr:first-child td", len(history))
		p.shows(fmt.Sprintf(`.heat td:last-child[title="%.2f"]`, history[len(history)-1].Keywords[0].Weight))
		p.do(chromedp.KeyEvent(kb.Escape))
		p.counts(".panel", 0)
		p.focuses(row(largest.ID) + " button")

		p.press("#view-graph", kb.Enter)
		p.counts(".node", min(len(all.Topics), 60))
		p.shows(".edge")
		p.sees(`new Set([...document.querySelectorAll(".node circle")].map(e => getComputedStyle(e).fill)).size > 1`, true)
		p.press(`.node[tabindex="0"]`, "")
		p.reads(".titles > div:first-of-type", largest.Title)
		p.sees(`(r => r.at(-1) === Math.max(...r) && r.at(-1) > r[0])([...document.querySelectorAll(".node circle")].map(e => e.r.baseVal.value))`, true)
		p.do(chromedp.KeyEvent(evaluate[string](p, fmt.Sprintf(
			`(x => x.at(-1) > Math.min(...x) ? %q : %q)([...document.querySelectorAll(".node circle")].map(e => e.getCTM().e))`, kb.ArrowLeft, kb.ArrowRight))))
		p.focuses(fmt.Sprintf(`.node:not([data-topic="%v"])`, largest.ID))
		p.do(chromedp.KeyEvent(kb.Enter))
		p.shows("#topic-name")

		p.do(chromedp.KeyEvent(kb.Escape))
		p.press(".themes li:first-child button", kb.Enter)
		p.sees(`new Set([...document.querySelectorAll(".node circle")].map(e => e.style.fill)).size`, 1.0)
		p.press(".filter", kb.Enter)
		p.press("#view-list", kb.Enter+"/")
		p.focuses("#search")
		p.do(chromedp.KeyEvent(kb.Backspace + largest.ID.String())) // chromedp types the slash although the page cancels it
		p.reads(".name button", largest.Name)
	})
}

func TestANodesHistoryShowsItsResets(t *testing.T) {
	m := newModel(t, func(s *model.Settings) { s.Tuning.MaxNodes = 1 })
	learn(t, m, "kettle leaks")
	id := learn(t, m, "telescope fogs").Label.ID
	inBoth(t, m, "", func(p tab) {
		p.press(row(id)+" button", kb.Enter)
		p.reads(".divider", "An earlier topic begins|This topic begins, resetting the node")
		p.reads(".former .title", "kettle leaks")
		p.counts(".heat tbody tr", 4)
		p.counts(".heat .reset", 4)
	})
}

func TestEachEditFromTheKeyboardChangesTheNextMessagesTags(t *testing.T) {
	const charged = "charged twice"
	m := newModel(t)
	first, second := learn(t, m, charged).Label.ID, learn(t, m, "parcel lost").Label.ID
	p := open(t, serve(t, m, ""))
	p.press("#explain", "charged again"+kb.Enter)
	p.reads("#explanation b", "billing")
	p.press("#explanation button", kb.Enter)

	p.press("#edit-name", kb.Enter)
	p.focuses("#name")
	p.do(chromedp.KeyEvent("Double charges" + kb.Enter))
	p.reads("#topic-name", "Double charges")
	if name := learn(t, m, charged).Label.Name(); name != "Double charges" {
		t.Errorf("after naming, the name is %q", name)
	}

	p.press("#edit-route", kb.Enter)
	p.choose("#route", "shipping")
	p.press(".edits .primary", kb.Enter)
	p.reads(".panel .route.set", "shipping")
	if route := learn(t, m, charged).Route; route != "shipping" {
		t.Errorf("after routing, the route is %q", route)
	}

	p.press("#edit-unpin", kb.Enter)
	p.press(".edits .primary", kb.Enter)
	p.reads("#edit-pin", "Pin")
	if tags := learn(t, m, charged); tags.Label.Given != "" || tags.Route != "billing" {
		t.Errorf("after unpinning: %+v, %+v", tags, tags.Label)
	}

	// The younger topic survives the merge only if the pin took.
	p.press(row(second)+" button", kb.Enter)
	p.reads(".panel code", second.String())
	p.press("#edit-pin", kb.Enter)
	p.reads("#edit-pin", "Unpin")
	p.press("#edit-merge", kb.Enter)
	p.choose("#with", first.String())
	p.press(".edits .danger", kb.Enter)
	p.counts(row(first), 0)
	if id := learn(t, m, charged).Label.ID; id != second {
		t.Errorf("after merging, the topic is %v and not the pinned %v", id, second)
	}

	p.press("#edit-delete", kb.Enter)
	p.press(".edits .danger", kb.Enter)
	p.counts(".panel, tbody tr", 0)
	if status := learn(t, m, charged).Status; status != model.Started {
		t.Errorf("after deleting, the status is %v", status)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = `</script><img src=x onerror="fault='ran'"><script>fault='ran'</script><!--'${1}`
	m := newModel(t, func(s *model.Settings) { s.Routes[0].Name = hostile })
	var id graph.ID
	for range 5 { // enough for an event
		id = tag(t, m, model.Message{Title: []byte(hostile), Partition: hostile}).Label.ID
	}
	for _, action := range []model.Action{model.Rename, model.Send} {
		_, err := m.Edit(model.Edit{Action: action, Partition: hostile, Topic: id, Text: hostile})
		must(t, err)
	}
	inBoth(t, m, hostile, func(p tab) {
		for _, selector := range []string{".name button", ".sample", ".route", ".partition option", ".events .grow"} {
			p.reads(selector, hostile)
		}
		p.press("#view-graph", kb.Enter)
		p.press(".node", "")
		p.reads(".titles > div", hostile)
		p.press(".node", kb.Enter)
		p.reads("#topic-name, .panel li:last-child .title", hostile+"|"+hostile)
		p.counts("img, #app script", 0)
		p.counts("script", 3)
		// Were markup ever let in, the page's policy would still keep it from running.
		p.sees(`!document.body.append(Object.assign(document.createElement("script"), {text: "fault='ran'"}))`, true)
	})
}

func TestThePageFollowsTrafficButHoldsStillUnderTheKeyboard(t *testing.T) {
	m := newModel(t)
	p := open(t, serve(t, m, ""))
	p.reads(".welcome h2", "No messages yet")
	kettle := learn(t, m, "kettle").Label.ID
	learn(t, m, "telescope")
	p.press(row(kettle)+" button", kb.ArrowDown+kb.ArrowUp)
	learn(t, m, "telescope")
	p.reads("#messages", "3")
	p.reads(".name button", "kettle|telescope")
	p.focuses(row(kettle) + " button")
	p.press("#search", "")
	p.reads(".name button", "telescope|kettle")
}

func TestANarrowPageShowsRoutesAndNeverCoversTheFocus(t *testing.T) {
	m := newModel(t)
	id := learn(t, m, "charged twice").Label.ID
	p := open(t, serve(t, m, ""))
	p.do(chromedp.EmulateViewport(390, 800))
	p.sees(`document.querySelector(".goes .route")?.checkVisibility() && document.documentElement.scrollWidth <= 390`, true)
	p.press(row(id)+" button", kb.Enter)
	p.shows("#topic-name")
	p.do(chromedp.KeyEvent(kb.Tab))
	p.focuses(".panel .close")
	p.do(chromedp.KeyEvent("/"))
	p.counts(".panel", 0)
	p.focuses("#search")
}

func TestAnOldExportShowsItsYear(t *testing.T) {
	m := newModel(t)
	tag(t, m, model.Message{Body: []byte("kettle"), Time: time.Date(2019, time.June, 1, 0, 0, 0, 0, time.UTC).UnixMilli()})
	open(t, saveReport(t, m, "")).sees(`document.querySelector("#messages + small")?.textContent.includes("2019")`, true)
}

func TestTheTokenAndTheChoiceOfPartition(t *testing.T) {
	m := newModel(t)
	tag(t, m, model.Message{Body: []byte("kettle"), Partition: "acme"})
	tag(t, m, model.Message{Body: []byte("telescope"), Partition: "b&b"})
	p := open(t, serve(t, m, "s3cret"))
	p.press("#token", "s3cre"+kb.Enter)
	p.reads(".error", "That token was not accepted.")
	p.press("#token", "t"+kb.Enter)
	p.reads(".name button", "kettle")
	p.choose(".partition select", "b&b")
	p.reads(".name button", "telescope")
	evaluate[bool](p, `!!(URL.createObjectURL = file => (file.text().then(text => window.saved = text), "")) && !!(HTMLAnchorElement.prototype.click = () => {})`)
	p.press("#save", kb.Enter)
	p.sees(`window.saved?.includes('"name":"telescope"') && !window.saved.includes("kettle")`, true)
	p.do(chromedp.Reload())
	p.reads(".name button", "telescope")
}

func TestAReportHoldsOnePartitionAndNothingPrivate(t *testing.T) {
	m := newModel(t)
	tag(t, m, model.Message{Body: []byte("samovar of ana@example.com, card 4111111111111111, quokka"), Partition: "acme"})
	tag(t, m, model.Message{Body: []byte("telescope"), Partition: "zenith"})
	wantReport := func(holds string, lacks ...string) {
		t.Helper()
		page, err := dashboard.Report(m, "acme")
		if must(t, err); !bytes.Contains(page, []byte(holds)) {
			t.Errorf("the report lacks %q", holds)
		}
		for _, text := range lacks {
			if bytes.Contains(page, []byte(text)) {
				t.Errorf("the report holds %q", text)
			}
		}
	}
	wantReport("samovar of", "ana@", "4111111", "telescope", "zenith")
	must(t, m.Erase("quokka"))
	wantReport("samovar", "samovar of", "quokka")
}
