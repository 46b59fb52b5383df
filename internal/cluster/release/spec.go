package release

import (
	"cmp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxName is Helm's limit.
const maxName = 53

// Spec is an entry of a cluster's releases.
type Spec struct {
	Chart             shape.At[string]   `json:"chart" shape:"required" doc:"A Chart of the fleet; a native Helm chart, by a path that begins with ./ or ../; or with repository a third-party chart."`
	Name              shape.At[string]   `json:"name" doc:"Default: the chart's."`
	Namespace         shape.At[string]   `json:"namespace" doc:"Default: default."`
	Values            *tree.Node         `json:"values" doc:"Overrides of the chart's values. !external marks one that is supplied at install time, and !output one that Terraform supplies. !value and !format read cluster.name and cluster.params."`
	ValuesFiles       []shape.At[string] `json:"valuesFiles" doc:"Helm values files, from this file. Later ones win, and values last."`
	ValuesSecret      shape.At[string]   `json:"valuesSecret" doc:"The Secret from which Flux reads the !external and !output values, where Flux delivers the release."`
	DependsOn         []shape.At[string] `json:"dependsOn" doc:"Releases to install first, as name or namespace/name."`
	CreateNamespace   bool               `json:"createNamespace"`
	Wait              bool               `json:"wait" doc:"Holds back the releases that depend on this one until its pods are ready."`
	Timeout           shape.At[string]   `json:"timeout" doc:"How long Helm waits for each step, such as 10m."`
	RollbackOnFailure bool               `json:"rollbackOnFailure" doc:"Undoes an install or upgrade that fails. It implies wait."`
	Enabled           shape.At[bool]     `json:"enabled" doc:"false leaves the release out, and touches nothing in the cluster."`
	Installed         shape.At[bool]     `json:"installed" doc:"false makes helmfile uninstall the release."`
	Repository        shape.At[string]   `json:"repository" doc:"The https:// or oci:// address of a third-party chart."`
	Version           shape.At[string]   `json:"version" doc:"The version of a third-party chart."`
	Manifests         shape.At[string]   `json:"manifests" doc:"A file or folder, from this file, with that chart's rendered output. It joins the checks."`
}

// State says what a deploy does with a release.
type State int

// The states.
const (
	Installed State = iota
	// Uninstalled is installed: false.
	Uninstalled
	// Disabled is enabled: false.
	Disabled
)

// State returns what the spec asks for.
func (s Spec) State() State {
	switch {
	case s.Enabled.Known && !s.Enabled.Value:
		return Disabled
	case s.Installed.Known && !s.Installed.Value:
		return Uninstalled
	}
	return Installed
}

// IsPath reports whether a release's chart is the path of a native chart, and not a name.
func IsPath(chart string) bool {
	return strings.HasPrefix(chart, "./") || strings.HasPrefix(chart, "../") || chart == "." || chart == ".."
}

// IsNative reports whether the release is of a native chart in the repository.
func (s Spec) IsNative() bool { return IsPath(s.Chart.Value) && !s.Repository.Set() }

// check checks what every release has, and reports whether the release can be rendered.
func (s Spec) check(name shape.At[string], log *report.Log) bool {
	log = log.Part()
	if name.Known && (len(name.Value) > maxName || len(validation.IsDNS1123Subdomain(name.Value)) > 0) {
		log.Error(code.Invalid, name.Pos, "Helm does not take %q as the name of a release", name.Value).
			Hint("give the release a name of up to %d lower-case letters, digits, - and .", maxName)
	}
	if namespace := s.Namespace; namespace.Value != "" && len(validation.IsDNS1123Label(namespace.Value)) > 0 {
		log.Error(code.Invalid, namespace.Pos, "%q cannot be the name of a namespace", namespace.Value).
			Hint("use up to 63 lower-case letters, digits and -")
	}
	if v := s.Values; v != nil && !v.Is(tree.Unknown) && (!v.Is(tree.Map) || v.Tag != "") {
		log.Error(code.Type, v.Pos, "values takes a plain map, not %s", cmp.Or(v.Tag, v.Describe()))
	}
	return !log.Failed() && name.Known && s.Chart.Known
}

// timeout returns zero where there is none, or after an error.
func (s Spec) timeout(log *report.Log) time.Duration {
	timeout, err := time.ParseDuration(s.Timeout.Value)
	if s.Timeout.Known && (err != nil || timeout <= 0) {
		log.Error(code.Invalid, s.Timeout.Pos, "timeout takes a duration above zero, with its unit, not %q", s.Timeout.Value).
			Hint("write it as 90s, 10m or 1h30m")
		return 0
	}
	return timeout
}

// refuseRepositoryFields reports the fields that only a third-party chart has, and whether there are none.
func (s Spec) refuseRepositoryFields(log *report.Log) bool {
	kind := "a chart of the fleet"
	if s.IsNative() {
		kind = "a native chart"
	}
	refuse := func(key string, field shape.At[string]) {
		if field.Set() {
			log.Error(code.Invalid, field.Pos, "%s is for a third-party chart, but the release has no repository", key).
				Hint("add repository, or for %s remove %s", kind, key)
		}
	}
	refuse("version", s.Version)
	refuse("manifests", s.Manifests)
	return !s.Version.Set() && !s.Manifests.Set()
}
