package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
)

func buildDocumentProcessor(name, yaml string) (service.BatchProcessor, error) {
	if name == "document_keywords" {
		conf, err := documentKeywordsSpec().ParseYAML(yaml, nil)
		if err != nil {
			return nil, err
		}
		return newDocumentKeywords(conf, service.MockResources())
	}
	conf, err := relatedDocumentsSpec().ParseYAML(yaml, nil)
	if err != nil {
		return nil, err
	}
	return newRelatedDocuments(conf, service.MockResources())
}

func startDocumentProcessor(t *testing.T, name, yaml string) service.BatchProcessor {
	t.Helper()
	p, err := buildDocumentProcessor(name, yaml)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close(context.Background()) })
	return p
}

// documentCase is a body, and what an interpolation gives for its message afterwards.
type documentCase struct{ body, want string }

func expectDocuments(t *testing.T, p service.BatchProcessor, show string, cases ...documentCase) {
	t.Helper()
	shown, err := service.NewInterpolatedString("${! if errored() { error() } else { " + show + " } }")
	if err != nil {
		t.Fatal(err)
	}
	var batch service.MessageBatch
	for _, c := range cases {
		batch = append(batch, service.NewMessage([]byte(c.body)))
	}
	out, err := p.ProcessBatch(context.Background(), batch)
	if err != nil || len(out) != 1 || len(out[0]) != len(cases) {
		t.Fatalf("got %v, %v; want %d messages", out, err, len(cases))
	}
	for i, m := range out[0] {
		if got, err := shown.TryString(m); err != nil || !strings.HasPrefix(got, cases[i].want) {
			t.Errorf("%.80s: got %q, %v; want %q", cases[i].body, got, err, cases[i].want)
		}
	}
}

const relatedIDs = `[@related_id, @related_documents.map_each(d -> d.id)]`

func TestDocumentKeywordsDescribeMessagesAndReportBadOnes(t *testing.T) {
	expectDocuments(t, startDocumentProcessor(t, "document_keywords", "{target: about, stop_words: [acme]}"), "content()",
		documentCase{`Where is my Acme card reader?`, `{"text":"Where is my Acme card reader?","about":{"keywords":["card reader"]}}`},
		documentCase{`{"body":"Thanks, jo@example.com"}`, `{"body":"Thanks, jo@example.com","about":{"keywords":[]}}`},
		documentCase{`{"note":"x"}`, "the message has none of the text fields"},
		documentCase{`{"body":`, "the message opens like"},
	)
}

func TestDocumentKeywordsFollowThreadsWithinAPartition(t *testing.T) {
	p := startDocumentProcessor(t, "document_keywords", "{method: incremental_textrank, thread: t, partition: p, keywords: 1, stream_keywords: true}")
	expectDocuments(t, p, `[@document_keywords, @document_thread_keywords, @document_stream_keywords]`,
		documentCase{`{"p":"a","t":1,"text":"card reader"}`, `[["card reader"],["card reader"],["card reader"]]`},
		documentCase{`{"p":"a","t":1,"text":"a photo"}`, `[["card reader"],["card reader"],["card reader"]]`},
		documentCase{`{"p":"a","text":"a photo"}`, `[["photo"],null,["card reader"]]`},
		documentCase{`{"p":"b","t":1,"text":"a photo"}`, `[["photo"],["photo"],["photo"]]`},
		documentCase{`{"t":1,"text":"a photo"}`, `partition: the message has no "p"`},
		documentCase{`{"p":"a","t":"` + strings.Repeat("t", 2000) + `","text":"a photo"}`, `thread: the value has 2000 bytes; the limit is 1024`},
	)
}

func TestRelatedDocumentsSurviveARestart(t *testing.T) {
	config := fmt.Sprintf("{id: id, thread: t, partition: p, state_dir: %q}", t.TempDir())
	first := []documentCase{
		{`{"p":"a","id":1,"text":"printer jam"}`, `["1",[]]`},
		{`{"p":"a","id":2,"t":"T","text":"late parcel"}`, `["T",[]]`},
		{`{"p":"a","id":3,"t":"T","text":"the printer jams too"}`, `["T",["1"]]`},
		{`{"p":"b","id":4,"text":"printer jam"}`, `["4",[]]`},
		{`{"p":"a","id":5,"text":"thanks"}`, `["5",[]]`},
	}
	p := startDocumentProcessor(t, "related_documents", config)
	expectDocuments(t, p, relatedIDs, first...)
	_ = p.Close(context.Background())

	expectDocuments(t, startDocumentProcessor(t, "related_documents", config), relatedIDs, append(first,
		documentCase{`{"p":"a","text":"parcel"}`, `["unnamed-4",["T"]]`},
		documentCase{`{"p":"a","id":1,"text":"and a parcel is late"}`, `["1",["T","unnamed-4"]]`},
	)...)
}

func TestRelatedDocumentsKeepAWindowThatIsLeftOut(t *testing.T) {
	dir := t.TempDir()
	p := startDocumentProcessor(t, "related_documents", fmt.Sprintf("{window: 2, state_dir: %q}", dir))
	expectDocuments(t, p, relatedIDs, documentCase{"jam", `["unnamed-1",[]]`}, documentCase{"jam", `["unnamed-2",["unnamed-1"]]`})
	_ = p.Close(context.Background())
	p = startDocumentProcessor(t, "related_documents", fmt.Sprintf("{state_dir: %q}", dir))
	expectDocuments(t, p, relatedIDs, documentCase{"jam", `["unnamed-3",["unnamed-2"]]`})
}

func TestRelatedDocumentsUseWordVectors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "words.vec")
	if err := os.WriteFile(path, []byte("the 0 0 90\nrefund 1 0 0\nreimbursement 1 0.1 0\nparcel 0 1 0\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	expectDocuments(t, startDocumentProcessor(t, "related_documents", fmt.Sprintf("{state_dir: '', word_vectors: %q}", path)), relatedIDs,
		documentCase{"refund", `["unnamed-1",[]]`}, documentCase{"parcel", `["unnamed-2",[]]`}, documentCase{"reimbursement", `["unnamed-3",["unnamed-1"]]`})
}

func TestRelatedDocumentsLearnARetryOnceAcrossThreads(t *testing.T) {
	p := startDocumentProcessor(t, "related_documents", fmt.Sprintf("{matches: 100, state_dir: %q}", t.TempDir()))
	var threads sync.WaitGroup
	for range 4 {
		threads.Go(func() {
			defer p.Close(context.Background()) // as each of Benthos's threads does
			for i := range 20 {
				m := service.NewMessage([]byte("printer jam"))
				m.MetaSet(metaDeliveryID, fmt.Sprint(i))
				if _, err := p.ProcessBatch(context.Background(), service.MessageBatch{m}); err != nil || m.GetError() != nil {
					t.Error(err, m.GetError())
				}
			}
		})
	}
	threads.Wait()
	expectDocuments(t, p, `[@related_documents.length(), @related_similarity]`, documentCase{"printer jam", "[20,1]"})
}

func TestDocumentProcessorsLeaveFailedMessagesAlone(t *testing.T) {
	for name, config := range map[string]string{"document_keywords": "{target: x}", "related_documents": "{target: x, state_dir: ''}"} {
		m, earlier := service.NewMessage([]byte("printer jam")), errors.New("earlier")
		m.SetError(earlier)
		_, err := startDocumentProcessor(t, name, config).ProcessBatch(context.Background(), service.MessageBatch{m})
		if body, _ := m.AsBytes(); err != nil || string(body) != "printer jam" || !errors.Is(m.GetError(), earlier) {
			t.Errorf("%s: got %s, %v, %v", name, body, m.GetError(), err)
		}
	}
}

func TestBadDocumentSettingsFailLintAndStartUp(t *testing.T) {
	for _, c := range []struct{ name, config, want string }{
		{"document_keywords", "{method: rake}", `method is "rake"; it must be one of textrank`},
		{"document_keywords", "{method: incremental_textrank}", "needs thread"},
		{"document_keywords", "{keywords: 0}", "keywords is 0; it must be"},
		{"document_keywords", "{thread_memory: 5}", "thread_memory is 5; it must be"},
		{"document_keywords", "{language: latin}", `language is "latin"`},
		{"related_documents", "{state_dir: '', window: 1}", "window is 1; it must be"},
		{"related_documents", "{state_dir: '', matches: 0}", "matches is 0; it must be"},
		{"related_documents", "{state_dir: '', min_similarity: 12}", "min_similarity is 12; it must be"},
		{"related_documents", "{state_dir: '', fields: [a], text_mapping: this.a}", "set only one"},
	} {
		lints, err := service.GlobalEnvironment().NewComponentConfigLinter().LintProcessorYAML([]byte(c.name + ": " + c.config))
		if err != nil || !strings.Contains(fmt.Sprint(lints), c.want) {
			t.Errorf("%s: lint gives %v, %v; want %q", c.config, lints, err, c.want)
		}
		if _, err := buildDocumentProcessor(c.name, c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: start-up gives %v, want %q", c.config, err, c.want)
		}
	}
}
