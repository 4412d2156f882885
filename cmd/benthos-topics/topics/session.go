package topics

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/benthos-topics/benthos-topics/internal/admin"
	"github.com/benthos-topics/benthos-topics/internal/model"
	"github.com/benthos-topics/benthos-topics/internal/related"
	"github.com/benthos-topics/benthos-topics/internal/store"
)

// A session is one operation's connection to its model.
type session struct {
	cli    *cli.Context
	client *admin.Client
	close  func() error
}

func connect(c *cli.Context, edits bool) (s *session, err error) {
	s = &session{cli: c, close: func() error { return nil }}
	if c.IsSet(flagAddress) {
		if c.IsSet(flagState) || c.IsSet(flagName) {
			return nil, fmt.Errorf("--%s names one running model, so it takes no --%s or --%s", flagAddress, flagState, flagName)
		}
		s.client, err = admin.Remote(c.String(flagAddress), cmp.Or(c.String(flagToken), os.Getenv(tokenVariable)))
		return s, err
	}
	dir, err := findModel(c.String(flagState), c.String(flagName))
	if err != nil {
		return nil, err
	}
	load := s.read
	if edits {
		load = s.open
	}
	m, err := load(dir)
	if err != nil {
		return nil, err
	}
	s.client = admin.Local(m)
	return s, nil
}

// findModel returns the directory of a stored model: a folder of stateDir, or stateDir itself.
func findModel(stateDir, name string) (string, error) {
	entries, err := os.ReadDir(stateDir)
	if err != nil {
		return "", fmt.Errorf("%w; give the state directory with --%s, or a running pipeline with --%s", err, flagState, flagAddress)
	}
	var names []string
	for _, entry := range entries {
		if dir := filepath.Join(stateDir, entry.Name()); store.Exists(dir) && !related.IsIn(dir) {
			names = append(names, entry.Name())
		}
	}
	switch {
	case name == "" && store.Exists(stateDir):
		return stateDir, nil
	case len(names) == 0:
		return "", fmt.Errorf("%s holds no model", stateDir)
	case name == "" && len(names) > 1:
		return "", fmt.Errorf("%s holds several models; choose one with --%s: %s", stateDir, flagName, strings.Join(names, ", "))
	case name != "" && !slices.Contains(names, name):
		return "", fmt.Errorf("%s holds no model named %q, only %s", stateDir, name, strings.Join(names, ", "))
	}
	return filepath.Join(stateDir, cmp.Or(name, names[0])), nil
}

func (s *session) read(dir string) (*model.Model, error) {
	m, warnings, err := model.Read(dir)
	for _, warning := range warnings {
		s.Warnf("%s: %s", dir, warning)
	}
	return m, err
}

func (s *session) open(dir string) (*model.Model, error) {
	replaced, err := model.Defaults("default") // by the stored settings
	if err != nil {
		return nil, err
	}
	m, err := model.Open(dir, replaced, s)
	if errors.Is(err, store.ErrLocked) {
		return nil, fmt.Errorf("%w; to edit a running pipeline, set its admin.address and use --%s", err, flagAddress)
	}
	s.close = m.Close
	return m, err
}

// Warnf and Errorf make a session the logger of a store.
func (s *session) Warnf(format string, args ...any) {
	fmt.Fprintln(s.cli.App.ErrWriter, "Warning:", fmt.Sprintf(format, args...))
}

func (s *session) Errorf(format string, args ...any) { s.Warnf(format, args...) }

// choosePartition takes the one asked for, or else the only one.
func (s *session) choosePartition() error {
	if s.cli.IsSet(flagPartition) {
		s.client.Partition = s.cli.String(flagPartition)
		return nil
	}
	summary, _, err := fetch[admin.Summary](s, http.MethodGet, "partitions", nil)
	switch keys := summary.Partitions; {
	case len(keys) == 1:
		s.client.Partition = keys[0]
	case len(keys) > 1:
		return fmt.Errorf("the model has %d partitions, such as %q; choose one with --%s, and see `topics partitions` for all", len(keys), keys[len(keys)-1], flagPartition)
	}
	return err
}

func (s *session) call(method, path string, body any) ([]byte, error) {
	answer, err := s.client.Call(s.cli.Context, method, path, body)
	if errors.Is(err, admin.ErrToken) {
		err = fmt.Errorf("%w: give admin.token in $%s or --%s", err, tokenVariable, flagToken)
	}
	return answer, err
}

func fetch[Answer any](s *session, method, path string, body any) (answer Answer, raw []byte, err error) {
	if raw, err = s.call(method, path, body); err != nil {
		return answer, nil, err
	}
	if err := json.Unmarshal(raw, &answer); err != nil {
		return answer, nil, fmt.Errorf("the answer is not that of an admin.address: %w", err)
	}
	return answer, raw, nil
}

// ask makes a call and prints its answer: as it came under --json, and otherwise for people.
func ask[Answer any](s *session, method, path string, body any, describe func(*screen, Answer)) error {
	answer, output, err := fetch[Answer](s, method, path, body)
	if err != nil {
		return err
	}
	if s.cli.Bool(flagJSON) {
		output = escapeControls(output)
	} else {
		var text screen
		describe(&text, answer)
		output = text.Bytes()
	}
	_, err = s.cli.App.Writer.Write(output)
	return err
}
