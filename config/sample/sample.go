// Package sample embeds the sample tickets, which README.md describes.
package sample

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"time"
)

//go:embed tickets.jsonl
var lines []byte

// A Ticket is one line of tickets.jsonl.
type Ticket struct {
	ID                             string    `json:"ticket_id"`
	CreatedAt                      time.Time `json:"created_at"`
	Customer, Subject, Body, Queue string
}

// Tickets returns the tickets, oldest first.
func Tickets() (tickets []Ticket, err error) {
	for line := range bytes.Lines(lines) {
		var t Ticket
		if err := json.Unmarshal(line, &t); err != nil {
			return nil, fmt.Errorf("tickets.jsonl:%d: %w", len(tickets)+1, err)
		}
		tickets = append(tickets, t)
	}
	return tickets, nil
}
