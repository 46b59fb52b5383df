package slipway

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/cluster"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
)

// Object is a Kubernetes object that a cluster gets.
type Object struct {
	// Namespace is empty for a kind that has none. A name that depends on an external value is empty too.
	APIVersion, Kind, Namespace, Name string
	// Release is namespace/name, or empty for a plain manifest and for what a cluster includes.
	Release string
	// Pos is where it begins in the source.
	Pos diag.Pos

	object *kube.Object
}

// YAML returns the object as Render prints it: as written, with no defaults added, and with its secrets.
func (o Object) YAML() []byte {
	if o.object == nil {
		return nil
	}
	return o.object.Node.YAML()
}

// Objects returns those of a cluster's releases, in order of installation, and then those of its includes.
// If the fleet was compiled for that cluster alone, the plain manifests follow. If it has errors,
// these are the objects that could be worked out.
func (r *Result) Objects(cluster string) ([]Object, error) {
	c, err := r.cluster(cluster)
	if err != nil {
		return nil, err
	}
	var objects []Object
	for _, rel := range c.Releases {
		objects = r.appendObjects(objects, rel.ID(), rel.Objects)
	}
	objects = r.appendObjects(objects, "", c.Included)
	if r.fleet.Selected() != "" {
		objects = r.appendObjects(objects, "", r.fleet.Plain)
	}
	return objects, nil
}

func (r *Result) appendObjects(to []Object, release string, objects []*kube.Object) []Object {
	for _, o := range objects {
		to = append(to, Object{o.APIVersion, o.Kind, o.Namespace, o.Name, release, r.fleet.Origin(o.Node.Pos).Public(), o})
	}
	return to
}

// Render returns, as YAML, the objects that Helm would install for one release
// of a cluster, or for all where release is empty. A release is named as name or
// namespace/name. An external value stands as "<external: PATH>", and a
// third-party chart gives the objects of its manifests, or else of its vendored archive.
func (r *Result) Render(cluster, release string) ([]byte, error) {
	c, err := r.usableCluster(cluster)
	if err != nil {
		return nil, err
	}
	releases, err := selectReleases(c, release)
	if err != nil {
		return nil, err
	}
	var out []byte
	for _, rel := range releases {
		if rel.LacksArchive {
			out = fmt.Appendf(out, "# Release %s is left out, since its archive is missing: run slipway vendor.\n", rel.ID())
		} else if rel.Spec.Repository.Set() && rel.Helm == nil && !rel.Spec.Manifests.Set() {
			out = fmt.Appendf(out, "# Release %s is left out, since its chart is not vendored: run slipway vendor, or give it manifests.\n", rel.ID())
		}
		if rel.Incomplete {
			out = fmt.Appendf(out, "# Release %s may have further objects, which depend on external values.\n", rel.ID())
		}
		for _, o := range rel.Objects {
			out = fmt.Appendf(out, "---\n# Release: %s\n%s", rel.ID(), o.Node.YAML())
		}
	}
	return out, nil
}

// renderRoot prints a root's objects, below a comment for each part that they lack.
func (r *Result) renderRoot(root *manifest.Set) []byte {
	var out []byte
	for _, part := range r.report.Unchecked {
		if root.Incomplete {
			out = fmt.Appendf(out, "# Left out, with the objects that it may change: %s\n", display.Escape(part.What))
		}
	}
	for _, o := range root.Objects {
		out = fmt.Appendf(out, "---\n%s", o.Node.YAML())
	}
	return out
}

// renderEntry prints all that an entry comes to. Comments say what applies each object, and what is left out.
func (r *Result) renderEntry() []byte {
	var out []byte
	for _, c := range r.fleet.Entries() {
		for _, g := range c.Groups {
			by := ""
			if g.By != nil {
				by = display.Escape(strings.TrimSuffix(g.By.ID()+" to "+c.Destination, " to "))
			}
			if g.Incomplete {
				out = fmt.Appendf(out, "# Objects of %s are left out: slipway check --verbose says why.\n", cmp.Or(by, "the entry"))
			}
			for _, o := range g.Objects {
				out = fmt.Appendf(out, "---\n# Applied by: %s\n%s", cmp.Or(by, "hand"), o.Node.YAML())
			}
		}
	}
	return out
}

func selectReleases(c *cluster.Cluster, name string) ([]*release.Release, error) {
	if name == "" {
		return c.Releases, nil
	}
	var selected []*release.Release
	var names []string
	for _, r := range c.Releases {
		names = append(names, r.Name, r.ID())
		if name == r.Name || name == r.ID() {
			selected = append(selected, r)
		}
	}
	if selected == nil {
		hint := cmp.Or(suggest.Hint(name, names), "it has "+display.Count(len(c.Releases), "release"))
		return nil, fmt.Errorf("cluster %s has no release %s; %s", c.Name, name, hint)
	}
	return selected, nil
}

// Render compiles the fleet for one cluster, and returns what [Result.Render] does.
// The cluster's name may be empty if there is only one. Where the input declares no
// Cluster, it returns the objects of a kustomize root, or all that an entry of Flux or Argo CD comes to: the only one, or the one whose path is given in place of the name.
// Where it is one native chart, it returns that chart's objects, with Options.Values laid over each other.
func (f *Fleet) Render(cluster, release string, opts Options) ([]byte, diag.List, error) {
	r, err := f.compileFor(cluster, opts, purpose{oneCluster: true, orRoot: release == "", acting: true})
	if err != nil {
		return nil, r.Report().Diagnostics, err
	}
	if r.fleet.SelectedEntry() && release == "" {
		return r.renderEntry(), r.Report().Diagnostics, nil
	}
	if root := r.fleet.Root(); root != nil {
		return r.renderRoot(root), r.Report().Diagnostics, nil
	}
	out, err := r.Render("", release)
	return out, r.Report().Diagnostics, err
}

// Merged returns, as YAML, a cluster with its profiles merged in, and beside each value the
// file and line that set it. Secrets are masked. It does so for a cluster with mistakes too.
func (r *Result) Merged(cluster string) ([]byte, error) {
	c, err := r.cluster(cluster)
	if err != nil {
		return nil, err
	}
	return c.Show(r.fleet.Secrets()), nil
}

// Merged returns what [Result.Merged] does, with the diagnostics of the cluster and its profiles, and none of a chart.
// The cluster's name may be empty if there is only one.
func (f *Fleet) Merged(cluster string, opts Options) ([]byte, diag.List, error) {
	platform, verdict := f.compileFor(cluster, opts, purpose{oneCluster: true, platformsOnly: true})
	diagnostics := platform.Report().Diagnostics
	if platform.Report().Clusters == 0 {
		return nil, diagnostics, verdict
	}
	// Only the charts say which values are secret. CRDs have no part in that.
	opts.CRDs = nil
	whole, err := f.compileFor(cluster, opts, purpose{oneCluster: true})
	if whole == nil {
		return nil, diagnostics, err
	}
	out, err := whole.Merged("")
	return out, diagnostics, cmp.Or(err, verdict)
}
