package fit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const required = "requiredDuringSchedulingIgnoredDuringExecution"

// domains is the values that a label, such as the zone, takes on some pools.
type domains struct {
	// most is the most that there can be. It is plenty if a node may lack the label, since no rule binds pods there.
	most int64
	// values holds those that are known, and exact says that there are no others.
	values map[string]bool
	exact  bool
}

// domainsOf returns the domains of a listed reach.
func (p *placement) domainsOf(r *reach, key string) domains {
	d, done := r.domains[key]
	if !done {
		d = p.countDomains(r.fits, r.demands.terms, key)
		if r.domains == nil {
			r.domains = map[string]domains{}
		}
		r.domains[key] = d
	}
	return d
}

// countDomains leaves out the values that none of the terms takes. Without terms, it counts all.
func (p *placement) countDomains(fits []fitting, terms [][]requirement, key string) domains {
	d := domains{values: map[string]bool{}, exact: true}
	var nodes, unnamed int64
	for _, f := range fits {
		most := mostNodes(f.Pool)
		if most == 0 {
			continue
		}
		nodes = sum(nodes, most)
		values := valuesOf(f.Pool, key)
		switch {
		case f.Incomplete || isFargate(*f.Pool) || values == nil && !p.surelyHas(f.Pool, key):
			return domains{most: plenty}
		case values == nil:
			unnamed = sum(unnamed, most)
			d.exact = false
		}
		for _, value := range values {
			d.values[value] = true
		}
	}
	maps.DeleteFunc(d.values, func(value string, _ bool) bool {
		rulesOut := func(r requirement) bool { return r.Key == key && !holds(r.NodeSelectorRequirement, &value) }
		return len(terms) > 0 && !slices.ContainsFunc(terms, func(term []requirement) bool { return !slices.ContainsFunc(term, rulesOut) })
	})
	d.most = min(nodes, sum(int64(len(d.values)), unnamed))
	return d
}

// valuesOf returns the values that a label may have in a pool, or nil if the files do not list them.
func valuesOf(p *pool.Pool, key string) []string {
	if label, present := labelOf(p, key); present && !label.Unknown {
		return []string{label.Value}
	}
	for _, r := range p.Requirements {
		if r.Key == key && r.Operator == corev1.NodeSelectorOpIn {
			return r.Values
		}
	}
	return nil
}

// surelyHas reports whether every node of a pool has a label.
func (p *placement) surelyHas(one *pool.Pool, key string) bool {
	_, present := labelOf(one, key)
	return present || key == corev1.LabelHostname || key == corev1.LabelTopologyZone && p.Platform.Cloud != pool.Metal
}

// countOf names so many domains of a key: "3 nodes", "2 zones" or "4 values of rack".
func countOf(n int64, key string) string {
	switch key {
	case corev1.LabelHostname, nodeName:
		return display.Count(int(n), "node")
	case corev1.LabelTopologyZone:
		return display.Count(int(n), "zone")
	}
	return display.Count(int(n), "value") + " of " + key
}

// exclusion is a rule by which a domain holds only one of some pods: an anti-affinity to their own kind, or a host port.
type exclusion struct {
	// id is the same for all workloads whose pods exclude each other by it.
	id, key string
	// name is what a message calls it.
	name string
	at   tree.Pos
	// spansRevisions says that a new pod also shuns the old ones.
	spansRevisions bool
}

// antiAffinities returns the required ones by which a workload's pods shun each other.
func (w workload) antiAffinities() []exclusion {
	var found []exclusion
	for _, term := range w.podSpec().Get("affinity", "podAntiAffinity", required).Elements() {
		selector := term.Get("labelSelector")
		if term.HasUnknown() || term.Get("mismatchLabelKeys") != nil || !coversOwnNamespace(term, w) || !w.isSelectedBy(selector) {
			continue
		}
		key := term.Get("topologyKey").Str()
		e := exclusion{key: key, name: "anti-affinity", at: term.Pos, spansRevisions: term.Get("matchLabelKeys") == nil}
		e.id = fmt.Sprint(w.Namespace, " ", key, " ", selector.Value())
		if !e.spansRevisions {
			e.id += w.String()
		}
		found = append(found, e)
	}
	return found
}

func coversOwnNamespace(term *tree.Node, w workload) bool {
	listed := term.Get("namespaces").Elements()
	selector := term.Get("namespaceSelector")
	isOwn := func(n *tree.Node) bool { return n.Str() == w.Namespace }
	return len(listed) == 0 && !selector.IsSet() || selector.Is(tree.Map) && len(selector.Fields) == 0 || slices.ContainsFunc(listed, isOwn)
}

// hostPorts returns the ports of the node that a workload's pods take.
func (w workload) hostPorts() []exclusion {
	var found []exclusion
	onHost := w.podSpec().Get("hostNetwork").True()
	containers := slices.Clone(w.podSpec().Get("containers").Elements())
	for _, initial := range w.podSpec().Get("initContainers").Elements() {
		if initial.Get("restartPolicy").Str() == string(corev1.ContainerRestartPolicyAlways) {
			containers = append(containers, initial)
		}
	}
	for _, container := range containers {
		for _, port := range container.Get("ports").Elements() {
			taken := port.Get("hostPort")
			if onHost {
				taken = port.Get("containerPort")
			}
			if number, _ := taken.Int(); number > 0 && !port.HasUnknown() {
				address := strings.TrimPrefix(port.Get("hostIP").Str(), "0.0.0.0")
				name := fmt.Sprint("host port ", number)
				found = append(found, exclusion{id: fmt.Sprint(name, port.Get("protocol").Str(), address), key: nodeName, name: name, at: taken.Pos, spansRevisions: true})
			}
		}
	}
	return found
}

// rival is a workload with one of its exclusions.
type rival struct {
	*tenant
	rule exclusion
}

// rivalries groups workloads by the exclusions that they share.
func rivalries(tenants []*tenant) [][]rival {
	var groups [][]rival
	byID := map[string]int{}
	for _, t := range tenants {
		if t.Incomplete || t.Hook().IsSet() || t.Kind != "DaemonSet" && t.replicas.Least == 0 {
			continue
		}
		for _, rule := range slices.Concat(t.antiAffinities(), t.hostPorts()) {
			i, seen := byID[rule.id]
			if !seen {
				i = len(groups)
				byID[rule.id] = i
				groups = append(groups, nil)
			}
			if len(groups[i]) == 0 || groups[i][len(groups[i])-1].tenant != t {
				groups[i] = append(groups[i], rival{t, rule})
			}
		}
	}
	return groups
}

func (p *placement) checkSpread() {
	for _, group := range rivalries(p.tenants) {
		group = slices.DeleteFunc(group, func(r rival) bool { return r.bound || !p.listPools(r.tenant) })
		taken := p.checkDaemonSets(group)
		group = slices.DeleteFunc(group, func(r rival) bool { return r.Kind == "DaemonSet" || r.reported })
		for _, r := range group {
			p.checkExclusion([]rival{r}, taken)
		}
		group = slices.DeleteFunc(group, func(r rival) bool { return r.reported })
		if len(group) > 1 {
			p.checkExclusion(group, taken)
		}
	}
	for _, t := range p.tenants {
		for _, constraint := range t.spreadConstraints() {
			p.checkSkew(t, constraint)
		}
	}
}

// checkDaemonSets reports two of a group that want one port of the same nodes. It returns the DaemonSet that holds each pool.
func (p *placement) checkDaemonSets(group []rival) map[int]rival {
	taken := map[int]rival{}
	for _, r := range group {
		if r.Kind != "DaemonSet" || r.rule.key != nodeName {
			continue
		}
		for _, f := range r.reach.fits {
			holder, isTaken := taken[f.index]
			switch {
			case !f.sure || mostNodes(f.Pool) == 0:
			case !isTaken:
				taken[f.index] = r
			case !r.reported:
				p.reportRoom(r.tenant, "", code.Spread, r.rule.at, "%s and %s both take the %s on %s %s, so the pods of one would stay Pending", holder, r, r.rule.name, f.Noun, f.Name).
					Note(holder.rule.at, "%s takes it here", holder).Hint("give one another port, or keep them on different nodes")
			}
		}
	}
	return taken
}

// checkExclusion checks that there is a domain for each pod of a group.
func (p *placement) checkExclusion(group []rival, taken map[int]rival) {
	last := group[len(group)-1]
	var replicas int64
	for _, r := range group {
		replicas += r.replicas.Least
	}
	room, holder := p.roomIn(group, taken)
	var finding *report.Finding
	switch {
	case room == 0 && holder == nil:
		return // Its pools have no nodes at all.
	case room == 0:
		p.reportRoom(last.tenant, "", code.Spread, last.rule.at, "%s needs the %s, which %s takes on every node that it may run on", last, last.rule.name, holder).
			Note(holder.rule.at, "%s takes it here", holder).Hint("give one another port, or keep them on different nodes")
		return
	case replicas > room && len(group) == 1:
		finding = p.reportRoom(last.tenant, "", code.Spread, last.replicas.Pos, "%s has %s, and its %s leaves room for one on each of %s",
			last, display.Count(int(replicas), "replica"), last.rule.name, countOf(room, last.rule.key))
	case replicas > room:
		finding = p.reportRoom(last.tenant, "", code.Spread, last.replicas.Pos, "%s have %d pods together, and their %s leaves room for one on each of %s",
			titlesOf(group), replicas, last.rule.name, countOf(room, last.rule.key))
	case replicas == room && last.rule.spansRevisions && pods.MustSurge(last.Object, last.replicas.Least):
		p.reportStuckRollout(last.tenant, fmt.Sprintf("its %s leaves no room beyond %s", last.rule.name, countOf(room, last.rule.key))).Note(last.rule.at, "that is set here")
		return
	default:
		return
	}
	finding.Note(last.rule.at, "the %s is set here", last.rule.name).Hint("lower the replicas, add nodes, or do without the %s", last.rule.name)
	if holder != nil {
		finding.Note(holder.rule.at, "%s takes the same port on its nodes", holder)
	}
}

func titlesOf(group []rival) string {
	titles := make([]string, len(group))
	for i, r := range group {
		titles[i] = r.String()
	}
	return display.Some(titles, 4)
}

// roomIn counts the domains that a group may use, and returns a DaemonSet that keeps it from others, or nil.
func (p *placement) roomIn(group []rival, taken map[int]rival) (room int64, holder *rival) {
	first := group[0]
	if len(group) == 1 && len(taken) == 0 {
		return p.domainsOf(first.reach, first.rule.key).most, nil
	}
	var free []fitting
	seenReaches := map[*reach]bool{}
	seenPools := map[int]bool{}
	for _, r := range group {
		if seenReaches[r.reach] {
			continue
		}
		seenReaches[r.reach] = true
		for _, f := range r.reach.fits {
			if daemons, isTaken := taken[f.index]; isTaken {
				holder = &daemons
			} else if !seenPools[f.index] {
				seenPools[f.index] = true
				free = append(free, f)
			}
		}
	}
	return p.countDomains(free, nil, first.rule.key).most, holder
}

// checkDaemonSetSurge warns of a DaemonSet whose new pod must start beside the old one, which holds its host port.
func (x *index) checkDaemonSetSurge(w workload) {
	surge := w.spec().Get("updateStrategy", "rollingUpdate", "maxSurge")
	if w.Kind != "DaemonSet" || !surge.IsScalar() || strings.TrimSuffix(surge.Text, "%") == "0" || w.spec().Get("updateStrategy", "type").Str() != "RollingUpdate" {
		return
	}
	if ports := w.hostPorts(); len(ports) > 0 {
		x.log.Warn(code.Rollout, surge.Pos, "a rollout of %s would hang: it starts a new pod beside the old one, which holds the %s", w, ports[0].name).
			Note(ports[0].at, "the port is here").Hint("set maxSurge to 0, and maxUnavailable to 1")
	}
}

// checkDaemonSetsAnywhere is checkDaemonSets for nodes that are not known. Two DaemonSets that select the same nodes meet on them.
func (x *index) checkDaemonSetsAnywhere() {
	var tenants []*tenant
	for _, w := range x.workloads() {
		if w.Kind == "DaemonSet" {
			tenants = append(tenants, &tenant{demands: new(x.demandsOf(w))})
		}
	}
	for _, group := range rivalries(tenants) {
		holders := map[string]rival{}
		for _, r := range group {
			nodes := fmt.Sprint(r.terms)
			holder, isTaken := holders[nodes]
			if !isTaken {
				holders[nodes] = r
			} else if !r.incomplete && !r.reported && r.rule.key == nodeName && holder.key() != r.key() && x.together(holder.member, r.member) {
				r.reported = true
				x.log.Warn(code.Spread, r.rule.at, "%s and %s both take the %s, so the pods of one would stay Pending on the nodes that they share", holder, r, r.rule.name).
					Note(holder.rule.at, "%s takes it here", holder).Hint("give one another port, or keep them on different nodes")
			}
		}
	}
}
