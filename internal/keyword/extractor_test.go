package keyword

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/text"
)

var methods = []Method{WindowTextRank, IncrementalTextRank, TFIDF}

func newExtractor(method Method) *Extractor {
	return NewExtractor(Settings{Method: method, Language: "english", Count: 2, Stream: true, ThreadMemory: 1000, MaxPartitions: 2})
}

func extract(t *testing.T, e *Extractor, m Message, message string) Keywords {
	t.Helper()
	m.Document = analyze(t, "english", message)
	found, err := e.Extract(m)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestOnlyIncrementalTextRankReadsTheWholeThread(t *testing.T) {
	for method, want := range map[Method]Keywords{
		WindowTextRank:      {Message: []string{"screenshot"}, Thread: []string{"card reader", "screenshot"}},
		IncrementalTextRank: {Message: []string{"card reader", "screenshot"}, Thread: []string{"card reader", "screenshot"}},
	} {
		e := newExtractor(method)
		extract(t, e, Message{Thread: "1"}, "It is about my card reader")
		extract(t, e, Message{Thread: "2"}, "Where is the annual invoice?")
		extract(t, e, Message{Thread: "1"}, "It is the card reader again")
		got := extract(t, e, Message{Thread: "1"}, "Here is a screenshot")
		if want.Stream = []string{"card reader", got.Stream[1]}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", method, got, want)
		}
	}
}

func TestTFIDFPrefersWhatTheStreamRarelySays(t *testing.T) {
	e := newExtractor(TFIDF)
	for _, message := range []string{"order problem", "order question", "order problem again", "order"} {
		extract(t, e, Message{}, message)
	}
	if got, want := extract(t, e, Message{}, "order problem: Parcels").Message, []string{"parcels", "problem"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnyUsableWordGivesAKeyword(t *testing.T) {
	for _, method := range methods {
		for message, want := range map[string][]string{"Please cancel": {"cancel"}, "Thanks!": {}} {
			if got := extract(t, newExtractor(method), Message{Thread: "1"}, message).Message; !slices.Equal(got, want) {
				t.Errorf("%s: %q gives %q, want %q", method, message, got, want)
			}
		}
	}
}

func TestRedeliveriesAndOtherPartitionsChangeNothing(t *testing.T) {
	for _, method := range methods {
		clean, disturbed := newExtractor(method), newExtractor(method)
		for i, message := range []string{"late parcel, damaged box", "wrong colour, late parcel", "damaged box, tracking number", "tracking number, wrong size"} {
			m := Message{Partition: "a", Thread: "1", Delivery: delivery.Key{Lo: uint64(i + 1)}}
			want := extract(t, clean, m, message)
			for range 4 - i {
				extract(t, disturbed, Message{Partition: "b", Thread: "1"}, "secret merger, late parcel")
				if got := extract(t, disturbed, m, message); !reflect.DeepEqual(got, want) {
					t.Errorf("%s, %q: got %q, want %q", method, message, got, want)
				}
			}
		}
		if _, err := disturbed.Extract(Message{Partition: "c", Document: &text.Document{}}); err == nil || !strings.Contains(err.Error(), "max_partitions") {
			t.Errorf("%s: a third partition gives %v", method, err)
		}
	}
}

func TestALateRedeliveryGetsItsFirstAnswer(t *testing.T) {
	for _, method := range methods {
		e, m := newExtractor(method), Message{Thread: "1", Delivery: delivery.Key{Lo: 1}}
		want := extract(t, e, m, "late parcel, wrong colour")
		for range 5 {
			extract(t, e, Message{Thread: "1"}, "the card reader is late")
		}
		if got := extract(t, e, m, "late parcel, wrong colour"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", method, got, want)
		}
	}
}

func TestAThreadThatPairsOldWordsAnewStaysInBounds(t *testing.T) {
	e := newExtractor(IncrementalTextRank)
	for user := range 300 {
		var message strings.Builder
		for host := range 300 {
			fmt.Fprintf(&message, "user%d at host%d and then ", user, host)
		}
		extract(t, e, Message{Thread: "1"}, message.String())
		if links := len(e.threads.Values()[0].rank.graph.edgeAt) / 2; links > maxThreadSize+300 {
			t.Fatalf("the thread has %d links", links)
		}
	}
}

func TestEverNewWordsAndThreadsStayInBounds(t *testing.T) {
	for _, method := range methods {
		e := newExtractor(method)
		e.settings.ThreadMemory = 2 * maxThreadSize
		for i := range 220 {
			var doc text.Document
			for j := range 500 {
				word := &text.Word{Spelling: fmt.Sprint("w", i, "x", j)}
				word.Stem = word.Spelling
				doc.Tokens, doc.Terms = append(doc.Tokens, text.Token{Word: word, Break: true}), append(doc.Terms, text.Term{Word: word, Count: 1})
			}
			if _, err := e.Extract(Message{Thread: fmt.Sprint(i % 2 * i), Document: &doc}); err != nil {
				t.Fatal(err)
			}
			size := 0
			for _, thread := range e.threads.Values() {
				if size += thread.size; thread.size > maxThreadSize+2100 {
					t.Fatalf("%s: a thread has grown to %d", method, thread.size)
				}
			}
			if words := e.partitions[""].frequencies.Len(); size != e.threadSize || size > e.settings.ThreadMemory || words > maxWords+500 {
				t.Fatalf("%s: %d words, and threads of size %d counted as %d", method, words, size, e.threadSize)
			}
		}
	}
}
