package kafka

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
)

// The slow, obvious ledger is a flag for each record.
func TestTheLedgerCommitsTheFinishedPrefix(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	type flight struct {
		run     *run
		records []*kgo.Record
		spell   int
	}
	var (
		l         = newLedger()
		flights   []flight
		finished  []bool
		committed int
		spell     int
	)
	for range 20000 {
		switch step := random.IntN(100); {
		case step == 0: // the partition is lost, and comes back at its committed offset
			l.forget(func(partitionID) bool { return true })
			finished, spell = finished[:committed], spell+1
		case step < 40:
			var records []*kgo.Record
			for range 1 + random.IntN(3) {
				records, finished = append(records, &kgo.Record{Topic: "t", Offset: int64(len(finished))}), append(finished, false)
			}
			flights = append(flights, flight{l.begin(records), records, spell})
		case step < 85 && len(flights) > 0:
			i := random.IntN(len(flights))
			l.finish([]*run{flights[i].run})
			for _, record := range flights[i].records {
				if flights[i].spell == spell {
					finished[record.Offset] = true
				}
			}
			flights = slices.Delete(flights, i, i+1)
		default:
			want := committed
			for want < len(finished) && finished[want] {
				want++
			}
			due := l.due()
			if got, moved := due["t"][0]; moved != (want != committed) || moved && got.Offset != int64(want) {
				t.Fatalf("due %v after %d, want %d", due, committed, want)
			}
			l.markCommitted(due)
			committed = want
		}
	}
}
