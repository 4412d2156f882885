// Package broker holds what the NATS and Kafka components agree on: how
// headers and metadata map to each other, their common fields, and how a
// batch reports the messages that failed.
//
// A header can never pose as an input's own metadata, and that metadata never
// leaves as a header, so a delivery id always names the last hop.
package broker

import (
	"strings"

	"github.com/redpanda-data/benthos/v4/public/service"
)

// The metadata that the inputs set.
const (
	MetaDeliveryID     = "delivery_id"
	MetaNATSSubject    = "nats_subject"
	MetaNATSSequence   = "nats_sequence"
	MetaNATSDeliveries = "nats_deliveries"
	MetaKafkaTopic     = "kafka_topic"
	MetaKafkaPartition = "kafka_partition"
	MetaKafkaOffset    = "kafka_offset"
	MetaKafkaKey       = "kafka_key"
)

const (
	errorHeader = "benthos_error"
	// An error may quote the body, and must not make the message too large to send.
	maxErrorBytes = 1024
)

func isBookkeeping(key string) bool {
	switch key {
	case MetaDeliveryID, MetaNATSSubject, MetaNATSSequence, MetaNATSDeliveries,
		MetaKafkaTopic, MetaKafkaPartition, MetaKafkaOffset, MetaKafkaKey:
		return true
	}
	return false
}

// isControl reports whether a header instructs a NATS server. Passed on, a
// Nats-Msg-Id could make the next stream discard the message as a duplicate.
func isControl(key string) bool {
	const prefix = "Nats-"
	return len(key) >= len(prefix) && strings.EqualFold(key[:len(prefix)], prefix)
}

// isCredential reports whether a key holds a caller's login, which the HTTP
// inputs copy into metadata with the other request headers.
func isCredential(key string) bool {
	return key == "Authorization" || key == "Proxy-Authorization" || key == "Cookie"
}

// ReadHeader makes a received header metadata. The values of a repeated header
// are joined with commas, as in HTTP.
func ReadHeader(msg *service.Message, name, value string) {
	if isBookkeeping(name) {
		return
	}
	if earlier, ok := msg.MetaGet(name); ok {
		value = earlier + ", " + value
	}
	msg.MetaSetMut(name, value)
}

// WriteHeaders calls add for each header that msg should carry. Values have
// Benthos's own text form, in which lists and objects are JSON.
func WriteHeaders(msg *service.Message, filter *service.MetadataExcludeFilter, add func(name, value string)) {
	failure := msg.GetError()
	_ = filter.Walk(msg, func(key, value string) error {
		superseded := failure != nil && key == errorHeader
		if !isBookkeeping(key) && !isControl(key) && !isCredential(key) && !superseded {
			add(key, value)
		}
		return nil
	})
	if failure != nil {
		text := failure.Error()
		add(errorHeader, strings.ToValidUTF8(text[:min(len(text), maxErrorBytes)], ""))
	}
}
