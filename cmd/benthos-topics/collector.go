package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector gives the heap 40 MB of room between collections, and less as it fills, unless GOGC is set.
// Go's default room is the size of the live heap: too little for a young model, which is then
// scanned every few thousand messages, and too much while a snapshot holds a copy of a full one.
func paceCollector() {
	const mostRoom, usualHeap, leastPercent, mostPercent = 40 << 20, 64 << 20, 30, 1000
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	size := int64(live[0].Value.Uint64()) + 1
	debug.SetGCPercent(int(min(max(100*min(mostRoom, usualHeap-size)/size, leastPercent), mostPercent)))
	// The cleanup of an object that nothing refers to runs after the next collection.
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
