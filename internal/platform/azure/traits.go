package azure

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const (
	aksDomain = "kubernetes.azure.com/"
	// spotKey is both the label and the taint of a Spot pool.
	spotKey = aksDomain + "scalesetpriority"
	whySpot = "as a Spot pool"
)

// readTraits lays a pool's labels and taints over its profile's, checks them, and prepares them for Azure.
func (c *compiler) readTraits(p *agentPool, resolver *pool.Resolver) {
	own := c.readOwnTraits(p)
	p.resolved = resolver.Resolve(pool.Pool{Noun: "pool", Name: p.name, Pos: p.node.Pos, Traits: own}, p.node.Get("profile"))
	p.resolved.Annotations = nil // AKS has no way to set them.

	// The profile's entries come first.
	inheritedLabels := len(p.resolved.Labels) - len(own.Labels)
	inheritedTaints := len(p.resolved.Taints) - len(own.Taints)
	c.checkTraits(p, inheritedLabels, inheritedTaints)

	p.taints = tree.NewList(p.node.Pos)
	for _, t := range p.resolved.Taints[:inheritedTaints] {
		p.taints.Items = append(p.taints.Items, tree.NewString(t.String(), t.Pos))
	}
	// The pool's own taints are copied as typed, since some may be variables.
	p.taints.Items = append(p.taints.Items, p.node.Get("nodeTaints").Elements()...)
	if p.spot() {
		p.addSpotTraits()
	}
	p.labels = p.labelMap(resolver.Prefix)

	if p.node.Get("nodeLabels") == nil && len(p.labels.Fields) == 0 {
		p.labels = nil
	}
	if p.node.Get("nodeTaints") == nil && len(p.taints.Items) == 0 {
		p.taints = nil
	}
}

// readOwnTraits returns the labels and taints that are written on the pool itself.
func (c *compiler) readOwnTraits(p *agentPool) pool.Traits {
	labels := get(p.node, "nodeLabels")
	taints := get(p.node, "nodeTaints")
	log := c.log.Part()
	own := pool.Traits{Labels: pool.ReadEntries(labels), Allocatable: pool.ReadEntries(p.node.Get("allocatable"))}
	for _, item := range taints.Elements() {
		taint, ok := readTaint(item, log)
		if ok {
			own.Taints = append(own.Taints, taint)
		}
	}
	pool.CheckTraits(own, log)
	own.Incomplete = log.Failed() || unknown(labels) || taints.HasUnknown()
	return own
}

// labelMap returns the resolved labels as nodeLabels, with the pool's variables put back.
func (p *agentPool) labelMap(prefix string) *tree.Node {
	variables := map[string]*tree.Node{}
	for _, f := range p.node.Get("nodeLabels").Entries() {
		if unknown(f.Value) {
			variables[pool.PrefixKey(prefix, f.Key)] = f.Value
		}
	}
	labels := tree.NewMap(p.node.Pos)
	for _, e := range p.resolved.Labels {
		value := variables[e.Key]
		if value == nil || !e.Unknown {
			value = tree.NewString(e.Value, e.Pos)
		}
		labels.Fields = append(labels.Fields, tree.Field{Key: e.Key, Pos: e.Pos, Value: value})
	}
	return labels
}

// addSpotTraits adds the label and taint that Azure gives a Spot pool. Without
// them the pool would read back changed, and no plan would ever be empty.
func (p *agentPool) addSpotTraits() {
	at := p.node.At("scaleSetPriority")
	taint := pool.Taint{Key: spotKey, Value: "spot", Effect: corev1.TaintEffectNoSchedule, Pos: at, Why: whySpot}
	if !slices.ContainsFunc(p.resolved.Taints, func(t pool.Taint) bool { return t.Key == spotKey && t.Effect == taint.Effect }) {
		p.taints.Items = append(p.taints.Items, tree.NewString(taint.String(), at))
	}
	label := pool.Entry{Key: spotKey, Value: "spot", Pos: at, Why: whySpot}
	added := pool.Traits{Labels: []pool.Entry{label}, Taints: []pool.Taint{taint}}
	p.resolved.Traits = added.Over(p.resolved.Traits)
}

// readTaint reads key=value:Effect.
func readTaint(n *tree.Node, log *report.Log) (pool.Taint, bool) {
	if !n.Is(tree.String) {
		return pool.Taint{}, false
	}
	effects := []string{"NoSchedule", "PreferNoSchedule", "NoExecute"}
	colon := strings.LastIndexByte(n.Text, ':')
	if colon < 0 {
		log.Error(code.AKSTaint, n.Pos, "the taint %q has no effect", n.Text).Hint("write key=value:Effect, with the effect %s", display.Or(effects))
		return pool.Taint{}, false
	}
	effect := n.Text[colon+1:]
	if !slices.Contains(effects, effect) {
		log.Error(code.AKSTaint, n.Pos, "the taint %q has the unknown effect %q", n.Text, effect).
			Hint("the effects are %s", display.And(effects)).Hint("%s", suggest.Hint(effect, effects))
		return pool.Taint{}, false
	}
	key, value, _ := strings.Cut(n.Text[:colon], "=")
	return pool.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect), Pos: n.Pos}, true
}

// checkTraits applies Azure's rules to the resolved labels and taints. The messages
// name no pool, so that a fault in a profile that many pools share is reported once.
func (c *compiler) checkTraits(p *agentPool, inheritedLabels, inheritedTaints int) {
	trace := func(f *report.Finding, inherited bool) {
		if f != nil && inherited {
			f.Note(p.node.At("profile"), "%s of %s takes it from this profile", p, report.ThisCluster)
		}
	}
	for i, e := range p.resolved.Labels {
		trace(c.checkLabel(p, e), i < inheritedLabels)
	}
	for i, t := range p.resolved.Taints {
		trace(c.checkTaint(p, t), i < inheritedTaints)
	}
}

func (c *compiler) checkLabel(p *agentPool, e pool.Entry) *report.Finding {
	const hint = "use a key under a domain of your own, such as example.org/%s"
	prefix, name, _ := strings.Cut(e.Key, "/")
	switch {
	case e.Key == spotKey && (e.Value == "spot" || e.Unknown) && mayBe(p.node.Get("scaleSetPriority"), "Spot"):
		return nil
	case hasReservedPrefix(e.Key):
		return c.log.Error(code.AKSLabel, e.Pos, "AKS refuses the node label %s: the prefix %s/ is reserved", e.Key, prefix).Hint(hint, name)
	case e.Key == "node.kubernetes.io/instance-type":
		return c.log.Error(code.AKSLabel, e.Pos, "AKS refuses the node label %s, which it sets to the VM size", e.Key).Hint(hint, name)
	case e.Key == "agentpool":
		return c.log.Error(code.AKSLabel, e.Pos, "AKS refuses the node label agentpool, which it sets to the pool's name").Hint(hint, e.Key)
	case e.Key == "storageprofile" || e.Key == "storagetier" || e.Key == "accelerator":
		return c.log.Warn(code.AKSLabel, e.Pos, "AKS sets the node label %s itself, and may refuse or replace this one", e.Key).Hint(hint, e.Key)
	}
	return nil
}

func hasReservedPrefix(key string) bool {
	if pool.Under(key, "kubelet.kubernetes.io", "node.kubernetes.io") {
		return false
	}
	return strings.HasPrefix(key, aksDomain) || pool.Under(key, "kubernetes.io", "k8s.io")
}

func (c *compiler) checkTaint(p *agentPool, t pool.Taint) *report.Finding {
	tolerated := t.Key == "CriticalAddonsOnly" || t.Effect == corev1.TaintEffectPreferNoSchedule
	alreadyReported := p.spot() && t.Key == spotKey // A System pool cannot be Spot.
	switch {
	case p.system() && !tolerated && !alreadyReported:
		return c.log.Error(code.AKSSystemPool, t.Pos, "a System pool cannot take the taint %s", t).
			Hint("it takes only the key CriticalAddonsOnly, or the effect PreferNoSchedule; move this taint to a User pool")
	case t.Value == "":
		return c.log.Warn(code.AKSTaint, t.Pos, "the taint %s has no value, and AKS documents only key=value:Effect", t).Hint("give it a value, such as true")
	}
	return nil
}
