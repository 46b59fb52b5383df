package report

import (
	"context"

	"github.com/slipway/slipway/internal/memo"
)

// KeptIfQuiet is memo.Kept for a step that logs. A result is kept only where the step had nothing to say, as for nearly
// every object. Any other step runs each time, so that its findings get what the caller's view adds to them.
func KeptIfQuiet[V any, K comparable](ctx context.Context, log *Log, key func() K, step func(*Log) V) V {
	if memo.From(ctx) == nil {
		return step(log)
	}
	k := key()
	if value, found := memo.Recall[V](ctx, k); found {
		return value
	}
	value, isQuiet := Try(ctx, log, step)
	if isQuiet {
		memo.Keep(ctx, k, value)
	}
	return value
}

// Try runs a step, and reports whether its result may be kept: whether there is a cache, and the step had nothing to say.
func Try[V any](ctx context.Context, log *Log, step func(*Log) V) (value V, isQuiet bool) {
	if memo.From(ctx) == nil {
		return step(log), false
	}
	trial := New()
	value = step(trial)
	if len(trial.findings)+len(trial.secrets)+len(trial.unchecked)+len(trial.excuses)+len(trial.advice) > 0 {
		return step(log), false
	}
	return value, true
}
