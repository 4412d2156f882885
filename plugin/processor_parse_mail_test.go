package plugin

import (
	"errors"
	"testing"

	"github.com/redpanda-data/benthos/v4/public/service"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benthos-topics/benthos-topics/internal/mail"
)

func TestParseMail(t *testing.T) {
	earlier := errors.New("from the scanner")
	batch := service.MessageBatch{
		service.NewMessage([]byte("not mail")),
		service.NewMessage([]byte("From: Ann <ann@example.com>\nTo: desk@example.com\nSubject: Re: Lid\n" +
			"Date: Tue, 11 Mar 2025 10:14:00 +0100\nMessage-ID: <2@x>\nAuto-Submitted: auto-replied\n\nAway.\n> old\n")),
		service.NewMessage(nil),
	}
	batch[2].SetError(earlier)
	batches, err := mailParser{}.ProcessBatch(t.Context(), batch)
	require.NoError(t, err)
	require.Equal(t, []service.MessageBatch{batch}, batches)

	raw, _ := batch[0].AsBytes()
	assert.Equal(t, "not mail", string(raw))
	assert.ErrorIs(t, batch[0].GetError(), mail.ErrNotMail)
	assert.Equal(t, earlier, batch[2].GetError())

	parsed, _ := batch[1].AsBytes()
	assert.JSONEq(t, `{"subject": "Re: Lid", "body": "Away.", "full_body": "Away.\n> old",
		"from": "ann@example.com", "from_name": "Ann", "to": ["desk@example.com"], "date": "2025-03-11T10:14:00+01:00",
		"message_id": "2@x", "in_reply_to": "", "attachments": [], "automatic": true}`, string(parsed))
	automatic, _ := batch[1].MetaGetMut(metaAutomatic)
	assert.Equal(t, true, automatic)
}
