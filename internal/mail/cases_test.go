package mail

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benthos-topics/benthos-topics/internal/mbox"
)

const casesDir = "../../testdata/cases"

// readMessages returns the messages of an .eml or .mbox file.
func readMessages(t testing.TB, path string) [][]byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	if filepath.Ext(path) != ".mbox" {
		return [][]byte{data}
	}
	var messages [][]byte
	for reader := mbox.NewReader(bytes.NewReader(data), MaxSize); ; {
		message, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return messages
		}
		require.NoError(t, err)
		messages = append(messages, message.Data)
	}
}

func TestCases(t *testing.T) {
	var expected struct {
		Mail map[string][]struct {
			Subject        string
			MustContain    []string `json:"must_contain"`
			MustNotContain []string `json:"must_not_contain"`
			Automatic      bool
		}
	}
	data, err := os.ReadFile(filepath.Join(casesDir, "expected.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &expected))
	require.NotEmpty(t, expected.Mail)

	squeeze := func(s string) string { return strings.ToLower(strings.Join(strings.Fields(s), " ")) }
	for name, wanted := range expected.Mail {
		t.Run(name, func(t *testing.T) {
			messages := readMessages(t, filepath.Join(casesDir, name))
			require.Len(t, messages, len(wanted))
			for i, want := range wanted {
				got, err := Parse(messages[i])
				require.NoError(t, err)
				assert.Equal(t, want.Subject, got.Subject)
				assert.Equal(t, want.Automatic, got.Automatic)
				text := squeeze(got.Subject + " " + got.Body)
				for _, phrase := range want.MustContain {
					assert.Contains(t, text, strings.ToLower(phrase))
				}
				for _, phrase := range want.MustNotContain {
					assert.NotContains(t, text, strings.ToLower(phrase))
				}
			}
		})
	}
}
