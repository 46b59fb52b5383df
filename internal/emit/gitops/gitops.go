// Package gitops writes a cluster's releases as the objects of Flux or of Argo CD.
package gitops

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Release is one release, with names that have been checked.
type Release struct {
	Name, Namespace, Chart string
	// Repository and Version are those of a third-party chart. Folder is where the output has any other.
	Repository, Version, Folder string
	// Values lack those that are supplied at install time. They may be nil.
	Values *tree.Node
	// Secret holds those, or is empty. HasExternal and HasOutputs say which kinds there are.
	Secret                                   string
	HasExternal, HasOutputs                  bool
	Needs                                    []*Release
	CreateNamespace, Wait, RollbackOnFailure bool
	// Timeout is zero for Helm's default.
	Timeout time.Duration
}

// ClusterLabel is on each object that is written, with the name of its cluster.
const ClusterLabel = "slipway/cluster"

const header = "# Written by slipway build. Change the fleet, not this file.\n"

// objectName joins names with dots, which a namespace cannot have. Both tools put the result in a label, so it has at most 63 characters.
func objectName(parts ...string) string {
	name := strings.Join(parts, ".")
	if len(name) <= validation.LabelValueMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0 {
		return name
	}
	const kept = 50
	plain := strings.NewReplacer(".", "-", "_", "-").Replace(strings.ToLower(name))
	return fmt.Sprintf("%s-%.6x", strings.Trim(plain[:min(len(plain), kept)], "-"), sha256.Sum256([]byte(name)))
}

// LabelValue returns what ClusterLabel has for a cluster.
func LabelValue(cluster string) string { return objectName(cluster) }

// newObject returns an object in which Flux substitutes nothing, so that ${ and $$ in the user's text stay.
func newObject(cluster, apiVersion, kind, namespace, name string) *tree.Node {
	metadata := newMap().SetString("name", name).SetString("namespace", namespace)
	metadata.Set("labels", newMap().SetString(ClusterLabel, LabelValue(cluster)))
	metadata.Set("annotations", newMap().SetString("kustomize.toolkit.fluxcd.io/substitute", "disabled"))
	return newMap().SetString("apiVersion", apiVersion).SetString("kind", kind).Set("metadata", metadata)
}

func newFile(path string, style tree.Style, documents ...*tree.Node) output.File {
	data := []byte(header)
	for _, n := range documents {
		data = fmt.Appendf(data, "---\n%s", n.YAMLWith(style))
	}
	return output.File{Path: path, Data: data}
}

func (r *Release) address() string { return strings.TrimSuffix(r.Repository, "/") }

func (r *Release) hasValues() bool { return len(r.Values.Entries()) > 0 }

// The nodes of the output need no position.

func newMap() *tree.Node { return tree.NewMap(tree.Pos{}) }

func newList(items ...*tree.Node) *tree.Node { return tree.NewList(tree.Pos{}, items...) }

func newString(text string) *tree.Node { return tree.NewString(text, tree.Pos{}) }

func newTrue() *tree.Node { return tree.NewBool(true, tree.Pos{}) }

// unlessEmpty returns nil for a map or a list with nothing in it, which Set then leaves out.
func unlessEmpty(n *tree.Node) *tree.Node {
	if len(n.Fields)+len(n.Items) == 0 {
		return nil
	}
	return n
}
