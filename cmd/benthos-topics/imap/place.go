package imap

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	goimap "github.com/emersion/go-imap/v2"

	"github.com/benthos-topics/benthos-topics/internal/store"
)

// place is how far a mailbox has been read. Batches are acknowledged in any
// order, and the saved place never passes one that is still out.
// It is safe for concurrent use.
type place struct {
	path string // "" keeps it in memory

	mu        sync.Mutex
	saved     savedPlace
	handedOut goimap.UID
	// One entry for each batch that is out, oldest first: the UID that the place
	// may reach once that batch and those before it are acknowledged.
	out []*goimap.UID
}

type savedPlace struct {
	Mailbox  string     `json:"mailbox"` // for the person who opens the file
	Validity uint32     `json:"uid_validity"`
	LastUID  goimap.UID `json:"last_uid"`
}

// loadPlace reads the place that the input of this label has in a mailbox.
func loadPlace(dir, mailbox, label string) (*place, error) {
	p := &place{saved: savedPlace{Mailbox: mailbox}}
	if dir == "" {
		return p, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	key := sha256.Sum256([]byte(mailbox + " " + label))
	p.path = filepath.Join(dir, fmt.Sprintf("imap-%x.json", key[:8]))
	data, err := os.ReadFile(p.path)
	if errors.Is(err, fs.ErrNotExist) {
		return p, p.save() // a directory that cannot be written fails now
	}
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(data, &p.saved); err != nil {
		return nil, fmt.Errorf("%s is damaged; delete it to read the mailbox from the start: %w", p.path, err)
	}
	p.handedOut = p.saved.LastUID
	return p, nil
}

// useValidity takes the mailbox's UIDVALIDITY. A new one voids every UID known,
// and the result reports whether there were any.
func (p *place) useValidity(validity uint32) (renumbered bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if validity == p.saved.Validity {
		return false, nil
	}
	renumbered = p.handedOut > 0
	p.saved.Validity, p.saved.LastUID, p.handedOut, p.out = validity, 0, 0, nil
	return renumbered, p.save()
}

func (p *place) lastHandedOut() goimap.UID {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.handedOut
}

// handOut notes that the messages up to last are on their way, and returns the
// function to call when they have been acknowledged.
func (p *place) handOut(last goimap.UID) (done func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.handedOut = last
	p.out = append(p.out, &last)
	return func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		i := slices.Index(p.out, &last)
		if i < 0 {
			return nil // from before a renumbering
		}
		p.out = slices.Delete(p.out, i, i+1)
		if i > 0 {
			*p.out[i-1] = last
			return nil
		}
		p.saved.LastUID = last
		return p.save()
	}
}

func (p *place) save() error {
	if p.path == "" {
		return nil
	}
	data, err := json.Marshal(p.saved)
	if err != nil {
		return err
	}
	return store.WriteFile(p.path, append(data, '\n'))
}
