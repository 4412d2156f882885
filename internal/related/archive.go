// Package related finds the earlier documents that are most like a new or an extended one. It is
// IS-TFIDF, from Sarmento, Cardoso, Brazdil and Gama, "Contextualization for the Organization of
// Text Documents Streams" (2022), over a bounded window.
//
// An [Index] is the graph of documents and terms. Its answers equal those of working out every
// TF-IDF cosine afresh, but it reads only documents that may belong in the answer. The paper
// keeps a matrix of all similarities, which grows with the square of the stream; here they are
// computed when asked for. With word vectors, two documents that both have a mean keyword vector
// are compared by that, and any other two by TF-IDF.
//
// An [Archive] keeps an Index for each partition, answers a redelivery as it did the first time,
// and gives no answer before the operating system has its record. It is safe for concurrent use.
package related

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/benthos-topics/benthos-topics/internal/delivery"
	"github.com/benthos-topics/benthos-topics/internal/store"
	"github.com/benthos-topics/benthos-topics/internal/text"
	"github.com/benthos-topics/benthos-topics/internal/wire"
)

// maxReceipts is how many of the last messages are known again when they are redelivered.
const maxReceipts = 100_000

// The limits of a new Archive whose Options give none.
const (
	DefaultWindow        = 10_000
	DefaultMaxPartitions = 10_000
)

// Options are an Archive's settings. The language is fixed for its life; the rest may change.
// A Window or MaxPartitions of 0 keeps the archive's own.
type Options struct {
	Settings
	Language      string // that the terms were stemmed in
	MaxPartitions int
}

func (o Options) orLimits(window, maxPartitions int) Options {
	o.Window, o.MaxPartitions = cmp.Or(o.Window, window), cmp.Or(o.MaxPartitions, maxPartitions)
	return o
}

// A Message starts a document, or extends the one of its ID.
type Message struct {
	Partition string
	ID        string // if empty, one is made up
	Delivery  delivery.Key
	Terms     []text.Term
}

// An Answer names a message's document and those most like it. Matches must not be changed.
type Answer struct {
	ID      string
	Matches Matches
}

// A Result is a message's answer, or why it has none.
type Result struct {
	Answer
	Err error
}

// An Archive is the windows of all partitions under one name.
type Archive struct {
	mu       sync.Mutex
	options  Options
	indexes  map[string]*Index
	receipts *delivery.Log[Answer]
	store    *store.Store // nil for an archive in memory only
	// torn is true during a change. It stays so after a panic, which keeps half a change from being saved.
	torn bool
}

var errTorn = errors.New("the window was left half-changed by a fault; restart to recover it")

// Open returns the archive stored in dir, or makes an empty one there. With dir "" it is kept
// in memory only. A stored archive has its stored limits until it is configured.
func Open(dir string, options Options, log store.Logger) (a *Archive, err error) {
	options = options.orLimits(DefaultWindow, DefaultMaxPartitions)
	a = &Archive{options: options, indexes: map[string]*Index{}, receipts: delivery.NewLog[Answer](maxReceipts)}
	if dir != "" {
		if a.store, err = store.Open(dir, stored{a}, &a.mu, log); err != nil {
			return nil, fmt.Errorf("cannot open the related documents in %s: %w", dir, err)
		}
	}
	return a, nil
}

// Configure puts new options in force. A smaller window forgets its oldest documents.
func (a *Archive) Configure(options Options) error {
	var newLimits bool
	err := a.change(func() error {
		if err := checkLanguage(options.Language, a.options.Language); err != nil {
			return err
		}
		options = options.orLimits(a.options.Window, a.options.MaxPartitions)
		newLimits = options.Window != a.options.Window || options.MaxPartitions != a.options.MaxPartitions
		if newLimits && a.store != nil {
			a.store.Charge(1) // The limits are in no record, so only a snapshot keeps them.
		}
		if options.Settings != a.options.Settings {
			for partition, index := range a.indexes {
				var w wire.Writer
				index.capture().encode(&w)
				a.indexes[partition] = decodeIndex(wire.NewReader(w.Data), options.Settings)
			}
		}
		a.options = options
		return nil
	})
	if err != nil || !newLimits {
		return err
	}
	return a.Save()
}

func checkLanguage(wanted, made string) error {
	if wanted != made {
		return fmt.Errorf("language is %q, but the window was made with %q; set that, or use another name or state_dir", wanted, made)
	}
	return nil
}

// Relate adds the messages in order, and answers each as of its own arrival.
func (a *Archive) Relate(messages []Message) []Result {
	results := make([]Result, len(messages))
	err := a.change(func() error {
		for i, m := range messages {
			results[i].Answer, results[i].Err = a.relate(m)
		}
		return nil
	})
	if err != nil {
		for i := range results {
			results[i] = Result{Err: err}
		}
	}
	return results
}

func (a *Archive) relate(m Message) (Answer, error) {
	if answer, known := a.receipts.Find(m.Delivery); known {
		return answer, nil
	}
	if len(m.Terms) == 0 {
		return Answer{ID: m.ID}, nil
	}
	if a.indexes[m.Partition] == nil && len(a.indexes) >= a.options.MaxPartitions {
		return Answer{}, fmt.Errorf("there are %d partitions, and max_partitions allows no more", len(a.indexes))
	}
	index := a.index(m.Partition)
	if held := index.termCount(m.ID); held+len(m.Terms) > text.MaxTerms {
		return Answer{}, fmt.Errorf("the document has %d distinct words, and the message could take it past the limit of %d", held, text.MaxTerms)
	}
	answer := Answer{ID: index.Add(m.ID, m.Terms)}
	answer.Matches = index.Like(answer.ID)
	a.receipts.Add(m.Delivery, answer)
	if a.store != nil {
		encodeRecord(a.store.Record(), m, answer)
	}
	return answer, nil
}

func (a *Archive) index(partition string) *Index {
	if a.indexes[partition] == nil {
		a.indexes[partition] = NewIndex(a.options.Settings)
	}
	return a.indexes[partition]
}

// change runs work under the lock and hands its records to the operating system. While the
// journal cannot be written it runs none.
func (a *Archive) change(work func() error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.torn {
		return errTorn
	}
	if err := a.ifStored((*store.Store).Flush); err != nil {
		return err
	}
	a.torn = true
	err := work()
	a.torn = false
	return errors.Join(err, a.ifStored((*store.Store).Flush))
}

func (a *Archive) ifStored(do func(*store.Store) error) error {
	if a.store == nil {
		return nil
	}
	return do(a.store)
}

// Len returns the number of documents in all partitions.
func (a *Archive) Len() (documents int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, index := range a.indexes {
		documents += index.Len()
	}
	return documents
}

// Created reports whether Open found no state.
func (a *Archive) Created() bool { return a.store == nil || a.store.Created() }

// Save writes a snapshot if the archive is stored and has changed.
func (a *Archive) Save() error { return a.ifStored((*store.Store).Save) }

// Close saves a stored archive and frees its directory. It must not be used afterwards.
func (a *Archive) Close() error { return a.ifStored((*store.Store).Close) }
