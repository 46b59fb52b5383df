package gitops

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// ArgoCD is how Argo CD delivers one cluster's releases.
type ArgoCD struct {
	Cluster string
	// Output is where the repository has the output folder.
	RepoURL, Revision, Output string
	// These may be empty.
	Namespace, Project, Destination string
}

// Argo CD passes over a file that has this text anywhere.
const skipMarker = "+argocd:skip"

// Files returns those of the releases, which are in order of installation, with paths from the cluster's folder for Argo CD.
func (a ArgoCD) Files(releases []*Release) []output.File {
	if len(releases) == 0 {
		// Git keeps no empty folder, and Argo CD prunes nothing where a path is missing.
		return []output.File{{Path: "empty.yaml", Data: []byte(header)}}
	}
	var files []output.File
	waves := map[*Release]int{}
	for _, r := range releases {
		for _, need := range r.Needs {
			waves[r] = max(waves[r], waves[need]+1)
		}
		files = append(files, newFile(objectName(r.Namespace, r.Name)+".yaml", tree.Style{Hide: skipMarker}, a.application(r, waves[r])))
	}
	return files
}

func (a ArgoCD) application(r *Release, wave int) *tree.Node {
	// One Argo CD may serve several clusters.
	n := newObject(a.Cluster, "argoproj.io/v1alpha1", "Application", cmp.Or(a.Namespace, "argocd"), objectName(a.Cluster, r.Namespace, r.Name))
	n.Get("metadata", "annotations").SetString("argocd.argoproj.io/sync-wave", strconv.Itoa(wave))
	n.Get("metadata").Set("finalizers", newList(newString("resources-finalizer.argocd.argoproj.io")))

	target := cmp.Or(a.Destination, "https://kubernetes.default.svc")
	key := "name"
	if strings.Contains(target, "://") {
		key = "server"
	}
	spec := newMap().SetString("project", cmp.Or(a.Project, "default"))
	spec.Set("destination", newMap().SetString(key, target).SetString("namespace", r.Namespace))
	return n.Set("spec", spec.Set("source", a.source(r)).Set("syncPolicy", syncPolicy(r)))
}

func (a ArgoCD) source(r *Release) *tree.Node {
	source := newMap()
	if r.Repository == "" {
		source.SetString("repoURL", a.RepoURL).SetString("targetRevision", a.Revision).SetString("path", path.Join(a.Output, r.Folder))
	} else {
		source.SetString("repoURL", strings.TrimPrefix(r.address(), "oci://")).SetString("targetRevision", r.Version).SetString("chart", r.Chart)
	}
	helm := newMap().SetString("releaseName", r.Name)
	if r.hasValues() {
		// As text, they keep a null, and Argo CD expands no variable in them.
		helm.SetString("values", string(r.Values.YAML()))
	}
	return source.Set("helm", helm)
}

// syncPolicy retries, since waves hold an Application back only where argocd-cm has a health check for Applications.
func syncPolicy(r *Release) *tree.Node {
	const retries = 10
	// A large CRD does not fit the annotation of an apply on the client.
	options := newList(newString("ServerSideApply=true"))
	if r.CreateNamespace {
		options.Items = append(options.Items, newString("CreateNamespace=true"))
	}
	backoff := newMap().SetString("duration", "10s").Set("factor", tree.NewInt(2, tree.Pos{})).SetString("maxDuration", "3m")
	retry := newMap().Set("limit", tree.NewInt(retries, tree.Pos{})).Set("backoff", backoff)
	return newMap().Set("automated", newMap().Set("prune", newTrue())).Set("syncOptions", options).Set("retry", retry)
}
