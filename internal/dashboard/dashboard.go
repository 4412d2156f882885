// Package dashboard writes the page that shows a model's topics: live, or as a report.
//
// Either way the page is one file that loads nothing, and its own policy lets it run no script but
// those written here. Users' text reaches it only as JSON, and enters the document only as text.
//
// The scripts in page/js are served as they are written, with no build step. .ci/page checks them.
package dashboard

import (
	"bytes"
	"crypto/rand"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/benthos-topics/benthos-topics/internal/model"
)

//go:embed page/index.html page/style.css page/js/*.js page/thirdparty
var files embed.FS

// Live returns the page that reads the API beside it. It holds no data.
func Live() ([]byte, error) { return render(nil) }

type report struct {
	model.Portrait
	Time int64 `json:"time"`
}

// Report returns the page with one partition in it, and nothing of the others.
func Report(m *model.Model, partition string) ([]byte, error) {
	portrait, err := m.Portrait(partition)
	if err != nil {
		return nil, err
	}
	return render(&report{portrait, time.Now().UnixMilli()})
}

// CheckReportPath says why a report should not be written to path. Holding it to .html keeps a
// slip of the arguments from overwriting someone's data.
func CheckReportPath(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
		return fmt.Errorf("the report's file is %q; its name must end in .html", path)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("the report's folder: %w", err)
	}
	return nil
}

type parts struct {
	template  *template.Template
	Style     template.CSS
	ImportMap template.HTML // holds each module, as a data URL, under the name that imports it
	Licences  string
}

var loadParts = sync.OnceValues(func() (parts, error) {
	layout, layoutErr := template.ParseFS(files, "page/index.html")
	style, styleErr := files.ReadFile("page/style.css")
	licences, licencesErr := files.ReadFile("page/thirdparty/LICENSES.txt")
	modules, err := fs.Glob(files, "page/*/*.js")
	imports := map[string]string{}
	for _, module := range modules {
		// Ours are "#name", as package.json has them. A library's file is named for its import.
		name := "#" + strings.TrimSuffix(path.Base(module), ".js")
		if strings.HasPrefix(module, "page/thirdparty/") {
			name = strings.ReplaceAll(name[1:], "-", "/")
		}
		code, readErr := files.ReadFile(module)
		imports[name], err = "data:text/javascript;base64,"+base64.StdEncoding.EncodeToString(code), errors.Join(err, readErr)
	}
	importMap, mapErr := json.Marshal(map[string]any{"imports": imports})
	return parts{layout, template.CSS(style), template.HTML(importMap), string(licences)}, errors.Join(layoutErr, styleErr, licencesErr, mapErr, err)
})

func render(r *report) ([]byte, error) {
	p, err := loadParts()
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = p.template.Execute(&page, struct {
		parts
		Nonce  string
		Report *report
	}{p, rand.Text(), r})
	return page.Bytes(), err
}
