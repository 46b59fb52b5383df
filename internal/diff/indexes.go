package diff

import (
	"github.com/slipway/slipway/internal/diff/compare"
)

// indexes are what a comparison works out only when a rule asks. The zero value has none.
type indexes struct {
	oldItems, newItems      map[objectKey]*item
	successors              map[successorKey][]*item
	autoscaled, madeSecrets map[objectKey]bool
	workloads               []*item
	inputs                  map[*owner][]compare.Difference
}

func (c *comparison) oldByKey() map[objectKey]*item {
	if c.oldItems == nil && c.before != nil {
		c.oldItems = byKey(c.before.items)
	}
	return c.oldItems
}

func (c *comparison) newByKey() map[objectKey]*item {
	if c.newItems == nil {
		c.newItems = byKey(c.after.items)
	}
	return c.newItems
}

type successorKey struct {
	owner *owner
	groupKind
}

// successorOf returns the object that takes the place of one that leaves: its owner's only new one of that kind. It may be nil.
// All arrivals must have been seen.
func (c *comparison) successorOf(old *item) *item {
	if c.successors == nil {
		c.successors = map[successorKey][]*item{}
		for _, i := range c.arrivals {
			key := successorKey{i.owner, i.key.groupKind}
			c.successors[key] = append(c.successors[key], i)
		}
	}
	found := c.successors[successorKey{old.owner.other, old.key.groupKind}]
	if len(found) != 1 {
		return nil
	}
	return found[0]
}
