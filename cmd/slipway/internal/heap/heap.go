// Package heap lets the heap grow to 68 MB before the collector first runs.
// A run is short, and would otherwise collect at 4, 8, 16, 32 and 64 MB.
//
// It acts on import, because the Kubernetes packages allocate 3 MB as they
// start: by main, a tenth of a small build has gone to the first collection.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(-1)
	askForHugePages()
	debug.SetGCPercent(1700)
	// The first collection finds this array unreachable, and sets the pace from then on: most of the heap stays live.
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 200)
}
