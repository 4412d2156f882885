package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector gives the heap a steady 40 MB of room between collections, unless GOGC is set.
// Go's default room is the size of the live heap: too little for a young model, which is then
// scanned every few thousand messages, and too much while a snapshot holds a copy of a full one.
func paceCollector() {
	const room, leastPercent, mostPercent = 40 << 20, 50, 1000
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*room/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	// The cleanup of an object that nothing refers to runs after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
