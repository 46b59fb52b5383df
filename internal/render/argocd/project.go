package argocd

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkProject warns of what the Application's AppProject does not permit. A global project may, so it is no error.
func (f *follower) checkProject(sources []*tree.Node) {
	name := f.Spec.Get("project")
	if name.Str() == "" || !apply.IsKnown(name) {
		return
	}
	ref := apply.Reference{Kind: "AppProject", Name: name.Text, At: name.Pos, NamespaceAt: name.Pos, IsData: true}
	project := f.Cluster.Find(f.Home, ref)
	if project == nil {
		if name.Text != "default" {
			f.Missing = append(f.Missing, ref)
		}
		return
	}
	spec := known.Spec(apply.Unmarked(project))
	if spec.HasUnknown() {
		return
	}
	for _, source := range sources {
		address := source.Get("repoURL")
		permits := func(pattern *tree.Node) bool {
			return mayMatch(pattern.Str(), address.Str()) || mayMatch(bare(pattern.Str()), bare(address.Str()))
		}
		if address.IsScalar() && !slices.ContainsFunc(spec.Get("sourceRepos").Elements(), permits) {
			f.Log.Warn(code.ArgoProject, address.Pos, "project %s does not permit the repository %s", name.Text, apply.WithoutCredentials(address.Text)).
				Note(spec.At("sourceRepos"), "it permits these").Hint("add it to sourceRepos")
		}
	}
	destination := f.Spec.Get("destination")
	permits := func(allowed *tree.Node) bool {
		for _, key := range []string{"server", "name"} {
			// A cluster that is named one way may be the one that is permitted the other way.
			if allowed.Get("server").IsSet() != allowed.Get("name").IsSet() && allowed.Get(key).IsSet() && !mayMatch(allowed.Get(key).Str(), destination.Get(key).Str()) {
				return false
			}
		}
		return mayMatch(allowed.Get("namespace").Str(), f.Default)
	}
	if !destination.HasUnknown() && !slices.ContainsFunc(spec.Get("destinations").Elements(), permits) {
		f.Log.Warn(code.ArgoProject, destination.At("namespace"), "project %s does not permit this destination", name.Text).
			Note(spec.At("destinations"), "it permits these").Hint("add it to destinations")
	}
}

// bare returns an address without its scheme, port and .git.
func bare(address string) string { return apply.Normalize(strings.TrimPrefix(address, "oci://")) }

// mayMatch reports whether a project's pattern may permit a text. A denial is taken to permit the rest.
func mayMatch(pattern, text string) bool {
	return text == "" || apply.HasMark(text) || strings.HasPrefix(pattern, "!") || matches(pattern, text)
}
