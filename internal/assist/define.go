package assist

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// kindRelease stands for an entry of a cluster's releases, which is no document.
const kindRelease = "release"

// anyClass stands for every kind whose name ends so.
const anyClass = "Class"

// Define returns where the word at a place is declared, the nearest first. No compile may run meanwhile.
func (x *Index) Define(ctx context.Context, p Place) []tree.Pos {
	if x.fleet == nil {
		return nil
	}
	if r := x.referenceAt(p); r != nil {
		return r.target(p).declaration()
	}
	c := cursorAt(ctx, p)
	if c == nil || c.text == "" {
		return nil
	}
	c.asItem()
	w := x.walk(c)
	if c.onKey {
		return w.own.declaration()
	}
	found := x.declarations(ctx, targetKind(c, w), c.text, w.object.Get("metadata", "namespace").Str())
	if len(found) == 0 {
		found = x.fileAt(filepath.Join(filepath.Dir(p.File), filepath.FromSlash(c.text)))
	}
	if len(found) == 0 {
		return w.own.declaration()
	}
	return nearestFirst(found, p.File)
}

func (g *guide) declaration() []tree.Pos {
	if g == nil || g.declared.File == "" {
		return nil
	}
	return []tree.Pos{g.declared}
}

// declaredKind returns the kind that a field of one of Slipway's documents names, or "".
func declaredKind(keys []string) string {
	switch path := strings.Join(keys, "."); {
	case path == "spec.releases.chart", path == "spec.dependencies.name":
		return document.KindChart
	case path == "spec.releases.dependsOn", path == "spec.releases.name":
		return kindRelease
	case path == "spec.profiles":
		return document.KindClusterProfile
	case strings.HasSuffix(path, ".profile") && !slices.Contains(keys, "values"):
		return document.KindNodeProfile
	}
	return ""
}

// targetKind returns the kind that the value at a cursor names, or "".
func targetKind(c *cursor, w walk) string {
	if kind := declaredKind(w.keys); kind != "" && w.object != nil && document.IsDeclaration(w.object) {
		return kind
	}
	keys := slices.Concat([]string{"", ""}, w.keys)
	key := keys[len(keys)-1]
	parent := keys[len(keys)-2]
	switch {
	case key != "name" && strings.Contains(strings.ToLower(key), "class"):
		return cmp.Or(kindsByField()[key], anyClass)
	case key != "name":
		return kindsByField()[key]
	case parent == "metadata":
		return ""
	case parent == "dependsOn":
		return w.object.Get("kind").Str()
	}
	return cmp.Or(c.end().from.Get("kind").Str(), kindsByField()[parent])
}

// kindsByField has the kind that a field names, by its value or by a name under it.
func kindsByField() map[string]string {
	return map[string]string{
		"service": "Service", "serviceName": "Service", "backendRefs": "Service", "subdomain": "Service",
		"ingressClassName": "IngressClass", "storageClassName": "StorageClass", "priorityClassName": "PriorityClass",
		"runtimeClassName": "RuntimeClass", "gatewayClassName": "GatewayClass", "parentRefs": "Gateway",
		"configMap": "ConfigMap", "configMapRef": "ConfigMap", "configMapKeyRef": "ConfigMap",
		"secret": "Secret", "secretName": "Secret", "secretRef": "Secret", "secretKeyRef": "Secret", "imagePullSecrets": "Secret",
		"claimName": "PersistentVolumeClaim", "volumeName": "PersistentVolume",
		"serviceAccountName": "ServiceAccount", "namespace": "Namespace", "project": "AppProject",
	}
}

// declarations finds an object as it is written or, if none is, as a template or a kustomization makes it.
// Those of another namespace than the given one, which may be empty, are left out.
func (x *Index) declarations(ctx context.Context, kind, name, namespace string) []tree.Pos {
	if kind == "" {
		return nil
	}
	matches := func(n *tree.Node) bool {
		own := n.Get("kind").Str()
		ownNamespace := n.Get("metadata", "namespace").Str()
		isKind := own == kind || kind == anyClass && strings.HasSuffix(own, anyClass)
		return isKind && n.Get("metadata", "name").Str() == name && (namespace == "" || ownNamespace == "" || ownNamespace == namespace)
	}
	var found []tree.Pos
	for _, n := range x.documentsWith(ctx, name) {
		if matches(n) {
			found = append(found, n.At("metadata", "name"))
		}
		if document.IsDeclaration(n) {
			found = append(found, inCluster(n.Get("spec"), kind, name)...)
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, o := range x.fleet.AllObjects() {
		if matches(o.Node) {
			found = append(found, x.fleet.Origin(o.Node.At("kind")))
		}
	}
	return found
}

func (x *Index) documentsWith(ctx context.Context, text string) []*tree.Node {
	var documents []*tree.Node
	for _, e := range x.fleet.Loader().Entries {
		if !strings.Contains(e.Text, text) {
			continue
		}
		for _, doc := range e.Own(ctx).Documents {
			documents = append(documents, document.Expand(doc.Root)...)
		}
	}
	return documents
}

// inCluster finds a release, or a class that is provided, in the spec of a cluster or a profile.
func inCluster(spec *tree.Node, kind, name string) []tree.Pos {
	var found []tree.Pos
	for _, entry := range spec.Get("releases").Elements() {
		own := cmp.Or(entry.Get("name"), entry.Get("chart"))
		if kind == kindRelease && own.Str() != "" && filepath.Base(own.Str()) == filepath.Base(name) {
			found = append(found, own.Pos)
		}
	}
	for _, f := range spec.Get("provides").Entries() {
		f.Value.Walk(func(n *tree.Node) {
			isListed := n.Str() == name && strings.Contains(strings.ToLower(f.Key), strings.ToLower(kind))
			if isListed || n.Str() == kind+"/"+name {
				found = append(found, n.Pos)
			}
		})
	}
	return found
}

// fileAt returns the start of a file, or of the chart or kustomization in a folder.
func (x *Index) fileAt(path string) []tree.Pos {
	for _, name := range []string{"", "Chart.yaml", "kustomization.yaml", "kustomization.yml"} {
		file := filepath.Join(path, name)
		if info, err := x.fleet.Loader().Home().Stat(file); err == nil && !info.IsDir() {
			return []tree.Pos{report.FileStart(file)}
		}
	}
	return nil
}

// nearestFirst orders places by how much of their path they share with a file, and drops those that repeat.
func nearestFirst(places []tree.Pos, file string) []tree.Pos {
	shared := func(at tree.Pos) int {
		n := 0
		for n < min(len(file), len(at.File)) && file[n] == at.File[n] {
			n++
		}
		return n
	}
	slices.SortFunc(places, func(a, b tree.Pos) int {
		return cmp.Or(shared(b)-shared(a), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return slices.CompactFunc(places, func(a, b tree.Pos) bool { return a.Public() == b.Public() })
}
