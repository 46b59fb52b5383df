package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/cluster/delivery"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/fit"
	"github.com/slipway/slipway/internal/platform"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Spec is the spec of a Cluster or a ClusterProfile. Each platform checks its own block.
type Spec struct {
	Profiles    []string         `json:"profiles" doc:"ClusterProfiles to start from. Later ones win, and this document last."`
	Context     string           `json:"context" doc:"The kubeconfig context of this cluster."`
	LabelPrefix shape.At[string] `json:"labelPrefix" doc:"Put before node label keys that have no /."`
	platform.Blocks
	Params   *tree.Node               `json:"params" doc:"Data for the values of releases, which read it as cluster.params."`
	Provides fit.Provides             `json:"provides" doc:"What is installed by other means."`
	Releases []shape.At[release.Spec] `json:"releases" doc:"The charts to install."`
	Includes []shape.At[string]       `json:"includes" doc:"Files, folders, kustomize roots and entries of Flux or Argo CD that reach the cluster by other means. They are checked, never written."`
	Delivery delivery.Spec            `json:"delivery" doc:"Flux or Argo CD, where one of them installs the releases."`
}

// readSpec checks a spec, but for its platform's block. If it is incomplete, no field is required.
func readSpec(n *tree.Node, incomplete bool, log *report.Log) (spec Spec, checked *tree.Node) {
	withEmptyBlocks := n.Rewrite(func(key string, child *tree.Node) *tree.Node {
		if platform.IsBlock(key) {
			return tree.NewMap(child.Pos)
		}
		return child
	})
	checker := shape.Checker{Log: log, Tagged: shape.KeepOpenTags, Incomplete: incomplete}
	checked = checker.Check(withEmptyBlocks, shape.Of[Spec](), "spec")
	shape.Decode(checked, &spec)

	if prefix := spec.LabelPrefix; prefix.Value != "" && len(validation.IsDNS1123Subdomain(prefix.Value)) > 0 {
		log.Error(code.Invalid, prefix.Pos, "labelPrefix takes a lower-case domain name such as example.org, not %q", prefix.Value)
		// A valid stand-in keeps the same mistake from being reported at every label.
		spec.LabelPrefix.Value = "invalid.example"
	}
	spec.Params = checkParams(spec.Params, log)
	for _, entry := range checked.Get("provides", "objects").Elements() {
		if entry.IsScalar() && !namesObject(entry.Str()) {
			log.Error(code.Invalid, entry.Pos, "an object is named as Kind/name or Kind/namespace/name, not %q", entry.Text)
		}
	}
	return spec, checked
}

// checkParams returns params as plain data, or nil where there are none.
func checkParams(params *tree.Node, log *report.Log) *tree.Node {
	if params == nil || params.Is(tree.Unknown) {
		return params
	}
	checker := shape.Checker{Log: log}
	return checker.Check(params, shape.Of[map[string]*tree.Node](), "params")
}

func namesObject(text string) bool {
	parts := strings.Split(text, "/")
	return (len(parts) == 2 || len(parts) == 3) && !slices.Contains(parts, "")
}
