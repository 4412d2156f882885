package plugin

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// scanRecords reads source to io.EOF, and returns its messages and what the source was acknowledged with.
func scanRecords(t *testing.T, yaml, name string, source io.Reader) (all service.MessageBatch, acked error) {
	t.Helper()
	conf, err := recordsSpec().ParseYAML(yaml, nil)
	if err != nil {
		t.Fatal(err)
	}
	creator, err := newRecordsCreator(conf)
	if err != nil {
		t.Fatal(err)
	}
	details := service.NewScannerSourceDetails()
	details.SetName(name)
	scanner, err := creator.Create(io.NopCloser(source), func(_ context.Context, err error) error {
		acked = err
		return nil
	}, details)
	if err != nil {
		t.Fatal(err)
	}
	for {
		batch, ack, err := scanner.NextBatch(t.Context())
		if errors.Is(err, io.EOF) {
			scanner.Close(t.Context())
			return all, acked
		}
		if err == nil {
			all = append(all, batch...)
			_ = ack(t.Context(), nil)
		}
	}
}

func TestRecordsScannerGoesOnAfterABadRow(t *testing.T) {
	got, acked := scanRecords(t, "encoding: windows-1252", "t.csv", strings.NewReader("id;body\n1\n2;caf\xe9\n"))
	if len(got) != 2 || acked != nil {
		t.Fatalf("%d messages, acknowledged with %v", len(got), acked)
	}
	if err := got[0].GetError(); err == nil || !strings.HasPrefix(err.Error(), "t.csv:2: ") {
		t.Errorf("the bad row has the error %v", err)
	}
	if body, _ := got[1].AsBytes(); string(body) != `{"id":"2","body":"café"}` || got[1].GetError() != nil {
		t.Errorf("the good row is %s, %v", body, got[1].GetError())
	}
}

func TestRecordsScannerGivesEachMessageItsOwnDeliveryID(t *testing.T) {
	const lines = 1000
	ids := map[string]bool{}
	for range 2 {
		got, _ := scanRecords(t, "{}", "", strings.NewReader(strings.Repeat("same text\n", lines)))
		for _, m := range got {
			id, _ := m.MetaGet(metaDeliveryID)
			ids[id] = true
		}
	}
	if len(ids) != 2*lines {
		t.Errorf("%d ids for %d messages", len(ids), 2*lines)
	}
}

func TestRecordsScannerDoesNotAcknowledgeAnUnfinishedSource(t *testing.T) {
	broken := errors.New("disk fault")
	got, acked := scanRecords(t, "{}", "a.log", io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(broken)))
	if len(got) != 2 || !errors.Is(got[1].GetError(), broken) || !errors.Is(acked, broken) {
		t.Errorf("%d messages, acknowledged with %v", len(got), acked)
	}
}

func TestRecordsScannerLint(t *testing.T) {
	linter := service.GlobalEnvironment().NewComponentConfigLinter()
	for setting, want := range map[string]string{
		"encoding: windows-1252": "",
		"encoding: ansi":         "encoding is \"ansi\"; it must be one of utf-8, ",
		"format: xlsx":           "format is \"xlsx\"; it must be one of auto, lines, json, csv",
	} {
		lints, err := linter.LintYAML("scanner", []byte("records: {"+setting+"}"))
		if err != nil || (want == "") != (len(lints) == 0) || want != "" && !strings.Contains(lints[0].What, want) {
			t.Errorf("%s: %v, %v", setting, lints, err)
		}
	}
}
