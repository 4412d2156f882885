package plugin

import (
	"crypto/rand"
	"strconv"
)

// metaDeliveryID is the metadata key under which our scanners number their
// messages. A nacked message comes back with the same value, which lets the
// processor learn it only once even when the data has no id of its own.
const metaDeliveryID = "delivery_id"

// scannedPrefix opens the ids that our scanners give. No restart repeats them.
const scannedPrefix = "scan-"

// deliveryIDs numbers the messages of one opened source. It is not safe for
// concurrent use.
type deliveryIDs struct {
	prefix []byte // random, so a file that is read again gives new messages
	count  uint64
}

func newDeliveryIDs() *deliveryIDs {
	const randomChars, maxDigits = 16, 20 // 80 bits; a uint64
	prefix := append(make([]byte, 0, len(scannedPrefix)+randomChars+1+maxDigits), scannedPrefix...)
	prefix = append(prefix, rand.Text()[:randomChars]...)
	return &deliveryIDs{prefix: append(prefix, '-')}
}

// next returns the id of the next message.
func (d *deliveryIDs) next() string {
	d.count++
	return string(strconv.AppendUint(d.prefix, d.count, 10))
}
