package topics

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/graph"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const wordsShown = 6

func (w *screen) partitions(s admin.Summary) {
	for _, key := range s.Partitions {
		w.line("%s", cmp.Or(key, `""`))
	}
}

func (w *screen) overview(o model.Overview) {
	if len(o.Topics) > 0 {
		rows, align := [][]string{{"ID", "MESSAGES", "GROWTH", "PINNED", "ROUTE", "TOPIC"}}, "lrrlll"
		for _, t := range o.Topics {
			about := strings.Join(t.Keywords[:min(len(t.Keywords), wordsShown)], ", ")
			if t.Named {
				about = t.Name + ": " + about
			}
			rows = append(rows, []string{t.ID.String(), count(t.Messages), growth(t), when(t.Pinned, "yes"), routeOf(t), about})
		}
		w.table(align, rows)
		w.line("")
	}
	w.line("%s from %s %s.", english.Plural(len(o.Topics), "topic", ""), count(o.Messages), english.PluralWord(int(o.Messages), "message", ""))
}

func (w *screen) detail(d model.Detail) {
	w.facts([][]string{
		{"Topic", d.ID.String()},
		{"Name", d.Name},
		{"Keywords", strings.Join(d.Keywords, ", ")},
		{"Messages", count(d.Messages)},
		{"Growth", growth(d.TopicView)},
		{"Pinned", when(d.Pinned, "yes")},
		{"Route", routeOf(d.TopicView)},
		{"Theme", d.Theme.String()},
		{"Split from", d.Parent.String()},
		{"Aliases", strings.Trim(fmt.Sprint(d.Aliases), "[]")},
		{"Node", fmt.Sprint(d.Node)},
	})
	rows := [][]string{{"TIME (UTC)", "SIMILARITY", "STATUS", "TITLE"}}
	for _, e := range d.History {
		if e.Topic == d.ID { // the node's former topics are for the dashboard
			at := time.UnixMilli(e.Time).UTC().Format(time.DateTime)
			rows = append(rows, []string{at, fmt.Sprintf("%.2f", e.Similarity), cmp.Or(when(e.New, "new"), "joined"), e.Title})
		}
	}
	if len(rows) > 1 {
		w.line("")
		w.table("lrll", rows)
	}
}

func (w *screen) explanation(e model.Explanation) {
	rows := [][]string{{"Topic", "none: the text has no usable word"}}
	switch {
	case e.Topic != nil:
		rows = [][]string{
			{"Topic", fmt.Sprintf("%v  %s", e.Topic.ID, e.Topic.Name)},
			{"Similarity", fmt.Sprintf("%.2f", e.Similarity)},
			{"Because of", reasons(e.TopicWords)},
		}
	case e.Status == model.Unmatched.String():
		rows[0][1] = "none is close: the text would start a new one"
	}
	if e.Route != "" {
		rows = append(rows, []string{"Route", e.Route}, []string{"Confidence", fmt.Sprintf("%.2f", e.RouteConfidence)}, []string{"Because of", reasons(e.RouteWords)})
	}
	w.facts(rows)
}

// facts writes the rows of a name and a value that have the value.
func (w *screen) facts(rows [][]string) {
	w.table("ll", slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
}

func reasons(words []graph.Reason) string {
	var parts []string
	for _, r := range words[:min(len(words), wordsShown)] {
		parts = append(parts, fmt.Sprintf("%s (%.2f)", r.Word, r.Share))
	}
	return strings.Join(parts, ", ")
}

// routeOf returns the route that a person chose, or else the commonest with its share.
func routeOf(t model.TopicView) string {
	if t.Route != "" || len(t.RecentRoutes) == 0 {
		return t.Route
	}
	return fmt.Sprintf("%s (%.0f%%)", t.RecentRoutes[0].Route, 100*t.RecentRoutes[0].Share)
}

func count(messages float64) string { return humanize.Comma(int64(math.Round(messages))) }

func growth(t model.TopicView) string { return fmt.Sprintf("%.1fx", t.Growth) }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
