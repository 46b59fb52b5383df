package heap

import (
	"runtime"
	"syscall"
)

// hugeSize is how much of the heap gets huge pages. None of it is touched here.
const hugeSize = 128 << 20

// askForHugePages marks the room into which the heap will grow. Where huge pages are given only on request,
// as on Ubuntu, a seventh of a run otherwise goes to faults on small ones.
func askForHugePages() {
	_ = syscall.Madvise(make([]byte, hugeSize), syscall.MADV_HUGEPAGE) // A kernel without them refuses, and nothing is lost.
	runtime.GC()
}
