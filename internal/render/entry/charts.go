package entry

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// charts returns the native charts whose templates may give appliers, as an app of apps does.
func (f *Follower) charts(ctx context.Context, in Input) []*candidate {
	if in.Quick {
		return nil
	}
	all := slices.Concat(parallel.Map(in.Charts, func(found load.Chart) []*candidate {
		files := found.Tree()
		chart, err := f.Charts.Native(ctx, files, found.Path)
		if err != nil || chart.IsLibrary() || !chart.Mentions(apply.Groups()...) || strings.HasSuffix(found.Path, ".tgz") {
			return nil
		}
		// One of its own variants may apply the chart, which says nothing of the others.
		var isTaken bool
		var ask sync.Once
		var candidates []*candidate
		for _, name := range variantsOf(files, found.Path) {
			if name == "" && needsValues(chart) {
				continue
			}
			c := &candidate{dir: found.Path, valuesFile: name, from: chart.Pos(), isChart: true}
			c.hasApplierTemplate = chart.Mentions("kind: Application\n", "kind: ApplicationSet", "kind: Kustomization", "kind: HelmRelease")
			c.parts = func(taken map[string]bool) []*Part {
				ask.Do(func() { isTaken = taken[files.RealPath(found.Path)] })
				if isTaken {
					return nil
				}
				return []*Part{ofChart(ctx, chart, files, name, in)}
			}
			candidates = append(candidates, c)
		}
		return candidates
	})...)
	// Where one chart takes its values by environment, the defaults of the others are seldom the whole story.
	hasVariants := slices.ContainsFunc(all, func(c *candidate) bool { return c.valuesFile != "" })
	for _, c := range all {
		c.isGuess = hasVariants
	}
	return all
}

// needsValues reports whether a chart leaves its defaults blank, for whoever installs it to fill in.
func needsValues(chart *helm.Chart) bool {
	defaults := chart.EditableDefaults().Entries()
	isBlank := func(f tree.Field) bool { return f.Value.Is(tree.Null) || f.Value.Is(tree.String) && f.Value.Text == "" }
	return slices.ContainsFunc(defaults, isBlank) || len(defaults) == 0 && chart.Mentions(".Values")
}

var variantName = regexp.MustCompile(`^values[-._].+\.ya?ml$`)

// variantsOf returns the values files, such as values-prod.yaml, that lie in a chart's folder. Where there are none, it has one empty name.
func variantsOf(files load.Tree, dir string) []string {
	var names []string
	entries, _ := files.ReadDir(dir) // The chart has been read from it.
	for _, e := range entries {
		if variantName.MatchString(e.Name()) {
			names = append(names, filepath.Join(dir, e.Name()))
		}
	}
	if names == nil {
		return []string{""}
	}
	return names
}

// ofChart renders a chart with a values file, or with its defaults where that is empty.
func ofChart(ctx context.Context, chart *helm.Chart, files load.Tree, valuesFile string, in Input) *Part {
	part := &Part{pos: chart.Pos(), real: files.RealPath(chart.Path), Log: report.New()}
	part.files = map[string]bool{part.real: true}
	// The name is that of helm template.
	release := helm.Release{Name: "release-name", Namespace: "default", Pos: part.pos, Kubernetes: in.Kubernetes, Trial: true}
	if valuesFile != "" {
		file, err := files.File(valuesFile)
		if err != nil {
			return part
		}
		part.pos = report.FileStart(file.Name)
		release.Values = values.Unchecked(apply.Unmarked(apply.Decrypted(helm.Values(ctx, file, part.Log))), part.Log)
	}
	printed := chart.Template(ctx, release, helm.TemplateFlags{IncludeCRDs: true})
	part.Documents = printed.Objects()
	part.Incomplete = printed.Incomplete
	part.Log.Absorb(printed.Findings)
	return part
}
