package vector

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"weak"
)

// loaded holds its tables weakly, so one that a reloaded config no longer uses
// is freed.
var loaded = struct {
	sync.Mutex
	byPath map[string]loadedFile
}{byPath: map[string]loadedFile{}}

type loadedFile struct {
	info  os.FileInfo
	table weak.Pointer[Table]
}

// Load reads the file at path as [Read] does, through gzip if its name ends in
// ".gz". Callers share one table for as long as the file does not change.
func Load(path string) (*Table, error) {
	table, err := load(path)
	if err != nil {
		return nil, fmt.Errorf("word vectors %s: %w", path, err)
	}
	return table, nil
}

func load(path string) (*Table, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}

	loaded.Lock()
	defer loaded.Unlock()
	last := loaded.byPath[path]
	if table := last.table.Value(); table != nil && last.info.Size() == info.Size() && last.info.ModTime().Equal(info.ModTime()) {
		return table, nil
	}
	var content io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if content, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}
	table, err := Read(content)
	if err != nil {
		return nil, err
	}
	loaded.byPath[path] = loadedFile{info, weak.Make(table)}
	return table, nil
}
