package apply

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/lock"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Native returns the chart at a path of a source, or nil once it has logged why there is none.
func (c *Context) Native(ctx context.Context, from Files, want Want, a *Applier) *helm.Chart {
	want.Folder = !strings.HasSuffix(want.Path, ".tgz")
	if !from.Require(want, a) {
		return nil
	}
	files, name := from.Tree.Original(from.Name(want.Path))
	// A chart that was copied into an artifact is read where it lies, so that its findings are there.
	if originals, metadata := files.Original(filepath.Join(name, "Chart.yaml")); originals != files {
		files = originals
		name = filepath.Dir(metadata)
	}
	chart, err := c.Charts.Native(ctx, files, name)
	if err != nil {
		a.Incomplete = true
		a.Log.Error(code.HelmChart, want.At, "%v", err).Hint("%s", want.Hint)
		return nil
	}
	a.Charts = append(a.Charts, files.RealPath(name))
	return chart
}

// Vendored returns a third-party chart whose version was written at a position, or nil once it has logged why it is not at hand.
func (c *Context) Vendored(ctx context.Context, ref lock.Ref, at tree.Pos, a *Applier) *helm.Chart {
	ref.Repository = WithoutCredentials(ref.Repository)
	// What a chart renders is in no file, so it takes the lock of what applies it.
	dir := c.Repository.Top
	for file, above := at.File, a; above != nil; above = above.Parent {
		if c.Loader.Has(file) {
			dir = filepath.Dir(file)
			break
		}
		file = above.Pos().File
	}
	chart := c.Charts.Vendored(ctx, c.Repository.Tree, dir, ref, at, a.Log)
	if chart == nil {
		a.Incomplete = true
		a.LacksChart = true
	}
	return chart
}

// InRegistry returns the chart that an oci:// address names as a whole.
func InRegistry(address, version string) lock.Ref {
	address = strings.TrimRight(address, "/")
	slash := strings.LastIndex(address, "/")
	// A tag spells a plus sign as _.
	return lock.Ref{Repository: address[:max(slash, 0)], Chart: address[slash+1:], Version: strings.ReplaceAll(version, "_", "+")}
}

// IsVersion reports whether a tag is a version of a chart.
func IsVersion(tag string) bool {
	_, err := semver.NewVersion(tag)
	return err == nil
}

// IsVersionOrRange reports whether Helm takes a text for the version of a chart.
func IsVersionOrRange(text string) bool {
	_, err := semver.NewConstraint(strings.ReplaceAll(text, "_", "+"))
	return err == nil
}

// IsRange reports whether a version leaves the choice to the tool.
func IsRange(version string) bool {
	_, err := semver.StrictNewVersion(strings.ReplaceAll(strings.TrimPrefix(version, "v"), "_", "+"))
	return err != nil && !strings.Contains(version, "@")
}

// CheckVersion reports whether a text is a version of a chart or a range of them, and logs an error if not.
func CheckVersion(version *tree.Node, a *Applier) bool {
	if version.Str() != "" && !IsVersionOrRange(version.Text) {
		a.Incomplete = true
		a.Log.Error(code.Invalid, version.Pos, "%q is neither a version of a chart nor a range", version.Text).Hint("write it as 1.2.3, 1.2.x or >=1.2.0")
		return false
	}
	return true
}

// Template renders a release, and gives the applier its findings. The values may hold marks.
func (c *Context) Template(ctx context.Context, chart *helm.Chart, release helm.Release, flags helm.TemplateFlags, a *Applier) *helm.Printed {
	if release.Kubernetes.Minor == 0 {
		release.Kubernetes = c.Kubernetes
	}
	release.CRDs = c.Cluster.CRDs(a.Destination)
	if release.Values.IsSet() && !release.Values.Is(tree.Map) {
		release.Open = true
		release.Values = nil
	}
	release.Values = values.Unchecked(forHelm(release.Values), a.Log)
	a.Chart = chart
	a.Values = release.Values
	if chart.IsLibrary() {
		a.Log.Error(code.HelmChart, release.Pos, "%s is a library chart, which Helm does not install", chart.Name).Hint("name a chart that has it as a dependency")
	}
	// The version is only assumed, unless a Cluster or --kube-version gives it.
	if !release.Kubernetes.Assumed {
		chart.CheckKubeVersion(release.Kubernetes, release.Pos, a.Log)
	}
	printed := chart.Template(ctx, release, flags)
	a.Log.Absorb(printed.Findings)
	a.Incomplete = a.Incomplete || printed.Incomplete
	a.LacksChart = a.LacksChart || chart.LacksDependencies
	return printed
}

// forHelm makes each marked word or line unknown. Text of several lines keeps its marks, since a chart may parse it.
func forHelm(n *tree.Node) *tree.Node {
	if HasMark(n.Str()) && !strings.Contains(strings.TrimSpace(n.Text), "\n") {
		return Unmarked(n)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return forHelm(child) })
}

// ValuesIn returns the values that a string holds, or nil if it is empty. They are unknown where it is, or has a fault.
func (c *Context) ValuesIn(ctx context.Context, text *tree.Node, a *Applier) *tree.Node {
	if text.Is(tree.Unknown) || IsAllUnknown(text.Str()) {
		return tree.NewUnknown("", text.Pos)
	}
	return helm.ValuesOf(load.Embedded(ctx, text.Str(), c.Placement(ctx, text.Pos)), text.Pos, a.Log)
}

// Placement returns where the parts of the string at a position stand, which may be in a file that a generator read.
func (t *Tools) Placement(ctx context.Context, at tree.Pos) load.Placement {
	if file := t.Kustomizations.GeneratedFrom(ctx, at); file != "" {
		return load.AsFile(file)
	}
	return t.Loader.Within(at)
}

// PackagedValues returns a values file that lies within a packaged chart, or nil if it is empty, or optional and absent.
func (c *Context) PackagedValues(ctx context.Context, chart *helm.Chart, name *tree.Node, optional bool, a *Applier) *tree.Node {
	data, found := chart.File(Clean(name.Str()))
	switch {
	case found:
		return helm.ValuesOf(load.Embedded(ctx, string(data), load.AllAt(name.Pos)), name.Pos, a.Log)
	case optional:
		return nil
	}
	a.Log.Error(code.ValueFile, name.Pos, "chart %s has no file %s", chart.Name, name.Str()).Hint("for a chart from a repository, a values file is one within the chart")
	return tree.NewUnknown("", name.Pos)
}

// ValuesFile returns a values file of a source, or nil if it is empty. It is unknown where the file is encrypted, or has a fault.
func ValuesFile(ctx context.Context, from Files, want Want, a *Applier) *tree.Node {
	if !from.Require(want, a) {
		return tree.NewUnknown("", want.At)
	}
	file, err := from.Tree.File(from.Name(want.Path))
	if err != nil {
		a.Log.Error(code.ValueFile, want.At, "cannot read %s: %v", want.Path, err)
		return tree.NewUnknown("", want.At)
	}
	a.Files = append(a.Files, file.Real)
	return Decrypted(helm.Values(ctx, file, a.Log))
}

// Values gathers those of a release, weakest first.
type Values struct {
	Tree *tree.Node
	// Open says that some cannot be read.
	Open bool
}

// Add lays further values, which may be nil or unknown, over the others.
func (v *Values) Add(over *tree.Node) {
	if over.Is(tree.Map) {
		v.Tree = values.Overlay(v.Tree, over)
	} else if over.IsSet() {
		v.Open = true
	}
}

// Set applies PATH=TEXT as helm --set does, or --set-string with asString. Its error is Helm's.
func (v *Values) Set(path, text string, asString bool, pathAt, textAt tree.Pos) error {
	parse := strvals.Parse
	if asString {
		parse = strvals.ParseString
	}
	parsed, err := parse(path + "=" + text)
	if err != nil {
		return err
	}
	set := nodeOf(parsed, pathAt)
	set.Walk(func(n *tree.Node) {
		if n.IsScalar() {
			n.Pos = textAt
		}
	})
	v.Tree = setOver(v.Tree, set)
	return nil
}

// Literal escapes a text so that Set takes it as it stands.
func Literal(text string) string {
	return strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`, "}", `\}`).Replace(text)
}

// setOver is values.Overlay, but it also enters lists: a[1]=x leaves a[0] alone.
func setOver(base, over *tree.Node) *tree.Node {
	switch {
	case base.Is(tree.Map) && over.Is(tree.Map):
		out := base.Copy()
		for _, f := range over.Fields {
			f.Value = setOver(base.Get(f.Key), f.Value)
			out.Put(f)
		}
		return out
	case base.Is(tree.List) && over.Is(tree.List) && isIndexed(over):
		out := base.Copy()
		for i, item := range over.Items {
			switch {
			case i >= len(out.Items):
				out.Items = append(out.Items, item)
			case item.IsSet():
				out.Items[i] = setOver(out.Items[i], item)
			}
		}
		return out
	}
	return over
}

// isIndexed reports whether a list comes from a[N]=x, and not from a={x,y}.
func isIndexed(list *tree.Node) bool {
	return len(list.Items) > 0 && !slices.ContainsFunc(list.Items[:len(list.Items)-1], (*tree.Node).IsSet)
}

// nodeOf returns plain data as a tree at one position.
func nodeOf(value any, at tree.Pos) *tree.Node {
	switch value := value.(type) {
	case string:
		return tree.NewString(value, at)
	case bool:
		return tree.NewBool(value, at)
	case int64:
		return tree.NewInt(value, at)
	case []any:
		list := tree.NewList(at)
		for _, item := range value {
			list.Items = append(list.Items, nodeOf(item, at))
		}
		return list
	case map[string]any:
		out := tree.NewMap(at)
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out.Set(key, nodeOf(value[key], at))
		}
		return out
	}
	return &tree.Node{Pos: at}
}
