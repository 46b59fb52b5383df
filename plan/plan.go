// Package plan holds what a change to a fleet will do, and prints it for people and for programs.
package plan

import (
	"encoding/json"
	"io"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/report/display"
)

// Plan is the outcome of comparing two revisions. It holds no secret of either.
type Plan struct {
	// Changes are in order of cluster.
	Changes []Change
	// Diagnostics are the findings about the change, and those of a check that the base does not have.
	Diagnostics diag.List
	// Unchecked lists what could not be followed or compared.
	Unchecked []diag.Unchecked
	// OldFindings counts the findings of a check that the base has too.
	OldFindings int
}

// Action is what happens to something. One that is refused, or that never reaches the cluster, is still the one that the files ask for.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	// Replace deletes it and makes it anew.
	Replace Action = "replace"
	Delete  Action = "delete"
	// Orphan leaves it in place, though the files no longer have it.
	Orphan Action = "orphan"
)

// Change is what happens to one thing in one cluster.
type Change struct {
	// Cluster is the name of a Cluster. Where none gets the object, it is the path of a root,
	// an entry or a native chart, or the name of a Chart. It is empty for plain manifests.
	Cluster string `json:"cluster"`
	Action  Action `json:"action"`
	// Kind is Kubernetes' own, a type of Azure's resources, or Cluster, Release, Pool or Node.
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Release is the name of the release that has the object.
	Release string `json:"release,omitempty"`
	// Restarts says that a workload's pods are replaced.
	Restarts bool    `json:"restarts,omitempty"`
	Fields   []Field `json:"fields,omitempty"`
}

// Field is a value that changes.
type Field struct {
	// Path names an item of a list by its key, as in spec.containers[web].image, or else by its index.
	Path string
	// Old and New are as encoding/json decodes them, with int64 for whole numbers. They are nil where there is no value.
	Old, New any
	// Sensitive says that the values may be secret, and so are left out.
	Sensitive bool
}

// MarshalJSON gives path, with old and new or else sensitive.
func (f Field) MarshalJSON() ([]byte, error) {
	if f.Sensitive {
		return json.Marshal(struct {
			Path      string `json:"path"`
			Sensitive bool   `json:"sensitive"`
		}{f.Path, true})
	}
	return json.Marshal(struct {
		Path string `json:"path"`
		Old  any    `json:"old"`
		New  any    `json:"new"`
	}{f.Path, f.Old, f.New})
}

// WriteJSON prints {"changes": [...], "diagnostics": [...], "unchecked": [...]}.
func (p Plan) WriteJSON(w io.Writer) error {
	diagnostics := append(diag.List{}, p.Diagnostics...)
	for i, d := range diagnostics {
		diagnostics[i].Clusters = append([]string{}, d.Clusters...)
	}
	return display.WriteJSON(w, struct {
		Changes     []Change         `json:"changes"`
		Diagnostics diag.List        `json:"diagnostics"`
		Unchecked   []diag.Unchecked `json:"unchecked"`
	}{append([]Change{}, p.Changes...), diagnostics, append([]diag.Unchecked{}, p.Unchecked...)})
}
