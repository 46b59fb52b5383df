package argocd

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/kustomize"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// kustomization returns the objects of a folder's kustomization, once the source's settings are written into it as kustomize edit does.
func (s *source) kustomization() []*tree.Node {
	dir := s.files.Name(s.dir)
	if kustomize.FileIn(s.files.Tree, dir) == "" {
		s.Incomplete = true
		s.Log.Error(code.ArgoPath, s.node.At("path"), "the source has settings for kustomize, but %s has no kustomization.yaml", s.dir)
		return nil
	}
	written := s.node.Get("kustomize")
	if isZero(written) {
		return s.Build(s.ctx, s.Kustomizations.Shared(s.ctx, s.files.Tree, dir), s.Applier)
	}
	settings := s.kustomizeSettings(written)
	edit := kustomize.Edit{Change: func(n *tree.Node) *tree.Node { return edited(n, settings) }}
	k := s.Derive(s.ctx, s.files.Tree, dir, settings, edit)
	if written.HasUnknown() || settings.HasUnknown() {
		s.Incomplete = true
		s.Uses(k)
		return nil
	}
	return s.Build(s.ctx, k, s.Applier)
}

// kustomizeSettings returns the source's, under the names that a kustomization has.
func (s *source) kustomizeSettings(written *tree.Node) *tree.Node {
	settings := tree.NewMap(written.Pos)
	for _, key := range []string{"namePrefix", "nameSuffix", "namespace"} {
		if written.Get(key).Str() != "" {
			settings.Set(key, written.Get(key))
		}
	}
	settings.Set("patches", written.Get("patches"))
	settings.Set("images", written.Get("images").Rewrite(func(_ string, image *tree.Node) *tree.Node { return imageEntry(s.expand(image.Str()), image.Pos) }))
	settings.Set("replicas", written.Get("replicas").Rewrite(func(_ string, replicas *tree.Node) *tree.Node { return s.replicasEntry(replicas) }))
	settings.Set("components", written.Get("components").Rewrite(func(_ string, component *tree.Node) *tree.Node {
		if written.Get("ignoreMissingComponents").True() && !s.files.Has(path.Join(s.dir, component.Str())) {
			return nil
		}
		if _, ok := s.Text(component); !ok {
			return tree.NewUnknown("", component.Pos)
		}
		return component
	}))
	expanded := func(_ string, value *tree.Node) *tree.Node { return tree.NewString(s.expand(value.Str()), value.Pos) }
	annotations := written.Get("commonAnnotations")
	if written.Get("commonAnnotationsEnvsubst").True() {
		annotations = annotations.Rewrite(expanded)
	}
	settings.Set("commonAnnotations", annotations)
	if labels := written.Get("commonLabels"); len(labels.Entries()) > 0 {
		entry := tree.NewMap(labels.Pos).Set("pairs", labels.Rewrite(expanded)).Set("includeTemplates", written.Get("labelIncludeTemplates"))
		entry.Set("includeSelectors", tree.NewBool(!written.Get("labelWithoutSelector").True(), labels.Pos))
		settings = apply.Append(settings, "labels", entry)
	}
	return settings
}

func (s *source) replicasEntry(written *tree.Node) *tree.Node {
	count := written.Get("count")
	if !count.Is(tree.String) {
		return written
	}
	if _, ok := s.Text(count); !ok {
		return tree.NewUnknown("", count.Pos)
	}
	number, err := strconv.ParseInt(count.Text, 10, 64)
	if err != nil {
		s.Log.Error(code.Type, count.Pos, "count takes a whole number, not %q", count.Text)
		return tree.NewUnknown("", count.Pos)
	}
	return written.Copy().Set("count", tree.NewInt(number, count.Pos))
}

// imageEntry reads an argument of kustomize edit set image, as in web=registry.example.com/web:2.
func imageEntry(text string, at tree.Pos) *tree.Node {
	name, replacement, renames := strings.Cut(text, "=")
	if !renames {
		replacement = name
	}
	replacement, digest, _ := strings.Cut(replacement, "@")
	tag := ""
	if colon := strings.LastIndex(replacement, ":"); colon > strings.LastIndex(replacement, "/") {
		tag = replacement[colon+1:]
		replacement = replacement[:colon]
	}
	entry := tree.NewMap(at).SetString("name", replacement)
	if renames {
		entry.SetString("name", name).SetString("newName", replacement)
	}
	return entry.SetString("newTag", tag).SetString("digest", digest)
}

// edited returns a kustomization with the settings in it. An image or a count replaces the entry of its name.
func edited(n, settings *tree.Node) *tree.Node {
	n = n.Copy()
	for _, f := range settings.Fields {
		switch {
		case f.Key == "images" || f.Key == "replicas":
			for _, entry := range f.Value.Elements() {
				n = withEntry(n, f.Key, entry)
			}
		case f.Value.Is(tree.List):
			n = apply.Append(n, f.Key, f.Value.Items...)
		default:
			n.Set(f.Key, values.Overlay(n.Get(f.Key), f.Value))
		}
	}
	return n
}

func withEntry(n *tree.Node, key string, entry *tree.Node) *tree.Node {
	own := n.Get(key).Elements()
	i := slices.IndexFunc(own, func(other *tree.Node) bool { return other.Get("name").Str() == entry.Get("name").Str() })
	// A * keeps what the kustomization has.
	entry = entry.Rewrite(func(field string, value *tree.Node) *tree.Node {
		switch {
		case value.Str() != "*":
			return value
		case i < 0:
			return nil
		}
		return own[i].Get(field)
	})
	if i < 0 {
		return apply.Append(n, key, entry)
	}
	list := n.Get(key).Copy()
	list.Items[i] = entry
	return n.Copy().Set(key, list)
}
