package keyword

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benthos-topics/benthos-topics/internal/text"
)

func analyze(t testing.TB, language, message string) *text.Document {
	t.Helper()
	var doc text.Document
	analyzer, err := text.NewAnalyzer(text.Options{Language: language, Mask: true})
	if err == nil {
		err = analyzer.Analyze(&doc, nil, []byte(message))
	}
	if err != nil {
		t.Fatal(err)
	}
	return &doc
}

func TestPhrasesAreRunsOfNounsAndAdjectives(t *testing.T) {
	for _, c := range []struct{ language, message, want string }{
		{"english", "Hi, my expired credit card was declined yesterday.", "expired credit card"},
		{"english", "Please refund the duplicate charge; you charge my account twice", "duplicate charge|account"},
		{"english", "The billing page loads slowly, and the monthly invoice is missing", "billing page loads|monthly invoice"},
		{"english", "Learning new words needs machine learning", "words|machine learning"},
		{"english", "Server down since 9, error 503 on 2fa login", "server down|error|2fa login"},
		{"english", "string speed; payment failed", "string speed|payment"},
		{"english", "red green blue cyan pink grey teal", "red green blue cyan pink|grey teal"},
		{"english", "Write to jo@example.com about delivery", "delivery"},
		{"none", "please refund order 42, quickly and in full", "please refund order|quickly and in|full"},
		{"english", "无法登录", "无法|法登|登录"},
	} {
		var got []string
		for _, run := range phrases(analyze(t, c.language, c.message).Tokens, c.language == "english") {
			got = append(got, spell(run))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%q gives %q, want %q", c.message, got, c.want)
		}
	}
}

func TestTopLeavesOutWordsThatAPhraseShows(t *testing.T) {
	rank := NewTextRank("english")
	rank.Extend(analyze(t, "english", "The card reader is broken. Is the reader, or the card, under warranty?").Tokens)
	if got, want := rank.Top(8).Items(), []string{"card reader", "broken", "warranty"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTopKeepsOneWordFromFillingTheList(t *testing.T) {
	rank := NewTextRank("english")
	rank.Extend(analyze(t, "english", "card fee, card pin, card reader, card number, card limit, and a parcel").Tokens)
	if got := rank.Top(4).Items(); len(got) != 4 || got[3] != "parcel" {
		t.Errorf("got %q", got)
	}
}

// randomThread returns messages whose words follow Zipf's law, with a stop word for about every other one.
func randomThread(t testing.TB, seed uint64, messages, words int) (thread [][]text.Token) {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks := rand.NewZipf(random, 1.2, 8, 5000)
	for range messages {
		var message strings.Builder
		for range words {
			message.WriteString([]string{" ", " ", " of ", " in the ", ". The "}[random.IntN(5)] + "w" + strconv.FormatUint(ranks.Uint64(), 10))
		}
		thread = append(thread, analyze(t, "english", message.String()).Tokens)
	}
	return thread
}

// batchRanks is the slow, obvious TextRank: it links the words of all messages, then iterates to a fixed point.
func batchRanks(thread [][]text.Token) (ranks, mass map[string]float64) {
	weights, ranks, mass := map[[2]string]float64{}, map[string]float64{}, map[string]float64{}
	for _, tokens := range thread {
		for i, a := range tokens {
			if a.Stop {
				continue
			}
			ranks[a.Stem] = 1
			for _, b := range tokens[max(0, i-reach):i] {
				if !b.Stop && a.Stem != b.Stem {
					weights[[2]string{a.Stem, b.Stem}]++
					weights[[2]string{b.Stem, a.Stem}]++
					mass[a.Stem]++
					mass[b.Stem]++
				}
			}
		}
	}
	for range 80 {
		next := map[string]float64{}
		for word := range ranks {
			next[word] = 1 - damping
		}
		for pair, weight := range weights {
			next[pair[1]] += damping * ranks[pair[0]] * weight / mass[pair[0]]
		}
		ranks = next
	}
	return ranks, mass
}

func TestIncrementalPageRankEqualsBatch(t *testing.T) {
	for seed := range uint64(6) {
		thread, rank := randomThread(t, seed, 25, 1+int(seed)*5), NewTextRank("english")
		for i, tokens := range thread {
			rank.Extend(tokens)
			want, mass := batchRanks(thread[:i+1])
			if len(rank.words) != len(want) {
				t.Fatalf("%d words, want %d", len(rank.words), len(want))
			}
			for stem, word := range rank.words {
				if got := rank.graph.rank(word); math.Abs(got-want[stem]) > mass[stem]*tolerance/(1-damping)+1e-12 {
					t.Fatalf("seed %d, message %d: %s has rank %v, want %v", seed, i, stem, got, want[stem])
				}
			}
		}
	}
}

// BenchmarkThreadOf50 asks for a thread's keywords after each of its 50 messages, of about 100 words.
// Recomputing gets the messages already analysed, and uses the same solver.
func BenchmarkThreadOf50(b *testing.B) {
	thread := randomThread(b, 1, 50, 55)
	incremental := func() (top []string) {
		rank := NewTextRank("english")
		for _, tokens := range thread {
			rank.Extend(tokens)
			top = rank.Top(DefaultCount).Items()
		}
		return top
	}
	recomputed := func() (top []string) {
		for i := range thread {
			rank := NewTextRank("english")
			for _, tokens := range thread[:i+1] {
				rank.add(tokens)
			}
			rank.graph.settle()
			top = rank.Top(DefaultCount).Items()
		}
		return top
	}
	if !slices.Equal(incremental(), recomputed()) {
		b.Fatalf("incremental gives %q, recomputing %q", incremental(), recomputed())
	}
	b.Run("incremental", func(b *testing.B) {
		for b.Loop() {
			incremental()
		}
	})
	b.Run("recomputed", func(b *testing.B) {
		for b.Loop() {
			recomputed()
		}
	})
}
