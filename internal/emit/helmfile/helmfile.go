// Package helmfile writes a cluster's helmfile.yaml and the values files that it names.
package helmfile

import (
	"fmt"
	"hash/crc32"
	"math"
	"net/url"
	"strings"
	"time"

	"github.com/slipway/slipway/internal/emit/output"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Release is one release, with names that have been checked.
type Release struct {
	Name, Namespace, Chart string
	// Repository and Version are empty for a chart of the fleet.
	Repository, Version string
	// Folder is where the output has a native chart, or is empty.
	Folder                                   string
	Values                                   *tree.Node
	Needs                                    []*Release
	CreateNamespace, Wait, RollbackOnFailure bool
	// Timeout is zero for Helm's default.
	Timeout time.Duration
	// Uninstall says to remove the release. That needs neither its chart nor its values.
	Uninstall bool
	// NeedsDownload says that a chart of the fleet has dependencies from a repository.
	NeedsDownload bool
	// External lists the values that must be supplied at install time.
	External []string
	// Guarded has the keys, by path, of the external values that Helm would install without. helmfile stops instead.
	Guarded map[string][]string
	// Outputs has the values that Terraform supplies, in their shape, or is nil. OutputName is the Terraform output that holds them.
	Outputs    *tree.Node
	OutputName string
}

func (r *Release) id() string { return r.Namespace + "/" + r.Name }

// Files returns the files of a cluster's releases, which are in order of installation,
// with paths from the cluster's folder. The context may be empty.
func Files(context string, releases []*Release) []output.File {
	if len(releases) == 0 {
		return nil
	}
	var files []output.File
	entries := newList()
	for _, r := range releases {
		if r.Uninstall {
			entries.Items = append(entries.Items, r.uninstallEntry())
			continue
		}
		files = append(files, output.File{Path: r.valuesPath(), Data: valuesFile(r)})
		if r.Outputs != nil {
			files = append(files, output.File{Path: r.outputsGuardPath(), Data: r.outputsGuard()})
		}
		entries.Items = append(entries.Items, r.entry())
	}
	files = append(files, guardFiles(releases)...)
	// helmfile would otherwise create every namespace.
	defaults := newMap().Set("createNamespace", newBool(false))
	if context != "" {
		defaults.SetString("kubeContext", context)
	}
	doc := newMap().Set("helmDefaults", defaults).Set("repositories", repositories(releases)).Set("releases", entries)
	return append(files, output.File{Path: "helmfile.yaml", Data: append([]byte(header), doc.YAML()...)})
}

func (r *Release) valuesPath() string { return "values/" + r.id() + ".yaml" }

func (r *Release) address() string { return strings.TrimSuffix(r.Repository, "/") }

func (r *Release) isOCI() bool { return strings.HasPrefix(r.Repository, "oci://") }

// entry returns the release as helmfile.yaml lists it.
func (r *Release) entry() *tree.Node {
	entry := newMap().SetString("name", r.Name).SetString("namespace", r.Namespace).SetString("chart", r.chartReference())
	if r.Repository != "" {
		entry.SetString("version", r.Version)
	} else if !r.NeedsDownload {
		// Its subcharts are inside it, so helmfile has nothing to fetch or write.
		entry.Set("skipDeps", newBool(true))
	}
	if r.CreateNamespace {
		entry.Set("createNamespace", newBool(true))
	}
	if r.Wait {
		entry.Set("wait", newBool(true))
	}
	if r.RollbackOnFailure {
		entry.Set("atomic", newBool(true))
	}
	r.addTimeoutAndNeeds(entry)
	values := newList(newString(r.valuesPath()))
	if r.Outputs != nil {
		values.Items = append(values.Items, newString(r.outputsGuardPath()), newString(OutputsPath(r.Namespace, r.Name)))
	}
	if len(r.Guarded) > 0 {
		values.Items = append(values.Items, newString(r.guardPath()))
	}
	return entry.Set("values", values)
}

// uninstallEntry returns the entry of a release to remove. helmfile wants a chart for it, but never reads that.
func (r *Release) uninstallEntry() *tree.Node {
	entry := newMap().SetString("name", r.Name).SetString("namespace", r.Namespace).SetString("chart", "uninstalled/"+r.Name)
	entry.Set("installed", newBool(false))
	r.addTimeoutAndNeeds(entry)
	return entry
}

func (r *Release) addTimeoutAndNeeds(entry *tree.Node) {
	if r.Timeout > 0 {
		entry.Set("timeout", tree.NewInt(int64(math.Ceil(r.Timeout.Seconds())), tree.Pos{}))
	}
	if len(r.Needs) > 0 {
		needs := newList()
		for _, other := range r.Needs {
			needs.Items = append(needs.Items, newString(other.id()))
		}
		entry.Set("needs", needs)
	}
}

func (r *Release) chartReference() string {
	switch {
	case r.Folder != "":
		return "../../" + r.Folder
	case r.Repository == "":
		return "../../charts/" + r.Chart
	case r.isOCI():
		return r.address() + "/" + r.Chart
	}
	return repositoryName(r.address()) + "/" + r.Chart
}

// repositories returns the list of HTTP repositories, or nil if there are none. An OCI registry needs no entry.
func repositories(releases []*Release) *tree.Node {
	list := newList()
	listed := map[string]bool{}
	for _, r := range releases {
		address := r.address()
		if address == "" || r.Uninstall || r.isOCI() || listed[address] {
			continue
		}
		listed[address] = true
		list.Items = append(list.Items, newMap().SetString("name", repositoryName(address)).SetString("url", address))
	}
	if len(list.Items) == 0 {
		return nil
	}
	return list
}

const header = "# Written by slipway build. Change the fleet, not this file.\n"

// repositoryName is unique to the address, because helmfile adds it to the user's own list of repositories.
func repositoryName(address string) string {
	host := "charts"
	if u, err := url.Parse(address); err == nil {
		host = strings.Trim(strings.NewReplacer(".", "-", ":", "-").Replace(strings.ToLower(u.Hostname())), "-")
	}
	return fmt.Sprintf("%s-%08x", host, crc32.ChecksumIEEE([]byte(address)))
}

func valuesFile(r *Release) []byte {
	text := header
	for _, path := range r.External {
		text += "# Supply at install time: " + strings.ReplaceAll(tree.Quote(path), "ref+", "ref +") + "\n"
	}
	if !r.Values.IsSet() {
		return []byte(text + "{}\n")
	}
	// Where helmfile finds ref+ in a values file, it reads files and runs commands to replace it.
	return append([]byte(text), r.Values.YAMLWith(tree.Style{Hide: "ref+"})...)
}

// The nodes of the output need no position.

func newMap() *tree.Node { return tree.NewMap(tree.Pos{}) }

func newList(items ...*tree.Node) *tree.Node { return tree.NewList(tree.Pos{}, items...) }

func newString(text string) *tree.Node { return tree.NewString(text, tree.Pos{}) }

func newBool(value bool) *tree.Node { return tree.NewBool(value, tree.Pos{}) }
