package azure

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/azure/arm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// allPools stands for every pool in a path: agentPoolProfiles[*].count.
const allPools = "*"

// ignoreEntry reads one item of ignoreChanges.
type ignoreEntry struct {
	*compiler
	node        *tree.Node
	poolsByName map[string]*agentPool
}

func (c *compiler) readIgnoreChanges() {
	if c.version == nil {
		return
	}
	poolsByName := map[string]*agentPool{}
	for _, p := range c.pools {
		poolsByName[p.name] = p
	}
	for _, item := range c.spec.Get("ignoreChanges").Elements() {
		if item.Is(tree.String) {
			ignoreEntry{compiler: c, node: item, poolsByName: poolsByName}.read()
		}
	}
}

// ignores reports whether ignoreChanges covers the cluster's value under keys.
func (c *Cluster) ignores(keys ...string) bool {
	return slices.ContainsFunc(c.ignored, func(p Path) bool { return p.Covers(keys...) })
}

// ignoresPart reports whether ignoreChanges covers the value under keys, or any part of it.
func (c *Cluster) ignoresPart(keys ...string) bool {
	return slices.ContainsFunc(c.ignored, func(p Path) bool { return p.Touches(keys...) })
}

func (c *Cluster) ignoresInPool(p *agentPool, property string) bool {
	ignored := slices.Concat(c.ignoredInPools, p.ignored)
	return slices.ContainsFunc(ignored, func(path Path) bool { return path.Covers("properties", property) })
}

// errorUnlessIgnored returns the severity of a fault that rests on the cluster's value
// under keys. If that value is ignored, the running cluster may well have another.
func (c *Cluster) errorUnlessIgnored(keys ...string) diag.Severity {
	if c.ignores(keys...) {
		return diag.Warning
	}
	return diag.Error
}

func (e ignoreEntry) fail(format string, args ...any) *report.Finding {
	return e.log.Error(code.AKSIgnoreChanges, e.node.Pos, "cannot ignore changes to %s: %s", e.node.Text, fmt.Sprintf(format, args...))
}

func (e ignoreEntry) read() {
	steps, ok := parsePath(e.node.Text)
	if !ok {
		e.fail("it is not a path").Hint(`write it like networkProfile.outboundType, agentPoolProfiles[apps].count or tags["cost.centre"]`)
		return
	}
	// kubernetesVersion, properties.kubernetesVersion and body.properties.kubernetesVersion are one path.
	if len(steps) > 1 && steps[0].key == "body" {
		steps = steps[1:]
	}
	if !slices.Contains(arm.BodyFields(), steps[0].key) {
		steps = slices.Insert(steps, 0, step{key: "properties"})
	}
	if len(steps) > 1 && steps[0].key == "properties" && steps[1].key == "agentPoolProfiles" {
		e.readPool(steps[2:])
		return
	}
	path, ok := e.follow(e.version.Body, []string{"aks"}, steps)
	if !ok {
		return
	}
	if path[0].Key == "identity" && len(path) > 1 {
		e.fail("Terraform holds the identity as one block").Hint("write identity")
		return
	}
	e.ignored = append(e.ignored, path)
	if path.Covers("properties") {
		e.ignoredInPools = append(e.ignoredInPools, path)
	}
}

// readPool reads what follows agentPoolProfiles: perhaps a pool's name or index, then a path in the pool.
func (e ignoreEntry) readPool(steps []step) {
	t := arm.Lookup(e.version.Body, "properties", "agentPoolProfiles", "[]")
	var only *agentPool
	if len(steps) > 0 && e.selectsPool(steps[0], t) {
		if steps[0].key != allPools {
			only = e.findPool(steps[0])
			if only == nil {
				return
			}
		}
		steps = steps[1:]
	}
	if len(steps) > 0 && steps[0].key == "name" {
		e.fail("a pool's name is its address in Terraform").Hint("remove this entry")
		return
	}
	path, ok := e.follow(t, []string{"aks", "properties", "agentPoolProfiles", "[]"}, steps)
	if !ok {
		return
	}
	path = slices.Insert(path, 0, Segment{Kind: Attribute, Key: "properties"})
	if only == nil {
		e.ignoredInPools = append(e.ignoredInPools, path)
	} else {
		only.ignored = append(only.ignored, path)
	}
}

// selectsPool reports whether a step chooses among the pools. If a pool is named
// like a property, agentPoolProfiles.count is the property and agentPoolProfiles[count] the pool.
func (e ignoreEntry) selectsPool(s step, poolType *shape.Type) bool {
	_, isIndex := s.index()
	isName := e.poolsByName[s.key] != nil && poolType.Field(s.key) == nil
	return s.item || isIndex || isName || s.key == allPools
}

// findPool returns the pool of a name or index, or nil.
func (e ignoreEntry) findPool(s step) *agentPool {
	i, isIndex := s.index()
	if isIndex && i < len(e.pools) {
		return e.pools[i]
	}
	found := e.poolsByName[s.key]
	incomplete := len(e.pools) == 0 || e.poolsByName[""] != nil
	if found == nil && !incomplete {
		names := poolNames(e.pools[:min(len(e.pools), maxPools)])
		e.fail("there is no pool %s", s.key).Hint("name a pool, or * for all").Hint("%s", suggest.Hint(s.key, names))
	}
	return found
}

// follow checks steps against t, which is the type at the path at.
func (e ignoreEntry) follow(t *shape.Type, at []string, steps []step) (Path, bool) {
	var path Path
	for _, s := range steps {
		segment, ok := e.segment(t, at, s)
		if !ok {
			return nil, false
		}
		path = append(path, segment)
		key := segment.Key
		if segment.Kind == ListIndex {
			key = "[]"
		}
		t = t.Child(key)
		at = append(at, key)
	}
	return path, true
}

// segment checks one step into t, which is the type at the path at.
func (e ignoreEntry) segment(t *shape.Type, at []string, s step) (Segment, bool) {
	parent := at[len(at)-1]
	if parent == "autoScalerProfile" {
		s.key = autoscalerKey(t, s.key)
	}
	i, isIndex := s.index()
	f := t.Field(s.key)
	switch {
	case t.Is(shape.List) && isIndex:
		return Segment{Kind: ListIndex, Key: strconv.Itoa(i)}, true
	case t.Is(shape.List):
		e.fail("%s is a list, and Terraform takes only one item of it or the whole", parent).Hint("end the path at %s, or give an index: [0]", parent)
	case f != nil && f.ReadOnly:
		e.fail("%s is read-only, so it is never compared", s.key).Hint("remove this entry")
	case f != nil && f.Secret:
		e.log.Warn(code.AKSIgnoreChanges, e.node.Pos, "ignoring changes to %s has no effect: a secret is not in the state", e.node.Text).
			Hint("remove this entry")
	case f != nil && isIdentifier(s.key):
		return Segment{Kind: Attribute, Key: s.key}, true
	case s.key == "*":
		e.fail("Terraform takes no * here").Hint("end the path at %s to ignore all of it", parent)
	case f != nil || t.Is(shape.Any) || t.Elem != nil:
		return Segment{Kind: MapKey, Key: s.key}, true
	default:
		e.reportNoField(t, at, s.key)
	}
	return Segment{}, false
}

func (e ignoreEntry) reportNoField(t *shape.Type, at []string, key string) {
	parent := at[len(at)-1]
	names := t.FieldNames()
	if len(at) == 2 && parent == "properties" {
		names = append(names, arm.BodyFields()...)
	}
	if parent == "[]" {
		parent = "an item of " + at[len(at)-2]
	}
	// The last hint that is not empty wins.
	e.fail("%s has no field %s", parent, key).
		Hint(`a key with a period goes in brackets: tags["cost.centre"]`).
		Hint("%s", suggest.Hint(key, names)).
		Hint("%s", e.version.explainKey(at, key))
}
