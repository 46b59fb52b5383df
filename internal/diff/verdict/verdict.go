// Package verdict is how a platform tells package diff what a change does.
// That package masks the values, and adds the clusters and the old lines.
package verdict

import (
	"fmt"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/plan"
)

// The kinds of what is not an object of Kubernetes.
const (
	KindCluster = "Cluster"
	KindRelease = "Release"
	KindPool    = "Pool"
	KindNode    = "Node"
)

// Verdict is what happens to a platform. The zero value is ready.
type Verdict struct {
	Changes  []Change
	Findings []*Finding
}

// Change is what happens to a cluster, a pool, a node or a cloud resource.
type Change struct {
	Action      plan.Action
	Kind, Name  string
	Differences []compare.Difference
}

// Finding is a finding at a difference.
type Finding struct {
	compare.Difference
	Severity      diag.Severity
	Code          code.Code
	Message, Hint string
	// Pool names the pool or node whose pods are stopped, or is empty.
	Pool string
}

// Add records a change. An update needs differences, and is dropped without.
func (v *Verdict) Add(action plan.Action, kind, name string, differences []compare.Difference) {
	if action != plan.Update || len(differences) > 0 {
		v.Changes = append(v.Changes, Change{action, kind, name, differences})
	}
}

// Refuse records an error: the platform cannot make the change.
func (v *Verdict) Refuse(at compare.Difference, format string, args ...any) *Finding {
	f := v.Warn(code.ChangePlatform, at, format, args...)
	f.Severity = diag.Error
	return f
}

// Warn records a warning.
func (v *Verdict) Warn(c code.Code, at compare.Difference, format string, args ...any) *Finding {
	f := &Finding{Difference: at, Severity: diag.Warning, Code: c, Message: fmt.Sprintf(format, args...)}
	v.Findings = append(v.Findings, f)
	return f
}

// Safely gives the safe way.
func (f *Finding) Safely(format string, args ...any) *Finding {
	f.Hint = fmt.Sprintf(format, args...)
	return f
}

// Stops says that the pods of a pool or node are stopped.
func (f *Finding) Stops(pool string) *Finding {
	f.Pool = pool
	return f
}
