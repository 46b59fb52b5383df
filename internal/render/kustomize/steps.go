package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// step is one entry of a kustomization, such as a resource or a patch.
type step struct {
	at tree.Pos
	// add puts the entry into the kustomization that kustomize is shown. It is nil where the entry is not at hand.
	add func(*types.Kustomization)
	// trace does to the traced objects roughly what kustomize does to the real ones. It may be nil.
	trace func(*tracer)
	// base is the kustomization that the entry names, or nil.
	base *Kustomization
	// isSource says that it only gives objects, so it can fail for no lack of others.
	isSource bool
}

func (r *reader) addStep(s *step) { r.steps = append(r.steps, s) }

// readSteps follows the order of KustTarget.accumulateTarget in kustomize.
func (r *reader) readSteps(spec *types.Kustomization, n *tree.Node) {
	r.readSettings(spec, n)
	each(spec.Resources, field(n, "resources"), r.readResource)
	each(spec.Bases, field(n, "bases"), r.readResource)
	each(spec.Configurations, field(n, "configurations"), r.readConfiguration)
	each(spec.Crds, field(n, "crds"), r.readDefinitions)
	r.readGenerators(spec, n)
	each(spec.Components, field(n, "components"), r.readComponent)
	each(spec.PatchesStrategicMerge, field(n, "patchesStrategicMerge"), r.readMergePatch)
	each(spec.Patches, field(n, "patches"), func(patch types.Patch, entry *tree.Node) {
		r.addStep(r.patch(patch, entry, func(k *types.Kustomization) { k.Patches = append(k.Patches, patch) }))
	})
	r.readNames(spec, n)
	r.readLabels(spec, n)
	each(spec.PatchesJson6902, field(n, "patchesJson6902"), func(patch types.Patch, entry *tree.Node) {
		r.addStep(r.patch(patch, entry, func(k *types.Kustomization) { k.PatchesJson6902 = append(k.PatchesJson6902, patch) }))
	})
	each(spec.Replicas, field(n, "replicas"), r.readReplicas)
	each(spec.Images, field(n, "images"), r.readImage)
	each(spec.ImageTags, field(n, "imageTags"), r.readImage)
	each(spec.Replacements, field(n, "replacements"), func(one types.ReplacementField, entry *tree.Node) {
		r.addStep(r.replacement(one, entry, func(k *types.Kustomization) { k.Replacements = append(k.Replacements, one) }))
	})
	r.readPlugins(spec.Transformers, field(n, "transformers"), transformers)
	r.readPlugins(spec.Validators, field(n, "validators"), validators)
	each(spec.Vars, field(n, "vars"), r.readVar)
	if spec.SortOptions != nil {
		r.addStep(&step{at: field(n, "sortOptions").Pos, add: func(k *types.Kustomization) { k.SortOptions = spec.SortOptions }})
	}
}

// each visits the entries of a list, as kustomize decoded them and as they were written.
func each[T any](entries []T, written *tree.Node, visit func(T, *tree.Node)) {
	for i, entry := range entries {
		visit(entry, item(written, i))
	}
}

func (r *reader) readSettings(spec *types.Kustomization, n *tree.Node) {
	r.settings = types.Kustomization{TypeMeta: spec.TypeMeta, GeneratorOptions: spec.GeneratorOptions, BuildMetadata: spec.BuildMetadata}
	r.namespace = spec.Namespace
	if len(spec.OpenAPI) == 0 {
		return
	}
	s := &step{at: field(n, "openapi").Pos, add: func(k *types.Kustomization) { k.OpenAPI = spec.OpenAPI }}
	var file *source
	if path, named := spec.OpenAPI["path"]; named {
		file = r.file(path, field(n, "openapi", "path").Pos)
		if file == nil {
			r.addStep(missingChange(s.at, nil))
			return
		}
	}
	s.trace = func(t *tracer) { t.useSchema(file) }
	r.addStep(s)
}

// missingSource stands for objects that are not at hand.
func missingSource(at tree.Pos) *step {
	return &step{at: at, trace: func(t *tracer) { t.incomplete = true }}
}

// missingChange stands for a change that is not at hand. With no target, it may change any object.
func missingChange(at tree.Pos, target *types.Selector) *step {
	return &step{at: at, trace: func(t *tracer) {
		t.incomplete = true
		changed := t.objects
		if target != nil {
			changed = t.selected(*target)
		}
		for _, o := range changed {
			o.incomplete = true
		}
	}}
}

func (r *reader) readResource(path string, entry *tree.Node) {
	s := &step{at: entry.Pos, isSource: true, add: func(k *types.Kustomization) { k.Resources = append(k.Resources, asLocal(path)) }}
	if r.isFolder(path) {
		s.base = r.folder(path, entry.Pos)
	} else if file := r.file(path, entry.Pos); file != nil {
		r.otherUses[file]--
		s.trace = func(t *tracer) { t.addResources(t.read(file).roots()) }
	}
	switch {
	case s.base == nil && s.trace == nil:
		s = missingSource(entry.Pos)
	case s.base != nil && s.base.IsComponent():
		r.log.Error(code.KustomizeInvalid, entry.Pos, "%s is a Component, so it cannot be a resource", path).Hint("list it under components")
	}
	r.addStep(s)
}

func (r *reader) readComponent(path string, entry *tree.Node) {
	base := r.folder(path, entry.Pos)
	if base == nil {
		r.addStep(missingChange(entry.Pos, nil))
		return
	}
	if !base.IsComponent() && !base.log.Failed() {
		r.log.Error(code.KustomizeInvalid, entry.Pos, "%s is not a Component", path).Hint("list it under resources, or give it kind: Component")
	}
	r.addStep(&step{at: entry.Pos, base: base, add: func(k *types.Kustomization) { k.Components = append(k.Components, asLocal(path)) }})
}

func (r *reader) readConfiguration(path string, entry *tree.Node) {
	file := r.file(path, entry.Pos)
	if file == nil {
		r.addStep(missingChange(entry.Pos, nil))
		return
	}
	r.addStep(&step{
		at:    entry.Pos,
		add:   func(k *types.Kustomization) { k.Configurations = append(k.Configurations, path) },
		trace: func(t *tracer) { t.read(file) },
	})
}

func (r *reader) readDefinitions(path string, entry *tree.Node) {
	file := r.file(path, entry.Pos)
	if file == nil {
		r.addStep(missingChange(entry.Pos, nil))
		return
	}
	r.addStep(&step{
		at:    entry.Pos,
		add:   func(k *types.Kustomization) { k.Crds = append(k.Crds, path) },
		trace: func(t *tracer) { t.chargeDefinitions(t.read(file)) },
	})
}

func (r *reader) readMergePatch(patch types.PatchStrategicMerge, entry *tree.Node) {
	r.addStep(r.mergePatch(string(patch), entry, func(k *types.Kustomization) {
		k.PatchesStrategicMerge = append(k.PatchesStrategicMerge, patch)
	}))
}

// mergePatch returns the step of a strategic merge patch, which is given as a path or as text.
func (r *reader) mergePatch(patch string, entry *tree.Node, add func(*types.Kustomization)) *step {
	var text *source
	if !isDownload(patch) && holdsObjects(patch) {
		text = r.inline(patch, entry.Pos)
	} else {
		text = r.file(patch, entry.Pos)
	}
	if text == nil {
		return missingChange(entry.Pos, nil)
	}
	return &step{at: entry.Pos, add: add, trace: func(t *tracer) { t.patch(t.read(text), nil, nil) }}
}

// patch returns the step of a patch of either kind.
func (r *reader) patch(patch types.Patch, entry *tree.Node, add func(*types.Kustomization)) *step {
	var text *source
	if patch.Path != "" {
		text = r.file(patch.Path, field(entry, "path").Pos)
	} else if written := field(entry, "jsonOp"); written.IsSet() {
		text = r.inline(patch.Patch, written.Pos)
	} else {
		text = r.inline(patch.Patch, field(entry, "patch").Pos)
	}
	if text == nil {
		return missingChange(entry.Pos, patch.Target)
	}
	return &step{at: entry.Pos, add: add, trace: func(t *tracer) { t.patch(t.read(text), patch.Target, patch.Options) }}
}

func (r *reader) readNames(spec *types.Kustomization, n *tree.Node) {
	if written := field(n, "namespace"); spec.Namespace != "" {
		r.addStep(&step{
			at:    written.Pos,
			add:   func(k *types.Kustomization) { k.Namespace = spec.Namespace },
			trace: func(t *tracer) { t.setNamespace(written) },
		})
	}
	if written := field(n, "namePrefix"); spec.NamePrefix != "" {
		r.addStep(&step{
			at:    written.Pos,
			add:   func(k *types.Kustomization) { k.NamePrefix = spec.NamePrefix },
			trace: func(t *tracer) { t.rename(spec.NamePrefix, "", written.Pos) },
		})
	}
	if written := field(n, "nameSuffix"); spec.NameSuffix != "" {
		r.addStep(&step{
			at:    written.Pos,
			add:   func(k *types.Kustomization) { k.NameSuffix = spec.NameSuffix },
			trace: func(t *tracer) { t.rename("", spec.NameSuffix, written.Pos) },
		})
	}
}

func (r *reader) readLabels(spec *types.Kustomization, n *tree.Node) {
	each(spec.Labels, field(n, "labels"), func(label types.Label, entry *tree.Node) {
		r.addStep(&step{
			at:    entry.Pos,
			add:   func(k *types.Kustomization) { k.Labels = append(k.Labels, label) },
			trace: func(t *tracer) { t.setPairs("labels", field(entry, "pairs")) },
		})
	})
	if written := field(n, "commonLabels"); len(spec.CommonLabels) > 0 {
		r.addStep(&step{
			at:    written.Pos,
			add:   func(k *types.Kustomization) { k.CommonLabels = spec.CommonLabels },
			trace: func(t *tracer) { t.setPairs("labels", written) },
		})
	}
	if written := field(n, "commonAnnotations"); len(spec.CommonAnnotations) > 0 {
		r.addStep(&step{
			at:    written.Pos,
			add:   func(k *types.Kustomization) { k.CommonAnnotations = spec.CommonAnnotations },
			trace: func(t *tracer) { t.setPairs("annotations", written) },
		})
	}
}

func (r *reader) readReplicas(replicas types.Replica, entry *tree.Node) {
	r.addStep(&step{
		at:    entry.Pos,
		add:   func(k *types.Kustomization) { k.Replicas = append(k.Replicas, replicas) },
		trace: func(t *tracer) { t.setReplicas(entry) },
	})
}

func (r *reader) readImage(image types.Image, entry *tree.Node) {
	r.addStep(&step{
		at:    entry.Pos,
		add:   func(k *types.Kustomization) { k.Images = append(k.Images, image) },
		trace: func(t *tracer) { t.setImage(entry) },
	})
}

// replacement returns the step of one entry of replacements, which may name a file of several.
func (r *reader) replacement(one types.ReplacementField, entry *tree.Node, add func(*types.Kustomization)) *step {
	if one.Path == "" {
		return &step{at: entry.Pos, add: add, trace: func(t *tracer) { t.replace(entry) }}
	}
	file := r.file(one.Path, field(entry, "path").Pos)
	if file == nil {
		return missingChange(entry.Pos, nil)
	}
	return &step{at: entry.Pos, add: add, trace: func(t *tracer) {
		for _, root := range t.read(file).roots() {
			entries := root.Elements()
			if root.Is(tree.Map) {
				entries = []*tree.Node{root}
			}
			for _, written := range entries {
				t.replace(written)
			}
		}
	}}
}

func (r *reader) readVar(variable types.Var, entry *tree.Node) {
	r.addStep(&step{
		at:    entry.Pos,
		add:   func(k *types.Kustomization) { k.Vars = append(k.Vars, variable) },
		trace: func(t *tracer) { t.declare(variable, entry) },
	})
}
