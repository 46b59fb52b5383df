// Package crd checks custom resources against their CustomResourceDefinitions,
// with the API server's own pruning, defaulting, schema and CEL code.
package crd

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/crd/known"
	"github.com/slipway/slipway/internal/kube/field"
	"github.com/slipway/slipway/internal/kube/kinds"
	"github.com/slipway/slipway/internal/kube/validate"
	"github.com/slipway/slipway/internal/kube/version"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/parallel"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// Definitions checks custom resources against their CRDs, and compiles each
// version in use once. The zero value is ready, and it is safe for concurrent use.
type Definitions struct {
	mu       sync.Mutex
	compiled map[compiledKey]func() *definition
	missing  map[groupKind]absence
}

type groupKind struct{ group, kind string }

// absence is a use of a kind that has no CRD.
type absence struct {
	at tree.Pos
	// meant is a kind that it may be a typo for, or "".
	meant string
}

// before orders uses by position, so that the one reported does not depend on which cluster is checked first.
func (a absence) before(b absence) bool {
	order := cmp.Or(
		cmp.Compare(a.at.File, b.at.File),
		cmp.Compare(a.at.Line, b.at.Line),
		cmp.Compare(a.at.Column, b.at.Column),
		cmp.Compare(b.meant, a.meant), // One with a suggestion comes first.
	)
	return order < 0
}

// Check validates the custom resources among objects. It looks for their
// CRDs among objects first, then among others.
func (d *Definitions) Check(objects, others []*kube.Object, server version.Minor, log *report.Log) {
	d.Recheck(context.Background(), objects, others, server, log)
}

// checkedKey finds, in a later compile, an object that met its CRD.
type checkedKey struct {
	object, crd *tree.Node
	server      version.Minor
}

// compiledKey finds a version of a CRD, as one kind of server compiles it.
type compiledKey struct {
	version *tree.Node
	// numberFormats says that the server holds numbers to formats such as int32.
	numberFormats bool
}

// firstWithNumberFormats is the first server that keeps those. Earlier ones drop them in StripUnsupportedFormatsPostProcessorForVersion.
const firstWithNumberFormats version.Minor = 36

// Recheck is Check, but passes over what an earlier compile has found sound.
func (d *Definitions) Recheck(ctx context.Context, objects, others []*kube.Object, server version.Minor, log *report.Log) {
	var custom []*kube.Object
	for _, o := range objects {
		if o.Custom {
			custom = append(custom, o)
		}
	}
	if len(custom) == 0 {
		return
	}
	crds := map[groupKind]*kube.Object{}
	kindsOf := map[string][]string{}
	for _, o := range slices.Concat(objects, others) {
		if o.Kind != "CustomResourceDefinition" {
			continue
		}
		key := groupKind{o.Defaulted.Get("spec", "group").Str(), o.Defaulted.Get("spec", "names", "kind").Str()}
		if crds[key] == nil {
			crds[key] = o
			kindsOf[key.group] = append(kindsOf[key.group], key.kind)
		}
	}
	parallel.Each(len(custom), func(i int) {
		o := custom[i]
		key := groupKind{kinds.Group(o.APIVersion), o.Kind}
		if crd := crds[key]; crd != nil {
			key := func() checkedKey { return checkedKey{o.Defaulted, crd.Defaulted, server} }
			report.KeptIfQuiet(ctx, log, key, func(log *report.Log) bool {
				d.check(ctx, o, crd, server, log)
				return true
			})
			return
		}
		if known.Check(o.Node, log) {
			if !o.Incomplete {
				validate.CustomName(o.Root(log))
			}
			return
		}
		meant := suggest.Closest(o.Kind, kindsOf[key.group])
		// Only a difference of letter case is surely a typo.
		if strings.EqualFold(meant, o.Kind) {
			log.Error(code.UnknownKind, o.Node.At("kind"), "%s has no kind %s", key.group, o.Kind).Hint("did you mean %s?", meant).PassedOn()
			return
		}
		d.noteMissing(key, absence{o.Node.At("kind"), meant})
	})
}

func (d *Definitions) check(ctx context.Context, o, crd *kube.Object, server version.Minor, log *report.Log) {
	root := o.Root(log)
	if !o.Incomplete {
		validate.CustomName(root)
	}
	// What is wrong with the CRD has been reported.
	if _, ok := crd.Typed.(*apiextensionsv1.CustomResourceDefinition); !ok || crd.Incomplete {
		return
	}
	versions := crd.Defaulted.Get("spec", "versions")
	_, name, _ := strings.Cut(o.APIVersion, "/")
	var served []string
	var found *tree.Node
	for _, version := range versions.Elements() {
		if version.Get("served").True() {
			served = append(served, kinds.Group(o.APIVersion)+"/"+version.Get("name").Str())
		}
		if version.Get("name").Str() == name {
			found = version
		}
	}
	if found.Get("served").True() {
		key := compiledKey{found, server >= firstWithNumberFormats}
		memo.Kept(ctx, key, func() *definition { return d.definition(key) }).check(root)
		return
	}
	if versions.HasUnknown() {
		return
	}
	c := code.UnknownKind
	if found != nil {
		c = code.KubeRemovedAPI
	}
	f := root.ErrorAt(c, o.Node.At("apiVersion"), "its CRD does not serve the version %s", name).Note(versions.Pos, "the CRD's versions are here")
	if len(served) > 0 {
		f.Hint("%s", field.ChoiceHint(o.APIVersion, served))
	}
}

func (d *Definitions) definition(key compiledKey) *definition {
	d.mu.Lock()
	get := d.compiled[key]
	if get == nil {
		if d.compiled == nil {
			d.compiled = map[compiledKey]func() *definition{}
		}
		get = sync.OnceValue(func() *definition { return compile(key) })
		d.compiled[key] = get
	}
	d.mu.Unlock()
	return get()
}

func (d *Definitions) noteMissing(key groupKind, a absence) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.missing == nil {
		d.missing = map[groupKind]absence{}
	}
	a.at.Via = nil
	earlier, seen := d.missing[key]
	if !seen || a.before(earlier) {
		d.missing[key] = a
	}
}

// CountMissing is ReportMissing for objects that are not expected to come with their CRDs.
// It logs each kind as unchecked, and warns only of one that looks like a typo.
func (d *Definitions) CountMissing(log *report.Log) {
	d.mu.Lock()
	for key, a := range d.missing {
		if a.meant == "" {
			delete(d.missing, key)
			log.Unchecked(a.at, key.kind+" of "+key.group, "its CRD is not at hand", "name CRDs with --crds")
		}
	}
	d.mu.Unlock()
	d.ReportMissing(log)
}

// ReportMissing warns once of each kind that Check has found no CRD for since the last call.
func (d *Definitions) ReportMissing(log *report.Log) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, a := range d.missing {
		delete(d.missing, key)
		if a.meant == "" && known.IsFluxGroup(key.group) {
			// Flux's installation brings it.
			log.Unchecked(a.at, key.kind+" of "+key.group, "its CRD is not at hand", "name CRDs with --crds")
			continue
		}
		f := log.Warn(code.KubeNoCRD, a.at, "no CRD for %s of %s is at hand, so only its metadata is checked", key.kind, key.group).
			Hint("add the CRD to the input, or name its file or folder with --crds")
		if a.meant != "" {
			f.Hint("did you mean %s? If not, add the CRD to the input, or name it with --crds", a.meant)
		}
	}
}
