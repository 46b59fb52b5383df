package memo

import (
	"context"
	"maps"
	"sync"
)

// keptRounds is how many compiles may pass without asking for a result before it is dropped.
// A half-typed file hides part of a fleet for a few edits, and that part should not then start cold.
const keptRounds = 8

// Cache keeps results from one compile to the next. It travels in the context, since it
// changes what a stage costs and never what it gives. The zero value is ready, and it is safe for concurrent use.
type Cache struct {
	mu      sync.Mutex
	round   int
	entries map[any]*entry
}

type entry struct {
	value any
	// asked is the last round that used it.
	asked int
}

type cacheKey struct{}

// In returns a context whose stages use the cache.
func (c *Cache) In(ctx context.Context) context.Context { return context.WithValue(ctx, cacheKey{}, c) }

// From returns the cache of a context, or nil.
func From(ctx context.Context) *Cache {
	c, _ := ctx.Value(cacheKey{}).(*Cache)
	return c
}

// EndRound drops what the last compiles have not used.
func (c *Cache) EndRound() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.round++
	maps.DeleteFunc(c.entries, func(_ any, e *entry) bool { return c.round-e.asked > keptRounds })
}

// Len counts the results.
func (c *Cache) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.entries)
}

// Recall returns the result of a key, if the context has a cache that holds one. Each use gives its keys a type of their own.
func Recall[V any, K comparable](ctx context.Context, key K) (value V, found bool) {
	c := From(ctx)
	if c == nil {
		return value, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil {
		return value, false
	}
	e.asked = c.round
	return e.value.(V), true
}

// Keep stores a result, if the context has a cache. Once ctx is done it does not, since the work may have been cut short.
func Keep[V any, K comparable](ctx context.Context, key K, value V) {
	c := From(ctx)
	if c == nil || ctx.Err() != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[any]*entry{}
	}
	c.entries[key] = &entry{value: value, asked: c.round}
}

// Kept returns the result of a key from an earlier compile, or else computes and keeps it. The key must hold all that the result depends on.
func Kept[V any, K comparable](ctx context.Context, key K, compute func() V) V {
	value, found := Recall[V](ctx, key)
	if !found {
		value = compute()
		Keep(ctx, key, value)
	}
	return value
}
