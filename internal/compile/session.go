package compile

import (
	"context"
	"slices"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/load/catalog"
	"github.com/slipway/slipway/internal/memo"
	"github.com/slipway/slipway/internal/render/helm"
)

// Session compiles a folder again and again, as an editor needs. It parses, renders, builds and validates only
// what has changed. It serves one goroutine, and a Fleet's Loader and Origin hold only until the next compile.
type Session struct {
	files *load.Loader
	cache memo.Cache
	opts  Options
}

// NewSession returns one for a folder of the disk, with an editor's texts over it.
func NewSession(dir string, unsaved *load.Unsaved, opts Options) *Session {
	return &Session{files: load.Editing(unsaved, dir), opts: opts}
}

// Compile gives what the function Compile would for the files as they are now.
func (s *Session) Compile(ctx context.Context) (*Fleet, error) {
	if err := s.files.Reload(ctx); err != nil {
		return nil, err
	}
	fleet, err := Compile(s.cache.In(ctx), Input{Files: s.files}, s.opts)
	if err == nil {
		s.cache.EndRound()
	}
	return fleet, err
}

// Declared returns the clusters and profiles as they were written.
func (f *Fleet) Declared() *catalog.Declarations { return f.source.declared }

// DeclaredCharts returns Slipway's charts as they were written.
func (f *Fleet) DeclaredCharts() []*catalog.Chart { return f.source.collected.Charts }

// HelmUses returns the native and vendored charts, with what each was rendered for.
func (f *Fleet) HelmUses() []helm.Use { return f.source.helm.Uses() }

// AllObjects returns the objects of every set that was checked, in no order. One may be there twice.
func (f *Fleet) AllObjects() []*kube.Object {
	all := slices.Concat(f.Plain, f.source.crds)
	for _, c := range f.charts.Charts {
		all = append(all, c.Defaults.Objects...)
	}
	for _, root := range slices.Concat(f.roots, f.tried.sets) {
		all = append(all, root.Objects...)
	}
	for _, c := range f.entries {
		all = append(all, c.Objects()...)
	}
	for _, c := range f.Clusters {
		all = append(all, c.Included...)
		for _, r := range c.Releases {
			all = append(all, r.Objects...)
		}
	}
	return all
}

// Loader returns the reader of the session's files.
func (s *Session) Loader() *load.Loader { return s.files }
