// Package delivery checks how a cluster's releases reach it through Flux or Argo CD. Package emit/gitops writes them.
package delivery

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/cluster/release"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/shape"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Spec is a Cluster's delivery.
type Spec struct {
	Flux   *Flux   `json:"flux" doc:"Also write the releases as HelmReleases, to clusters/NAME/flux/."`
	ArgoCD *ArgoCD `json:"argocd" doc:"Also write the releases as Applications, to clusters/NAME/argocd/."`
}

// Source is where the output folder is kept.
type Source struct {
	RepoURL  shape.At[string] `json:"repoURL" shape:"required" doc:"The Git repository that holds the output folder."`
	Revision shape.At[string] `json:"revision" doc:"A branch, a tag or a commit. Default: main."`
	Path     shape.At[string] `json:"path" shape:"required" doc:"Where the output folder is in that repository, such as dist."`
}

// Flux is the delivery through Flux.
type Flux struct {
	Source
	Namespace shape.At[string] `json:"namespace" doc:"That of the HelmReleases, their sources and their Secrets. Default: flux-system."`
	SecretRef shape.At[string] `json:"secretRef" doc:"The Secret with the credentials for the repository, such as flux-system."`
}

// ArgoCD is the delivery through Argo CD.
type ArgoCD struct {
	Source
	Namespace   shape.At[string] `json:"namespace" doc:"That of the Applications. Default: argocd."`
	Project     shape.At[string] `json:"project" doc:"Their AppProject. Default: default."`
	Destination shape.At[string] `json:"destination" doc:"The name or the https:// address by which Argo CD knows the cluster. Default: the one that it runs in."`
}

// The folders, within a cluster's, that each tool gets.
const (
	FluxFolder   = "flux"
	ArgoCDFolder = "argocd"
)

// IsSet reports whether either tool delivers.
func (s Spec) IsSet() bool { return s.Flux != nil || s.ArgoCD != nil }

// Folder returns where the repository has the objects for a cluster, or "" where there are none.
func (s Spec) Folder(cluster string) string {
	switch {
	case s.Flux != nil:
		return path.Join(s.Flux.Output(), "clusters", cluster, FluxFolder)
	case s.ArgoCD != nil:
		return path.Join(s.ArgoCD.Output(), "clusters", cluster, ArgoCDFolder)
	}
	return ""
}

// Output returns the output folder's path from the top of the repository.
func (s Source) Output() string { return path.Clean(s.Path.Value) }

// RevisionOrDefault returns the revision.
func (s Source) RevisionOrDefault() string { return cmp.Or(s.Revision.Value, "main") }

// Check reports what keeps a cluster's releases from being delivered.
func (s Spec) Check(releases []*release.Release, log *report.Log) {
	for _, r := range releases {
		checkName("valuesSecret", r.Spec.ValuesSecret, validation.IsDNS1123Subdomain, log)
	}
	switch {
	case s.Flux != nil && s.ArgoCD != nil:
		log.Error(code.Invalid, s.ArgoCD.RepoURL.Pos, "a delivery takes flux or argocd, but not both").
			Note(s.Flux.RepoURL.Pos, "flux is here").Hint("remove one; to drop a profile's, set it to null")
	case s.Flux != nil:
		s.Flux.check(releases, log)
	case s.ArgoCD != nil:
		s.ArgoCD.check(releases, log)
	}
}

func (s Source) check(log *report.Log) {
	if address, err := url.Parse(s.RepoURL.Value); err == nil && hasCredentials(address) {
		log.Conceal(s.RepoURL.Pos, s.RepoURL.Value)
		log.Error(code.Invalid, s.RepoURL.Pos, "repoURL holds credentials, which would be written to the output").Hint("give them to the tool in a Secret")
	}
	if s.Path.Known && (s.Path.Value == "" || path.IsAbs(s.Path.Value) || strings.HasPrefix(s.Output()+"/", "../") || strings.ContainsAny(s.Path.Value, "\\*?[\n")) {
		log.Error(code.Invalid, s.Path.Pos, "path takes a folder from the top of the repository, not %q", s.Path.Value).Hint("write it with slashes, as in deploy/dist")
	}
	if strings.ContainsAny(s.Revision.Value, " \t\n~^:?*[\\") {
		log.Error(code.Invalid, s.Revision.Pos, "revision takes a branch, a tag or a commit, not %q", s.Revision.Value)
	}
}

func hasCredentials(address *url.URL) bool {
	_, hasPassword := address.User.Password()
	return hasPassword
}

func hasHost(address string, schemes ...string) bool {
	parsed, err := url.Parse(address)
	return err == nil && parsed.Host != "" && slices.Contains(schemes, parsed.Scheme)
}

func (f *Flux) check(releases []*release.Release, log *report.Log) {
	f.Source.check(log)
	if f.RepoURL.Known && !hasHost(f.RepoURL.Value, "https", "http", "ssh") {
		log.Error(code.Invalid, f.RepoURL.Pos, "Flux takes a repository as https://, http:// or ssh://").Hint("write git@host:team/fleet as ssh://git@host/team/fleet")
	}
	if f.Revision.Value == "HEAD" {
		log.Error(code.Invalid, f.Revision.Pos, "Flux does not follow HEAD").Hint("name the branch")
	}
	checkName("namespace", f.Namespace, validation.IsDNS1123Label, log)
	checkName("secretRef", f.SecretRef, validation.IsDNS1123Subdomain, log)
	for _, r := range releases {
		if supplied := firstSupplied(r); supplied != nil && !r.Spec.ValuesSecret.Set() {
			log.Error(code.FluxDelivery, supplied.Pos, "release %s has a value that is supplied at install time, and Flux has no Secret to read it from", r.Name).
				Note(f.RepoURL.Pos, "Flux delivers it").Hint("name one with the release's valuesSecret")
		}
		if r.Spec.IsNative() && r.Helm != nil {
			checkVersionLabel(r, log)
		}
	}
}

func checkVersionLabel(r *release.Release, log *report.Log) {
	for _, o := range r.Objects {
		if label := r.Helm.VersionLabel(o.Node); label != nil {
			log.Warn(code.FluxDelivery, label.Pos, "Flux adds + and the commit to the version of chart %s, and a label cannot hold a +", r.Helm.Name).
				Hint(`write .Chart.Version | replace "+" "_"`)
			return
		}
	}
}

func (a *ArgoCD) check(releases []*release.Release, log *report.Log) {
	a.Source.check(log)
	if address := a.RepoURL.Value; a.RepoURL.Known && !hasHost(address, "https", "http", "ssh", "git") && !strings.Contains(address, "@") {
		log.Error(code.Invalid, a.RepoURL.Pos, "repoURL takes the address of a Git repository, not %q", address).Hint("write it as https://host/team/fleet or git@host:team/fleet")
	}
	checkName("namespace", a.Namespace, validation.IsDNS1123Label, log)
	checkName("project", a.Project, validation.IsDNS1123Subdomain, log)
	for _, r := range releases {
		if supplied := firstSupplied(r); supplied != nil {
			log.Error(code.ArgoDelivery, supplied.Pos, "release %s has a value that is supplied at install time, but Argo CD takes no values from a Secret", r.Name).
				Note(a.RepoURL.Pos, "Argo CD delivers it").Hint("write the value out, have the chart read a Secret of the cluster, or deliver through Flux")
		}
	}
}

// firstSupplied returns a release's first !external or !output value, or nil.
func firstSupplied(r *release.Release) *tree.Node {
	var found *tree.Node
	r.Overrides.Any(func(n *tree.Node) bool {
		if values.IsExternal(n) {
			found = n
		}
		return found != nil
	})
	return found
}

func checkName(field string, name shape.At[string], faults func(string) []string, log *report.Log) {
	if name.Known && len(faults(name.Value)) > 0 {
		log.Error(code.Invalid, name.Pos, "%s takes a name of lower-case letters, digits and -, not %q", field, name.Value)
	}
}
