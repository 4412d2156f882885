package plugin

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mboxEntry = "From ann@example.com Tue Mar 11 10:00:00 2025\nSubject: s\n\ntext\n\n"

func openMbox(t *testing.T, source io.Reader) service.BatchScanner {
	details := service.NewScannerSourceDetails()
	details.SetName("in.mbox")
	scanner, err := mboxCreator{}.Create(io.NopCloser(source), func(context.Context, error) error { return nil }, details)
	require.NoError(t, err)
	return scanner
}

func TestMboxScannerReportsACutFile(t *testing.T) {
	scanner := openMbox(t, io.MultiReader(strings.NewReader(strings.Repeat(mboxEntry, 101)), iotest.ErrReader(io.ErrUnexpectedEOF)))
	var messages service.MessageBatch
	for {
		batch, ack, err := scanner.NextBatch(t.Context())
		if err != nil {
			require.ErrorIs(t, err, io.ErrUnexpectedEOF, "or the input would acknowledge the file")
			break
		}
		messages = append(messages, batch...)
		require.NoError(t, ack(t.Context(), nil))
	}
	_, _, err := scanner.NextBatch(t.Context())
	require.ErrorIs(t, err, io.EOF)
	require.Len(t, messages, 101)
	ids := map[string]bool{}
	for i, message := range messages[:100] {
		require.NoError(t, message.GetError())
		line, _ := message.MetaGetMut(metaMboxLine)
		assert.EqualValues(t, 1+5*i, line)
		id, _ := message.MetaGet(metaDeliveryID)
		ids[id] = true
	}
	assert.Len(t, ids, 100)
	assert.EqualError(t, messages[100].GetError(), "in.mbox:501: unexpected EOF")
}

func TestMboxScannerUnpacksGzip(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, mboxEntry)
	require.NoError(t, w.Close())
	batch, _, err := openMbox(t, &packed).NextBatch(t.Context())
	require.NoError(t, err)
	raw, _ := batch[0].AsBytes()
	assert.Equal(t, "Subject: s\n\ntext\n", string(raw))
}

func TestMboxScannerDoesNotWaitToFillABatch(t *testing.T) {
	pipe, writer := io.Pipe()
	defer writer.Close()
	go func() { _, _ = io.WriteString(writer, strings.Repeat(mboxEntry, 3)+strings.Repeat("more text\n", 10)) }()
	batch, _, err := openMbox(t, pipe).NextBatch(t.Context())
	require.NoError(t, err)
	assert.Len(t, batch, 2, "the third may not be whole yet")
}
