package helm

import (
	"context"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/slipway/slipway/internal/kube"
	loaddocument "github.com/slipway/slipway/internal/load/document"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/render/manifest"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/parse"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// crdFile is a file of a chart's crds/, for a namespace.
type crdFile struct {
	file      *common.File
	namespace string
}

type parsedCRDs struct {
	manifest.Set
	findings *report.Log
}

func (r *renderer) addCRDs(ctx context.Context, o *outcome) {
	r.eachCRDFile(ctx, o, func(_ *common.File, parsed *parsedCRDs) {
		r.log.Absorb(parsed.findings)
		r.out.Objects = append(r.out.Objects, parsed.Objects...)
		r.out.Incomplete = r.out.Incomplete || parsed.Incomplete
	})
}

// eachCRDFile visits the files of crds/, which are no templates, of each chart that is on.
func (r *renderer) eachCRDFile(ctx context.Context, o *outcome, visit func(*common.File, *parsedCRDs)) {
	added := map[*common.File]bool{}
	var add func(c *chartv2.Chart)
	add = func(c *chartv2.Chart) {
		for _, file := range c.Files {
			isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name)))
			if !strings.HasPrefix(file.Name, "crds/") || !isManifest || added[file] {
				continue
			}
			added[file] = true
			visit(file, r.crdsOf(ctx, o.partOf(c), file))
		}
		for _, sub := range c.Dependencies() {
			add(sub)
		}
	}
	add(o.chart)
}

// crdsOf returns a file of crds/. Releases share it, unless it is a third party's with an error, which each gets at its own line.
func (r *renderer) crdsOf(ctx context.Context, p *part, file *common.File) *parsedCRDs {
	path := p.pathOf(file.Name)
	name := path
	if !p.editable {
		name = r.name("true "+r.Path+" "+path, func(_ context.Context, at tree.Pos) report.Origin {
			at.File = path
			return report.Origin{Pos: at, ThirdParty: true}
		})
	}
	key := crdFile{file, r.Namespace}
	shared := r.crds.Get(key, func() *parsedCRDs {
		return memo.Kept(ctx, key, func() *parsedCRDs { return r.readCRDs(ctx, name, file) })
	})
	if p.editable || !shared.findings.Failed() {
		return shared
	}
	return r.readCRDs(ctx, r.name("true "+path+" "+r.id, func(_ context.Context, at tree.Pos) report.Origin {
		at.File = path
		return report.Origin{Pos: r.Release.Pos, ThirdParty: true, Note: "chart " + r.Chart.Name + " gives it here", NotePos: at}
	}), file)
}

func (r *renderer) readCRDs(ctx context.Context, name string, file *common.File) *parsedCRDs {
	parsed := &parsedCRDs{findings: report.New()}
	var roots []*tree.Node
	if text, ok := parse.Decode(name, file.Data, parsed.findings); ok {
		for _, doc := range parse.Kubectl(ctx, name, text, parsed.findings) {
			parsed.findings.AbsorbLeniently(doc.Faults, code.DuplicateKey)
			roots = append(roots, loaddocument.Expand(doc.Root)...)
		}
	}
	unreadable := parsed.findings.Failed()
	parsed.Set = manifest.Read(ctx, roots, r.Namespace, parsed.findings)
	parsed.Incomplete = parsed.Incomplete || unreadable
	return parsed
}

// CRDs returns the definitions among objects.
func CRDs(objects []*kube.Object) []*kube.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *kube.Object) bool { return o.Kind != "CustomResourceDefinition" })
}
