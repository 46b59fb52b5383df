package gitops

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"path"
	"regexp"
	"strings"

	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Flux is how Flux delivers one cluster's releases.
type Flux struct {
	Cluster string
	// Output is where the repository has the output folder.
	RepoURL, Revision, Output string
	// Namespace and SecretRef may be empty.
	Namespace, SecretRef string
}

// The keys of a release's Secret: for its external values, and for its output of Terraform.
const (
	valuesKey  = "values.yaml"
	outputsKey = "outputs.json"
)

const sourceAPI = "source.toolkit.fluxcd.io/v1"

// ObjectNamespace returns that of all the objects.
func (f Flux) ObjectNamespace() string { return cmp.Or(f.Namespace, "flux-system") }

// Files returns those of the releases, with paths from the cluster's folder for Flux.
func (f Flux) Files(releases []*Release) []output.File {
	var files []output.File
	if sources := f.sources(releases); len(sources) > 0 {
		files = append(files, newFile("sources.yaml", tree.Style{}, sources...))
	}
	for _, r := range releases {
		files = append(files, newFile("releases/"+objectName(r.Namespace, r.Name)+".yaml", tree.Style{}, f.release(r)...))
	}
	// It is written even if it is empty, so that Flux can prune the last release.
	resources := newList()
	for _, file := range files {
		resources.Items = append(resources.Items, newString(file.Path))
	}
	kustomization := newMap().SetString("apiVersion", "kustomize.config.k8s.io/v1beta1").SetString("kind", "Kustomization").Set("resources", resources)
	return append(files, newFile("kustomization.yaml", tree.Style{}, kustomization))
}

func (f Flux) object(apiVersion, kind, name string) *tree.Node {
	return newObject(f.Cluster, apiVersion, kind, f.ObjectNamespace(), name)
}

// sourceOf returns the kind and the name of the source of a release's chart.
func sourceOf(r *Release) (kind, name string) {
	if r.Repository == "" {
		return "GitRepository", "slipway"
	}
	return "HelmRepository", fmt.Sprintf("slipway-%08x", crc32.ChecksumIEEE([]byte(r.address())))
}

func (f Flux) sources(releases []*Release) []*tree.Node {
	var sources []*tree.Node
	written := map[string]bool{}
	for _, r := range releases {
		kind, name := sourceOf(r)
		if written[name] {
			continue
		}
		written[name] = true
		spec := helmRepository(r.address())
		if r.Repository == "" {
			spec = f.gitRepository()
		}
		sources = append(sources, f.object(sourceAPI, kind, name).Set("spec", spec))
	}
	return sources
}

func helmRepository(address string) *tree.Node {
	spec := newMap().SetString("interval", "1h").SetString("url", address)
	if strings.HasPrefix(address, "oci://") {
		spec.SetString("type", "oci")
	}
	return spec
}

var (
	commitPattern = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	tagPattern    = regexp.MustCompile(`^v?\d+\.\d+\.\d+`)
)

func (f Flux) gitRepository() *tree.Node {
	key := "branch"
	switch {
	case strings.HasPrefix(f.Revision, "refs/"):
		key = "name"
	case commitPattern.MatchString(f.Revision):
		key = "commit"
	case tagPattern.MatchString(f.Revision):
		key = "tag"
	}
	spec := newMap().SetString("interval", "1m").SetString("url", f.RepoURL).Set("ref", newMap().SetString(key, f.Revision))
	if f.SecretRef != "" {
		spec.Set("secretRef", newMap().SetString("name", f.SecretRef))
	}
	// Without patterns of its own, Flux would drop a chart's images and archives.
	return spec.SetString("ignore", fmt.Sprintf("/*\n!%s/\n!%s/\n", path.Join("/", f.Output, "charts"), path.Join("/", f.Output, "native")))
}

// release returns a HelmRelease, after the ConfigMap of its values if it needs one.
func (f Flux) release(r *Release) []*tree.Node {
	name := objectName(r.Namespace, r.Name)
	// With these three it is the release that helm and helmfile would make.
	spec := newMap().SetString("interval", "10m").SetString("releaseName", r.Name)
	spec.SetString("targetNamespace", r.Namespace).SetString("storageNamespace", r.Namespace)
	spec.Set("chart", newMap().Set("spec", f.chart(r)))
	needs := newList()
	for _, other := range r.Needs {
		needs.Items = append(needs.Items, newMap().SetString("name", objectName(other.Namespace, other.Name)).SetString("namespace", f.ObjectNamespace()))
	}
	spec.Set("dependsOn", unlessEmpty(needs))
	if r.Timeout > 0 {
		spec.SetString("timeout", fmt.Sprintf("%.0fs", math.Ceil(r.Timeout.Seconds())))
	}
	install := action(r)
	if r.CreateNamespace {
		install.Set("createNamespace", newTrue())
	}
	spec.Set("install", unlessEmpty(install)).Set("upgrade", unlessEmpty(action(r)))

	var documents []*tree.Node
	from := newList()
	values := r.Values
	// A patch, or an apply on the client, drops a null, and the chart's default would come back.
	if r.hasValues() && values.Any(func(n *tree.Node) bool { return n.Is(tree.Null) }) {
		configMap := f.object("v1", "ConfigMap", name).Set("data", newMap().SetString(valuesKey, string(values.YAML())))
		configMap.Get("metadata", "labels").SetString("reconcile.fluxcd.io/watch", "Enabled")
		documents = append(documents, configMap)
		from.Items = append(from.Items, valuesFrom("ConfigMap", name, valuesKey))
		values = nil
	}
	for _, key := range r.SecretKeys() {
		from.Items = append(from.Items, valuesFrom("Secret", r.Secret, key))
	}
	spec.Set("valuesFrom", unlessEmpty(from))
	if r.hasValues() {
		spec.Set("values", values)
	}
	return append(documents, f.object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name).Set("spec", spec))
}

// SecretKeys returns the keys that Flux reads from the release's Secret, in order.
func (r *Release) SecretKeys() []string {
	var keys []string
	if r.HasOutputs {
		keys = append(keys, outputsKey)
	}
	if r.HasExternal || r.Secret != "" && !r.HasOutputs {
		keys = append(keys, valuesKey)
	}
	return keys
}

func valuesFrom(kind, name, key string) *tree.Node {
	return newMap().SetString("kind", kind).SetString("name", name).SetString("valuesKey", key)
}

func (f Flux) chart(r *Release) *tree.Node {
	kind, name := sourceOf(r)
	spec := newMap()
	if r.Repository != "" {
		spec.SetString("chart", r.Chart).SetString("version", r.Version)
	} else {
		// Otherwise nothing changes until the chart's version does.
		spec.SetString("chart", "./"+path.Join(f.Output, r.Folder)).SetString("reconcileStrategy", "Revision")
	}
	return spec.Set("sourceRef", newMap().SetString("kind", kind).SetString("name", name))
}

// action returns what an install and an upgrade have in common. Unlike Helm, Flux waits by default.
func action(r *Release) *tree.Node {
	settings := newMap()
	if r.RollbackOnFailure {
		settings.Set("remediation", newMap().Set("remediateLastFailure", newTrue()))
	} else if !r.Wait {
		settings.Set("disableWait", newTrue())
	}
	return settings
}
