package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxReasons bounds the notes of one finding; `slipway fit` shows every pool.
const maxReasons = 12

// placement checks that each workload has a pool to run on, and room in it.
type placement struct {
	*index
	*poolIndex
	// autoMode is an object that only EKS Auto Mode can serve, or nil.
	autoMode *member
	// tenants are the workloads that some pool takes.
	tenants []*tenant
	// daemons holds what DaemonSets take of one node of each pool, by the pool's index.
	daemons map[int]pool.Amounts
	// gpuSharer returns an object that may let several pods share a GPU, or nil.
	gpuSharer func() *member
}

// refusal is why one pool does not take a workload.
type refusal struct {
	outcome
	pool *pool.Pool
}

func (x *index) newPlacement() *placement {
	return &placement{
		index:     x,
		poolIndex: x.indexPools(),
		autoMode:  x.findAutoModeObject(),
		daemons:   map[int]pool.Amounts{},
		gpuSharer: sync.OnceValue(x.findGPUSharer),
	}
}

// addTenant returns the pools that may take a workload. If there are any, it becomes a tenant.
func (p *placement) addTenant(d *demands) *reach {
	r := p.reachOf(d)
	if r.runs {
		p.tenants = append(p.tenants, &tenant{demands: d, reach: r, replicas: p.pods.Replicas(d.Object)})
	}
	return r
}

func (x *index) checkPlacement() {
	p := x.newPlacement()
	workloads := x.workloads()
	if len(p.pools) == 0 && x.Platform.Cloud != pool.Metal {
		if len(workloads) > 0 && !x.Incomplete && x.Platform.Cloud != "" {
			x.log.Warn(code.NoPool, x.Pos, "no pool of %s is described, so where its workloads can run is not checked", report.ThisCluster).
				Hint("list its node groups, or release a Karpenter NodePool")
		}
		x.checkDaemonSetsAnywhere()
		return
	}
	for _, w := range workloads {
		if d := x.demandsOf(w); !d.incomplete && !p.addTenant(&d).runs {
			p.reportNoPool(&d)
		}
	}
	p.checkCapacity()
	p.checkSpread()
	for _, t := range p.tenants {
		p.checkSysctls(t)
		p.checkDiskSupport(t)
	}
}

func (p *placement) reportNoPool(d *demands) {
	var refusals []refusal
	for _, one := range p.sample(d) {
		refusals = append(refusals, refusal{p.match(d, one), one})
	}
	// A pool that refuses only for a taint comes closest, so it is named first.
	slices.SortStableFunc(refusals, taintsFirst)

	doubt, inDoubt := p.findDoubt(d, refusals)
	severity := diag.Error
	if inDoubt {
		severity = diag.Warning
	}
	at, hint := p.fix(d, refusals)
	finding := p.log.Add(severity, code.NoPool, at, "%s can run on no node pool of %s", d.workload, report.ThisCluster).
		Hint("%s", cmp.Or(doubt.hint, hint))
	if len(refusals) == 0 {
		finding.Note(p.Pos, "none of its nodes takes workloads")
	}
	noteRefusals(finding, refusals, len(refusals) < len(p.pools))
	if doubt.note != "" {
		finding.Note(doubt.at, "%s", doubt.note)
	}
}

// poolsToSearch returns those to look through for a suggestion. After many findings, that is only the first few.
func (p *placement) poolsToSearch() []pool.Pool {
	if p.maySearch() {
		return p.pools
	}
	return p.pools[:min(len(p.pools), maxSampled)]
}

func taintsFirst(a, b refusal) int {
	switch {
	case a.taint != nil && b.taint == nil:
		return -1
	case a.taint == nil && b.taint != nil:
		return 1
	}
	return 0
}

// fix returns the line that most likely needs to change, and how. The refusals have taints first.
func (p *placement) fix(d *demands, refusals []refusal) (at tree.Pos, hint string) {
	spec := d.podSpec()
	if len(refusals) == 0 {
		return spec.At("tolerations"), "add a worker to the cluster"
	}
	if closest := refusals[0]; closest.taint != nil {
		at = spec.At("tolerations")
		if len(d.terms[0]) > 0 {
			at = d.terms[0][0].pos
		}
		return at, fmt.Sprintf("to run on %s, add the toleration {key: %s, operator: Exists, effect: %s}", closest.pool.Name, closest.taint.Key, closest.taint.Effect)
	}
	if unmet := mostUnmet(refusals); unmet != nil {
		return unmet.pos, cmp.Or(unmet.hint, labelHint(*unmet, p.poolsToSearch()))
	}
	if len(d.terms) == 0 {
		return spec.At("affinity"), "give the affinity a term with at least one expression"
	}
	return d.namePos(), "add a Fargate selector that matches its pods, or list the cluster's node groups"
}

// noteRefusals says why each pool refuses, in one note for all that have the same reason. isSample says that there are more pools.
func noteRefusals(finding *report.Finding, refusals []refusal, isSample bool) {
	var firsts []refusal
	others := map[string][]string{}
	for _, r := range refusals {
		names, seen := others[r.reason]
		if seen {
			names = append(names, r.pool.Name)
		} else {
			firsts = append(firsts, r)
		}
		others[r.reason] = names
	}
	for _, r := range firsts[:min(len(firsts), maxReasons)] {
		subject := r.pool.Noun + " " + r.pool.Name
		if names := others[r.reason]; len(names) > 0 {
			subject += ", like " + display.Some(names, 8) + ","
		}
		finding.Note(r.at, "%s %s", subject, r.reason)
	}
	if isSample || len(firsts) > maxReasons {
		finding.Note(tree.Pos{}, "slipway fit shows the other pools")
	}
}

// mostUnmet returns the requirement that the most pools fail on, or nil.
func mostUnmet(refusals []refusal) *requirement {
	var most *requirement
	counts := map[*requirement]int{}
	for _, r := range refusals {
		if r.unmet == nil {
			continue
		}
		counts[r.unmet]++
		if counts[r.unmet] > counts[most] {
			most = r.unmet
		}
	}
	return most
}

func labelHint(r requirement, pools []pool.Pool) string {
	var keys, values []string
	for i := range pools {
		if label, ok := labelOf(&pools[i], r.Key); ok {
			values = append(values, label.Value)
		}
		for _, label := range pools[i].Labels {
			if strings.HasSuffix(label.Key, "/"+r.Key) {
				return "did you mean " + label.Key + "? A selector needs the key in full, with its prefix"
			}
			keys = append(keys, label.Key)
		}
	}
	if len(values) > 0 {
		return hintOr(strings.Join(r.Values, ""), values, "change the selector, or add a pool that matches it")
	}
	return cmp.Or(suggest.Hint(r.Key, keys), "label a pool; if something else adds the label, list its key under provides.nodeLabels")
}
