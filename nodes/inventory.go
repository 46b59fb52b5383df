package nodes

import (
	"errors"
	"fmt"
	"slices"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/platform/pool"
	"github.com/slipway/slipway/internal/report"
)

// Inventory is the resolved nodes of one cluster: profiles, label prefix and
// default SSH settings are already applied. Get one from a fleet, or make its
// nodes with a [Resolver].
type Inventory struct {
	// Cluster is the name that each Node's ledger carries.
	Cluster string `json:"cluster"`
	// Context is the cluster's kubeconfig context, and may be empty.
	Context string `json:"context,omitempty"`
	Nodes   []Node `json:"nodes"`
}

// Controllers returns the nodes that run the control plane, in order.
func (inv Inventory) Controllers() []Node { return inv.with(Role.IsController) }

// Workers returns the nodes that run workloads, in order.
func (inv Inventory) Workers() []Node { return inv.with(Role.IsWorker) }

func (inv Inventory) with(role func(Role) bool) []Node {
	var found []Node
	for _, n := range inv.Nodes {
		if role(n.Role) {
			found = append(found, n)
		}
	}
	return found
}

// PrimaryController returns the first controller, if there is one.
func (inv Inventory) PrimaryController() (Node, bool) {
	for _, n := range inv.Nodes {
		if n.Role.IsController() {
			return n, true
		}
	}
	return Node{}, false
}

// Validate returns what makes the inventory unfit for a sync: a missing or
// repeated name, an unresolved profile, or an entry that the API server would
// refuse. An inventory that came from a fleet has passed these checks and more.
func (inv Inventory) Validate() error {
	var faults []error
	if inv.Cluster == "" {
		faults = append(faults, errors.New("the inventory names no cluster"))
	}
	seen := make(map[string]bool, len(inv.Nodes))
	for _, n := range inv.Nodes {
		for _, fault := range n.faults() {
			faults = append(faults, fmt.Errorf("node %q: %s", n.Name, fault))
		}
		if seen[n.Name] {
			faults = append(faults, fmt.Errorf("node %q is listed twice", n.Name))
		}
		seen[n.Name] = true
	}
	return errors.Join(faults...)
}

func (n Node) faults() []string {
	var faults []string
	if n.Name == "" {
		faults = append(faults, "it has no name")
	}
	if !n.Role.IsController() && !n.Role.IsWorker() {
		faults = append(faults, fmt.Sprintf("%q is not a role", n.Role))
	}
	if n.Profile != "" {
		faults = append(faults, fmt.Sprintf("its profile %q is not resolved", n.Profile))
	}
	for _, t := range n.Taints {
		if !slices.Contains([]Effect{NoSchedule, PreferNoSchedule, NoExecute}, t.Effect) {
			faults = append(faults, fmt.Sprintf("%q is not a taint's effect", t.Effect))
		}
	}
	log := report.New()
	pool.CheckTraits(traits(n.own()), log)
	for _, d := range log.Diagnostics(report.Options{}) {
		if d.Severity == diag.Error {
			faults = append(faults, d.Message)
		}
	}
	return faults
}
