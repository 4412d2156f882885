package topics

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/dashboard"
	"github.com/benthos-topics/benthos-topics/internal/store"
)

// An operation is a subcommand.
type operation struct {
	name, usage string
	args        string // as help shows them, which is also how they are counted; "..." means one or more
	flags       []cli.Flag
	edits       bool
	wholeModel  bool // it is about no one partition
	run         func(s *session, args []string) error
}

func operations() []operation {
	return []operation{
		{name: "list", usage: "List the topics, largest first", run: list},
		{name: "show", args: "ID", usage: "Show a topic with its last messages", run: show},
		{name: "partitions", usage: "List the partitions", wholeModel: true, run: partitions},
		{name: "explain", args: "TEXT...", usage: "Say where a text would go and why, without learning it", run: explain},
		{name: "export", usage: "Print the topics and the edges between them", run: export, flags: []cli.Flag{
			&cli.StringFlag{Name: flagFormat, Usage: "the `FORMAT`: json or graphml", Value: "json"},
		}},
		{name: "report", args: "FILE.html", usage: "Write the dashboard as one file that can be mailed; - prints it", run: report},
		{name: "name", args: "ID NAME", usage: `Name a topic, and pin it; "" gives it back its keywords`, edits: true, run: name},
		{name: "pin", args: "ID", usage: "Keep a topic from being evicted, split or merged away", edits: true, run: pin},
		{name: "unpin", args: "ID", usage: "Unpin a topic, and drop its name and route", edits: true, run: unpin},
		{name: "route", args: "ID ROUTE", usage: `Send a topic to a route, and pin it; "" leaves it to the classifier`, edits: true, run: route},
		{name: "merge", args: "ID ID", usage: "Merge two topics; the pinned one survives, or else the older", edits: true, run: merge},
		{name: "delete", args: "ID", usage: "Delete a topic", edits: true, run: deleteTopic},
		{name: "erase", args: "WORD...", usage: "Erase words from every partition and stored file, and keep them out for good", edits: true, wholeModel: true, run: erase},
	}
}

func (op operation) perform(c *cli.Context, args []string) error {
	if err := op.checkArgs(args); err != nil {
		return err
	}
	s, err := connect(c, op.edits)
	if err != nil {
		return err
	}
	if !op.wholeModel {
		err = s.choosePartition()
	}
	if err == nil {
		err = op.run(s, args)
	}
	if err = errors.Join(err, s.close()); err != nil {
		return errors.New(plain(err.Error())) // it may quote users' text
	}
	return nil
}

func (op operation) checkArgs(args []string) error {
	wanted := strings.Fields(op.args)
	if len(args) < len(wanted) || len(args) > len(wanted) && !strings.HasSuffix(op.args, "...") {
		return errors.New(strings.TrimSpace(fmt.Sprintf("usage: topics %s %s", op.name, op.args)))
	}
	for i, kind := range wanted {
		if _, err := admin.ParseID(args[i]); kind == "ID" && err != nil {
			return err
		}
	}
	return nil
}

func list(s *session, _ []string) error {
	return ask(s, http.MethodGet, "topics", nil, (*screen).overview)
}

func show(s *session, args []string) error {
	return ask(s, http.MethodGet, "topics/"+args[0], nil, (*screen).detail)
}

func partitions(s *session, _ []string) error {
	return ask(s, http.MethodGet, "partitions", nil, (*screen).partitions)
}

func explain(s *session, args []string) error {
	return ask(s, http.MethodPost, "explain", admin.TextRequest{Text: strings.Join(args, " ")}, (*screen).explanation)
}

func export(s *session, _ []string) error {
	format := s.cli.String(flagFormat)
	path, known := map[string]string{"json": "graph", "graphml": "graph.graphml"}[format]
	if !known {
		return fmt.Errorf("--%s is %q, and must be json or graphml", flagFormat, format)
	}
	document, err := s.call(http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	if format == "json" {
		document = escapeControls(document)
	} else {
		document = escapeControlsAs("&#x%x;", document)
	}
	_, err = s.cli.App.Writer.Write(document)
	return err
}

func report(s *session, args []string) error {
	path := args[0]
	if err := dashboard.CheckReportPath(path); err != nil && path != "-" {
		return err
	}
	page, err := s.call(http.MethodGet, "report", nil)
	if err != nil {
		return err
	}
	if path != "-" {
		return store.WriteFile(path, page)
	}
	_, err = s.cli.App.Writer.Write(escapeControls(page)) // users' text is all in its JSON
	return err
}

// edit posts a change to a topic, and confirms it with a sentence that has a place for the topic's id.
func edit(s *session, id, action string, body any, confirmation string) error {
	return ask(s, http.MethodPost, "topics/"+id+"/"+action, body, confirm(confirmation))
}

func confirm(sentence string) func(*screen, admin.Outcome) {
	return func(w *screen, o admin.Outcome) { w.line(sentence, o.Topic) }
}

func name(s *session, args []string) error {
	confirmation := "Topic %v is named and pinned."
	if args[1] == "" {
		confirmation = "Topic %v goes by its keywords."
	}
	return edit(s, args[0], "name", admin.NameRequest{Name: &args[1]}, confirmation)
}

func route(s *session, args []string) error {
	confirmation := "Topic %v is routed and pinned."
	if args[1] == "" {
		confirmation = "Topic %v is left to the classifier."
	}
	return edit(s, args[0], "route", admin.RouteRequest{Route: &args[1]}, confirmation)
}

func pin(s *session, args []string) error {
	return edit(s, args[0], "pin", nil, "Topic %v is pinned.")
}

func unpin(s *session, args []string) error {
	return edit(s, args[0], "unpin", nil, "Topic %v is unpinned, with no name or route.")
}

func merge(s *session, args []string) error {
	other, err := admin.ParseID(args[1])
	if err != nil {
		return err
	}
	return edit(s, args[0], "merge", admin.MergeRequest{With: other}, "The two are now topic %v.")
}

func deleteTopic(s *session, args []string) error {
	return ask(s, http.MethodDelete, "topics/"+args[0], nil, confirm("Topic %v is deleted."))
}

func erase(s *session, args []string) error {
	return ask(s, http.MethodPost, "erase", admin.TextRequest{Text: strings.Join(args, " ")}, func(w *screen, _ admin.Outcome) {
		w.line("Erased from every partition and stored file, and kept out from now on.")
	})
}
