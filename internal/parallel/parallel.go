// Package parallel spreads work over the cores and keeps its order.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Each calls do for every index below n, and returns when all have returned. A panic in one goes to the caller.
func Each(n int, do func(i int)) {
	var next atomic.Int64
	var fault atomic.Pointer[string]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				fault.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	if cause := fault.Load(); cause != nil {
		panic(*cause)
	}
}

// Do calls the steps side by side.
func Do(steps ...func()) { Each(len(steps), func(i int) { steps[i]() }) }

// Map returns do's result for every item, in the items' order.
func Map[In, Out any](items []In, do func(In) Out) []Out {
	out := make([]Out, len(items))
	Each(len(items), func(i int) { out[i] = do(items[i]) })
	return out
}
