package argocd

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slipway/slipway/internal/chart/values"
	"github.com/slipway/slipway/internal/load"
	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// maxGenerated bounds the sets of parameters of one generator.
const maxGenerated = 5000

// set is an ApplicationSet being followed.
type set struct {
	*follower
	// inGo says that it has Go templates and nested parameters, and not {{name}} and flat ones.
	inGo bool
}

// followSet gives the Applications of an ApplicationSet.
func (f *follower) followSet() {
	s := &set{follower: f, inGo: f.Spec.Get("goTemplate").True()}
	sync := f.Spec.Get("syncPolicy", "applicationsSync").Str()
	f.Prunes = sync != "create-only" && sync != "create-update"
	f.Cascades = true
	f.Default = f.Namespace
	f.Parameters = map[string]*tree.Node{}
	if !f.Spec.Get("generators").Is(tree.List) || f.Spec.Get("goTemplate").Is(tree.Unknown) || !f.Spec.Get("template").Is(tree.Map) {
		f.Incomplete = true
		return
	}
	s.checkOptions()
	for _, generator := range f.Spec.Get("generators").Items {
		template := f.Spec.Get("template")
		for _, field := range generator.Entries() {
			template = values.Overlay(template, withoutEmpty(field.Value.Get("template")))
		}
		for _, parameters := range s.generate(generator) {
			s.add(template, parameters)
		}
	}
}

// checkOptions reports one that Go's templates do not have.
func (s *set) checkOptions() {
	options := []string{"missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid"}
	for _, option := range s.Spec.Get("goTemplateOptions").Elements() {
		if s.inGo && apply.IsKnown(option) && !slices.Contains(options, option.Str()) {
			s.Log.Error(code.ArgoTemplate, option.Pos, "Go's templates have no option %q", option.Str()).
				Hint("they take %s", display.Or(options)).Hint("%s", suggest.Hint(option.Str(), options))
		}
	}
}

// withoutEmpty drops what a generator's template has only because the CRD requires it.
func withoutEmpty(n *tree.Node) *tree.Node {
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node {
		if !child.IsSet() || child.Is(tree.String) && child.Text == "" {
			return nil
		}
		return withoutEmpty(child)
	})
}

// add adds the Application of one set of parameters.
func (s *set) add(template, parameters *tree.Node) {
	if s.ctx.Err() != nil {
		return
	}
	log := s.Log.Part()
	filled := s.fill(template, parameters, log)
	if patch := s.Spec.Get("templatePatch"); patch.IsSet() && s.inGo {
		filled = s.patched(filled, s.fill(patch, parameters, log), log)
	}
	if filled != nil && !log.Failed() {
		s.checkFilled(filled, parameters, log)
	}
	name := filled.Get("metadata", "name")
	if log.Failed() || !name.IsScalar() {
		s.Incomplete = true
		return
	}
	if first := s.Parameters[name.Text]; first != nil {
		if !apply.HasMark(name.Text) {
			s.Log.Error(code.ArgoTemplate, parameters.Pos, "two Applications of %s are named %s", s.Applier, name.Text).
				Note(template.At("metadata", "name"), "the name is made here").Hint("put a parameter in the name that tells them apart")
		}
		return
	}
	s.Parameters[name.Text] = parameters

	metadata := filled.Get("metadata").Without("namespace").Set("namespace", s.Node.Get("metadata", "namespace"))
	if len(metadata.Get("finalizers").Elements()) == 0 && !s.Spec.Get("syncPolicy", "preserveResourcesOnDeletion").True() {
		metadata = apply.Append(metadata, "finalizers", tree.NewString(Finalizer, metadata.Pos))
	}
	application := tree.NewMap(template.Pos).SetString("apiVersion", "argoproj.io/v1alpha1").SetString("kind", "Application")
	s.Documents = append(s.Documents, application.Set("metadata", metadata).Set("spec", filled.Get("spec")))
}

// patched returns a template with its templatePatch applied, or nil once it has logged why that cannot be.
func (s *set) patched(filled, patch *tree.Node, log *report.Log) *tree.Node {
	if patch.Is(tree.Unknown) || apply.IsAllUnknown(patch.Text) {
		if !log.Failed() {
			s.Skip(patch.Pos, "its templatePatch needs what only a cluster has", clustersRemedy)
		}
		return nil
	}
	content := load.Embedded(s.ctx, patch.Str(), s.placeInPatch(patch))
	log.Absorb(content.Faults)
	if len(content.Documents) == 0 || !content.Documents[0].Root.IsSet() {
		return filled
	}
	merged := values.Merge(filled, content.Documents[0].Root)
	if spec := merged.Get("spec"); spec.Is(tree.Map) {
		merged = merged.Copy().Set("spec", spec.Copy().Set("project", filled.Get("spec", "project")))
	}
	return merged
}

// placeInPatch takes a line of a filled templatePatch to the written one that begins alike, since actions add and remove lines.
func (s *set) placeInPatch(filled *tree.Node) load.Placement {
	written := s.Spec.Get("templatePatch")
	within := s.Loader.Within(written.Pos)
	writtenLines := strings.Split(written.Str(), "\n")
	filledLines := strings.Split(filled.Str(), "\n")
	return func(at tree.Pos) tree.Pos {
		if at.Line < 1 || int(at.Line) > len(filledLines) {
			return written.Pos
		}
		line := filledLines[at.Line-1]
		i := slices.Index(writtenLines, line)
		if i < 0 {
			i = slices.IndexFunc(writtenLines, func(other string) bool {
				start, _, _ := strings.Cut(other, "{{")
				return strings.TrimSpace(start) != "" && strings.HasPrefix(line, start)
			})
		}
		if i < 0 {
			return written.Pos
		}
		return within(tree.Pos{Line: int32(i) + 1, Column: at.Column})
	}
}

// checkFilled reports a parameter that is missing from a field which can never hold a template's text.
func (s *set) checkFilled(filled, parameters *tree.Node, log *report.Log) {
	spec := filled.Get("spec")
	fields := []*tree.Node{filled.Get("metadata", "name"), spec.Get("project")}
	for _, holder := range slices.Concat([]*tree.Node{spec.Get("destination"), spec.Get("source")}, spec.Get("sources").Elements()) {
		for _, f := range holder.Entries() {
			fields = append(fields, f.Value)
		}
		fields = append(fields, holder.Get("helm", "releaseName"))
	}
	for _, n := range fields {
		at := n.At()
		if at.Via != nil {
			at = *at.Via
		}
		if match := tagPattern.FindStringSubmatch(n.Str()); match != nil && !s.inGo {
			name := strings.TrimSpace(match[1])
			hint := cmp.Or(suggest.Hint(name, parameters.Keys()), "it gives "+display.Some(parameters.Keys(), 10))
			if strings.HasPrefix(name, ".") {
				hint = "set goTemplate: true, or write the name without its first dot"
			}
			log.Error(code.ArgoTemplate, at, "the generator gives no parameter %s", name).Hint("%s", hint)
		} else if strings.Contains(n.Str(), "<no value>") {
			log.Error(code.ArgoTemplate, at, "the generator does not give a parameter of this text, which becomes <no value>").
				Note(parameters.Pos, "it gives %s", display.Some(parameters.Keys(), 10))
		}
	}
}
