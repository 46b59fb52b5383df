package fit

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report/display"
)

// plenty stands for a number of nodes or pods that has no known bound. Sums and products are cut off at it.
const plenty int64 = pool.MaxAmount

func sum(a, b int64) int64 { return min(a+b, plenty) }

func product(a, b int64) int64 {
	if b != 0 && a > plenty/b {
		return plenty
	}
	return a * b
}

// mostNodes returns a pool's nodes at its largest.
func mostNodes(p *pool.Pool) int64 {
	if !p.Count.Bounded || p.Incomplete {
		return plenty
	}
	return p.Count.Most
}

// tenant is a workload with the pools that may take it.
type tenant struct {
	*demands
	reach *reach
	// requests are those of one pod, and nil where they are not known.
	requests pool.Amounts
	replicas pods.Replicas
	// reported says that it has a finding about room, so that one mistake gives one.
	reported bool
}

// requestsOf returns what one pod takes of a node, or nil.
func (p *placement) requestsOf(w workload) pool.Amounts {
	pod := p.pods.Pod(w.Object)
	if pod == nil {
		return nil
	}
	requests := pool.Amounts{corev1.ResourcePods: 1}
	for name, q := range pod.Requests {
		if amount := pool.Amount(name, q); amount > 0 {
			requests[name] = amount
		}
	}
	for _, claim := range claimsOf(w.member) {
		if class, known := p.storage.classOf(claim); known && driverOf(class.provisioner) == (driver{cloud: pool.AKS, disk: true}) {
			requests[pool.AzureDisks]++
		}
	}
	return requests
}

// nodeShape is the nodes, among some pools, that have the same room for pods.
type nodeShape struct {
	// first is the first of the pools, and others counts the rest.
	first  *pool.Pool
	others int
	// machines are the sizes that such a node may have, and daemons what DaemonSets take of each.
	machines []pool.Machine
	daemons  pool.Amounts
	nodes    int64
}

// shapesOf returns the shapes of a listed reach.
func (p *placement) shapesOf(r *reach) []nodeShape {
	if r.shapes != nil {
		return r.shapes
	}
	byRoom := map[string]int{}
	for _, f := range r.fits {
		shape := nodeShape{first: f.Pool, machines: r.demands.machinesIn(f.Pool), daemons: p.daemons[f.index], nodes: mostNodes(f.Pool)}
		key := fmt.Sprint(shape.daemons)
		for _, m := range shape.machines {
			key += fmt.Sprint(m.Size, m.Allocatable)
		}
		if i, seen := byRoom[key]; seen {
			r.shapes[i].others++
			r.shapes[i].nodes = sum(r.shapes[i].nodes, shape.nodes)
			continue
		}
		byRoom[key] = len(r.shapes)
		r.shapes = append(r.shapes, shape)
	}
	return r.shapes
}

// machinesIn returns the sizes of a pool, less those that the pods rule out by their instance type.
func (d *demands) machinesIn(p *pool.Pool) []pool.Machine {
	if p.Incomplete {
		return []pool.Machine{{}}
	}
	sizes := p.Sizes()
	allowed := slices.DeleteFunc(slices.Clone(sizes), func(m pool.Machine) bool {
		rulesOut := func(r requirement) bool {
			isType := r.Key == corev1.LabelInstanceTypeStable || r.Key == corev1.LabelInstanceType
			return isType && !holds(r.NodeSelectorRequirement, &m.Size)
		}
		return !slices.ContainsFunc(d.terms, func(term []requirement) bool { return !slices.ContainsFunc(term, rulesOut) })
	})
	if len(allowed) == 0 {
		return sizes
	}
	return allowed
}

// room is how many pods of one kind a node holds.
type room struct {
	pods int64
	// scarce is the resource that runs out first, and machine the size with the most room.
	scarce  corev1.ResourceName
	machine pool.Machine
}

func (s nodeShape) roomFor(requests pool.Amounts) room {
	best := room{pods: -1}
	for _, m := range s.machines {
		r := room{pods: plenty, machine: m}
		for name, amount := range requests {
			has, known := m.Allocatable[name]
			count := max(has-s.daemons[name], 0) / amount
			if known && (count < r.pods || count == r.pods && name < r.scarce) {
				r.pods = count
				r.scarce = name
			}
		}
		if r.pods > best.pods || r.pods == best.pods && m.Allocatable[r.scarce] > best.machine.Allocatable[r.scarce] {
			best = r
		}
	}
	return best
}

// most returns the most that a node has of a resource, less the DaemonSets' share.
func (s nodeShape) most(name corev1.ResourceName) int64 {
	var most int64
	for _, m := range s.machines {
		has, known := m.Allocatable[name]
		if !known {
			return plenty
		}
		most = max(most, has-s.daemons[name])
	}
	return most
}

// title names the pools as the subject of a note.
func (s nodeShape) title(m pool.Machine) string {
	title := s.first.Noun + " " + s.first.Name
	if m.Size != "" {
		title += " (" + m.Size + ")"
	}
	if s.others > 0 {
		title += ", like " + display.Count(s.others, "other") + ","
	}
	return title
}

func namesIn(amounts pool.Amounts) []corev1.ResourceName { return slices.Sorted(maps.Keys(amounts)) }

// FormatAmount spells an amount of a resource as people write it: 3860m, 4 or 11.9Gi.
func FormatAmount(name corev1.ResourceName, amount int64) string {
	isBytes := name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
	inUnits := func(unit float64, suffix string) string {
		return strconv.FormatFloat(math.Floor(float64(amount)/unit*100)/100, 'f', -1, 64) + suffix
	}
	switch {
	case name == corev1.ResourceCPU && amount%1000 == 0:
		return strconv.FormatInt(amount/1000, 10)
	case name == corev1.ResourceCPU:
		return strconv.FormatInt(amount, 10) + "m"
	case isBytes && amount >= 1<<30:
		return inUnits(1<<30, "Gi")
	case isBytes && amount >= 1<<20:
		return inUnits(1<<20, "Mi")
	}
	return strconv.FormatInt(amount, 10)
}

// amountOf is FormatAmount with the resource's name, as in "4 of cpu".
func amountOf(name corev1.ResourceName, amount int64) string {
	switch name {
	case corev1.ResourcePods:
		return display.Count(int(amount), "pod slot")
	case pool.AzureDisks:
		return display.Count(int(amount), "data disk")
	}
	return FormatAmount(name, amount) + " of " + string(name)
}
