package fit

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// weigh gives the tenants their requests, and works out what DaemonSets take of each pool's nodes.
// It returns the tenants that can be weighed, which is none where no pool has a known size.
func (p *placement) weigh() []*tenant {
	if !slices.ContainsFunc(p.pools, func(one pool.Pool) bool { return len(one.Machines)+len(one.Allocatable) > 0 }) {
		return nil
	}
	var weighed []*tenant
	for _, t := range p.tenants {
		t.requests = p.requestsOf(t.workload)
		if t.requests != nil && p.listPools(t) {
			weighed = append(weighed, t)
		}
	}
	for _, t := range weighed {
		if t.Kind == "DaemonSet" {
			p.addDaemonSet(t)
		}
	}
	return weighed
}

// listPools lists a tenant's pools. If that is past the budget, it counts the tenant as unchecked.
func (p *placement) listPools(t *tenant) bool {
	if p.list(t.reach) {
		return true
	}
	p.log.Unchecked(t.namePos(), "the room for "+t.String(), "the cluster has too many pools and different selectors", "select nodes by a label that they have")
	return false
}

// addDaemonSet takes a DaemonSet's share of each pool that it surely runs on, and reports the pools that have no room for it.
func (p *placement) addDaemonSet(t *tenant) {
	var full []nodeShape
	for _, f := range t.reach.fits {
		shape := nodeShape{first: f.Pool, machines: t.machinesIn(f.Pool), daemons: p.daemons[f.index]}
		if shape.roomFor(t.requests).pods == 0 {
			if f.sure {
				full = append(full, shape)
			}
			continue
		}
		if !f.sure || p.pods.Resizer(t.Object) != nil {
			continue
		}
		taken := pool.Amounts{}
		maps.Copy(taken, shape.daemons)
		for name, amount := range t.requests {
			taken[name] = sum(taken[name], amount)
		}
		p.daemons[f.index] = taken
	}
	if len(full) == len(t.reach.fits) {
		p.reportTooLarge(t, full)
	} else if len(full) > 0 {
		scarce := full[0].roomFor(t.requests).scarce
		finding := p.log.Warn(code.TooLarge, p.requestPos(t, scarce), "%s requests %s, so its pods would stay Pending on some nodes", t, amountOf(scarce, t.requests[scarce])).
			Hint("lower the request, or keep it off those nodes with a nodeSelector")
		noteRoom(finding, t, full)
	}
}

func (p *placement) checkCapacity() {
	var lasting []*tenant
	for _, t := range p.weigh() {
		if t.Kind == "DaemonSet" {
			continue
		}
		p.checkRoom(t)
		if !t.reported && t.replicas.Least > 0 && !p.isFiller(t) {
			lasting = append(lasting, t)
		}
	}
	p.checkTotals(lasting)
}

// checkRoom checks a workload as if it had its pools to itself, but for the DaemonSets.
func (p *placement) checkRoom(t *tenant) {
	shapes := p.shapesOf(t.reach)
	var places int64
	fitsOne := false
	for _, shape := range shapes {
		each := shape.roomFor(t.requests).pods
		fitsOne = fitsOne || each > 0
		places = sum(places, product(each, shape.nodes))
		if places > t.replicas.Least {
			p.checkDevices(t, shapes)
			return
		}
	}
	switch {
	case !fitsOne:
		p.reportTooLarge(t, shapes)
	case p.isFiller(t):
	case places == 0:
		t.reported = true
		p.log.Warn(code.Capacity, t.namePos(), "%s can run only on pools that have no nodes", t).
			Note(shapes[0].first.Count.Pos, "%s has none", shapes[0].title(pool.Machine{})).Hint("give the pool nodes, or let it scale")
	case places < t.replicas.Least:
		scarce := shapes[0].roomFor(t.requests).scarce
		finding := p.reportRoom(t, scarce, code.Capacity, t.replicas.Pos, "%s has %d replicas, and at their largest its pools have room for %d", t, t.replicas.Least, places).
			Hint("lower the replicas or the requests, or let the pools have more nodes")
		noteNodes(finding, t, shapes)
	case pods.MustSurge(t.Object, t.replicas.Least):
		noteNodes(p.reportStuckRollout(t, "its pools have room for only its "+display.Count(int(places), "replica")), t, shapes)
	}
}

// isFiller reports whether a workload's priority is below the default, as that of pods which only hold room for others.
func (p *placement) isFiller(t *tenant) bool {
	for _, class := range p.clusterWide("PriorityClass", t.podSpec().Get("priorityClassName").Str()) {
		if value, _ := class.Defaulted.Get("value").Int(); value < 0 {
			return true
		}
	}
	return false
}

func (p *placement) reportStuckRollout(t *tenant, why string) *report.Finding {
	t.reported = true
	return p.log.Warn(code.Rollout, pods.StrategyPos(t.Object), "a rollout of %s would hang: it starts a new pod before it stops an old one, and %s", t, why).
		Hint("set strategy.rollingUpdate.maxUnavailable to 1, or use the strategy Recreate")
}

func (p *placement) requestPos(t *tenant, name corev1.ResourceName) tree.Pos {
	return p.pods.Pod(t.Object).PosOf(name)
}

func (p *placement) reportTooLarge(t *tenant, shapes []nodeShape) {
	scarce := shapes[0].roomFor(t.requests).scarce
	finding := p.reportRoom(t, scarce, code.TooLarge, p.requestPos(t, scarce), "%s requests %s, and no node that it may run on has room for it", t, amountOf(scarce, t.requests[scarce])).
		Hint("lower the request, or add a pool of larger machines")
	if pool.IsGPU(scarce) && shapes[0].most(scarce) == 0 {
		finding.Hint("add a pool with such GPUs, and let the pods select it and tolerate its taints")
	}
	noteRoom(finding, t, shapes)
	if limitRange := p.pods.Pod(t.Object).Range; limitRange != nil {
		finding.Note(limitRange.Defaulted.At("metadata", "name"), "LimitRange %s fills in what its containers leave out", limitRange.Name)
	}
}

// reportRoom logs that a workload lacks room. scarce is the resource that it lacks, and may be empty.
func (p *placement) reportRoom(t *tenant, scarce corev1.ResourceName, c code.Code, at tree.Pos, format string, args ...any) *report.Finding {
	t.reported = true
	doubt, inDoubt := p.doubtAboutRoom(t, scarce)
	severity := diag.Error
	if inDoubt {
		severity = diag.Warning
	}
	finding := p.log.Add(severity, c, at, format, args...)
	if doubt.note != "" {
		finding.Note(doubt.at, "%s", doubt.note)
	}
	return finding
}

// noteRoom says, for each shape, what a node has of the resource that it lacks.
func noteRoom(finding *report.Finding, t *tenant, shapes []nodeShape) {
	for _, shape := range shapes[:min(len(shapes), maxReasons)] {
		r := shape.roomFor(t.requests)
		text := "has " + amountOf(r.scarce, r.machine.Allocatable[r.scarce]) + " for pods"
		if taken := shape.daemons[r.scarce]; taken > 0 {
			text += ", of which DaemonSets take " + FormatAmount(r.scarce, taken)
		}
		finding.Note(r.machine.Pos, "%s %s", shape.title(r.machine), text)
	}
}

func noteNodes(finding *report.Finding, t *tenant, shapes []nodeShape) {
	for _, shape := range shapes[:min(len(shapes), maxReasons)] {
		r := shape.roomFor(t.requests)
		finding.Note(shape.first.Count.Pos, "%s has %s for %s of %s on each",
			shape.title(r.machine), amountOf(r.scarce, shape.most(r.scarce)), display.Count(int(r.pods), "pod"), FormatAmount(r.scarce, t.requests[r.scarce]))
	}
}

// checkDevices warns of a device or of huge pages that none of the nodes lists, where the files say what they all have.
func (p *placement) checkDevices(t *tenant, shapes []nodeShape) {
	for name := range t.requests {
		if !strings.Contains(string(name), "/") && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			continue
		}
		mayHave := func(s nodeShape) bool {
			_, listed := s.machines[0].Allocatable[name]
			return listed || len(s.first.Machines) > 0 || len(s.first.Allocatable) == 0 || s.first.Incomplete
		}
		if !slices.ContainsFunc(shapes, mayHave) {
			p.log.Warn(code.TooLarge, p.requestPos(t, name), "%s requests %s, which no node that it may run on lists as allocatable", t, name).
				Note(shapes[0].machines[0].Pos, "%s lists its resources here", shapes[0].title(pool.Machine{})).Hint("if a device plugin adds it, list it under the node's allocatable")
		}
	}
}
