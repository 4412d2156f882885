package evaluate

import (
	"errors"
	"fmt"
	"io"

	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/records"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/plugin"
)

// A dataset is the records that every method could read.
type dataset struct {
	labels  []string
	streams [][]model.Message // for each method
	bad     int
}

// load reads as much of the file as the points need.
func (j *job) load(log io.Writer) (*dataset, error) {
	needed := j.points * j.step
	if j.tune {
		needed *= 2
	}
	analyzer, err := text.NewAnalyzer(text.Options{Language: "none", Mask: true})
	if err != nil {
		return nil, err
	}
	d := &dataset{streams: make([][]model.Message, len(j.methods))}
	unlabelled := 0
	for record := range records.ReadFile(j.path, j.read) {
		if needed > 0 && len(d.labels) == needed {
			break
		} else if len(d.labels) == maxRecords {
			return nil, fmt.Errorf("eval takes at most %d records; set a step that keeps points × step within that", maxRecords)
		}
		err := record.Err
		if err == nil {
			if err = d.add(record.Data, j.methods, analyzer); err != nil {
				err = fmt.Errorf("%s: %w", records.Position(j.path, record.Line), err)
			}
		}
		const mostShown = 10
		switch {
		case errors.Is(err, records.ErrIncomplete):
			return nil, err
		case errors.Is(err, plugin.ErrNoLabel):
			if unlabelled++; unlabelled == 1 {
				fmt.Fprintln(log, err)
			}
		case err != nil:
			if d.bad++; d.bad <= mostShown {
				fmt.Fprintln(log, err)
			}
		}
	}
	if unlabelled > 0 {
		fmt.Fprintln(log, "records without a label were left out:", unlabelled)
	}
	return d, nil
}

func (d *dataset) add(record []byte, methods []*method, limits *text.Analyzer) (err error) {
	var label string
	messages := make([]model.Message, len(methods))
	for i, m := range methods {
		if messages[i], label, err = m.reader.Read(record); err != nil {
			return err
		}
		// A text past a limit is one bad record here, and would end the whole run later.
		if err := limits.Analyze(&text.Document{}, messages[i].Title, messages[i].Body); err != nil {
			return err
		}
	}
	for i, message := range messages {
		d.streams[i] = append(d.streams[i], message)
	}
	d.labels = append(d.labels, label)
	return nil
}
