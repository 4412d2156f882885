package imap

import (
	"math/rand/v2"
	"slices"
	"testing"

	goimap "github.com/emersion/go-imap/v2"
	"github.com/stretchr/testify/require"
)

func TestPlaceStopsAtTheFirstBatchStillOut(t *testing.T) {
	const batches = 8
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var p place
		var done []func() error
		for i := range batches {
			done = append(done, p.handOut(goimap.UID(i+1)))
		}
		acknowledged := make([]bool, batches+1)
		for _, i := range random.Perm(batches) {
			require.NoError(t, done[i]())
			acknowledged[i] = true
			require.EqualValues(t, slices.Index(acknowledged, false), p.saved.LastUID)
		}
		require.Empty(t, p.out)
	}
}

func TestAcknowledgementFromBeforeARenumberingIsIgnored(t *testing.T) {
	var p place
	done := p.handOut(9)
	renumbered, err := p.useValidity(2)
	require.NoError(t, err)
	require.True(t, renumbered)
	require.NoError(t, done())
	require.Zero(t, p.saved.LastUID)
}
