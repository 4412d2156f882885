// Package demo is the command that replays the sample tickets into the dashboard. It listens on
// loopback only, and writes no file.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/config/sample"
	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/model"
)

const (
	flagPort     = "port"
	flagInterval = "interval"

	// headStart tickets are there when the page first opens. They are also the routes' examples.
	headStart = 120
)

// Command returns the demo command.
func Command() *cli.Command {
	return &cli.Command{
		Name:            "demo",
		Usage:           "Replay sample tickets into the live dashboard",
		HideHelpCommand: true,
		Flags: []cli.Flag{
			&cli.UintFlag{Name: flagPort, Usage: "the `PORT` to listen on, at 127.0.0.1; 0 picks a free one", Value: 4197},
			&cli.DurationFlag{Name: flagInterval, Usage: "the `TIME` between tickets", Value: 250 * time.Millisecond},
		},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return errors.New("demo takes no file; to see your own, use tag FILE --report topics.html")
			}
			ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
			defer stop()
			return run(ctx, c.Uint(flagPort), c.Duration(flagInterval), c.App.Writer)
		},
	}
}

func run(ctx context.Context, port uint, interval time.Duration, out io.Writer) (err error) {
	tickets, err := sample.Tickets()
	if err != nil {
		return err
	}
	m, err := newModel(tickets[:headStart])
	if err != nil {
		return err
	}
	server, err := admin.Listen(admin.Config{Address: fmt.Sprint("127.0.0.1:", port)}, m)
	if err != nil {
		return fmt.Errorf("%w; choose another --%s", err, flagPort)
	}
	defer func() { err = errors.Join(err, server.Close()) }()

	fmt.Fprintf(out, "Open %s\nReplaying %d model-written tickets to a maker of shop tills. Watch for the outage near the end.\n", server.URL(), len(tickets))
	for _, t := range tickets[headStart:] {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
		if err := learn(m, t); err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "That was the last ticket. The dashboard stays up until Ctrl-C.")
	<-ctx.Done()
	return nil
}

// newModel returns a model that has learned some tickets, with their queues as its routes.
func newModel(past []sample.Ticket) (*model.Model, error) {
	s, err := model.Defaults("default")
	if err != nil {
		return nil, err
	}
	for _, t := range past {
		i := slices.IndexFunc(s.Routes, func(r model.Route) bool { return r.Name == t.Queue })
		if i < 0 {
			i, s.Routes = len(s.Routes), append(s.Routes, model.Route{Name: t.Queue})
		}
		s.Routes[i].Examples = append(s.Routes[i].Examples, model.Example{Title: []byte(t.Subject), Body: []byte(t.Body)})
	}
	m, err := model.New(s)
	for i := 0; err == nil && i < len(past); i++ {
		err = learn(m, past[i])
	}
	return m, err
}

func learn(m *model.Model, t sample.Ticket) error {
	results := make([]model.Result, 1)
	m.Tag([]model.Message{{
		ID: []byte(t.ID), Title: []byte(t.Subject), Body: []byte(t.Body),
		Reporter: []byte(t.Customer), Time: t.CreatedAt.UnixMilli(), Learn: true,
	}}, results)
	return results[0].Err
}
