package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/natefinch/atomic"
)

// The kinds of file, which are named "KIND-GENERATION".
const (
	snapshotFile = "snapshot"
	journalFile  = "journal"
)

func fileName(kind string, generation int) string {
	return fmt.Sprintf("%s-%06d.bin", kind, generation)
}

// generations returns, in no order, the generations that dir holds a file of this kind for.
func generations(dir, kind string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	var found []int
	for _, entry := range entries {
		number := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), kind+"-"), ".bin")
		if generation, err := strconv.Atoi(number); err == nil && entry.Name() == fileName(kind, generation) {
			found = append(found, generation)
		}
	}
	return found, err
}

// ownFile matches our files, with the digits that end a temporary one.
var ownFile = regexp.MustCompile(`^(snapshot|journal)-\d{6,}\.bin\d*$`)

// removeFiles removes the snapshots, journals and unfinished snapshots that keep does not name.
func removeFiles(dir string, keep map[string]bool) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if ownFile.MatchString(entry.Name()) && !keep[entry.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return errors.Join(err, syncDir(dir))
}

// WriteFile replaces a file with pieces of data, atomically and durably. A new file is private to its owner.
func WriteFile(path string, pieces ...[]byte) error {
	readers := make([]io.Reader, len(pieces))
	for i, piece := range pieces {
		readers[i] = bytes.NewReader(piece)
	}
	if err := atomic.WriteFile(path, io.MultiReader(readers...)); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

// syncDir makes the names in dir durable. Windows has no such call.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}
