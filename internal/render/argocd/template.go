package argocd

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"

	"sigs.k8s.io/yaml"

	"github.com/Masterminds/sprig/v3"

	"github.com/slipway/slipway/internal/render/apply"
	"github.com/slipway/slipway/internal/render/helm/sandbox"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// This file fills an ApplicationSet's parameters into the strings of its template.

var (
	tagPattern = regexp.MustCompile(`\{\{(.*?)\}\}`)
	// clusterField matches a Go action that only prints a label or an annotation of a cluster.
	clusterField = regexp.MustCompile(`\{\{ *(?:\.metadata\.(?:labels|annotations)\.(\w+)|index \.metadata\.(?:labels|annotations) "([^"]+)") *\}\}`)
	// errorPrefix matches what text/template puts before the cause.
	errorPrefix = regexp.MustCompile(`^template: [^ ]* (executing "[^"]*" at <.*?>: )?`)
)

// fill returns a tree with the parameters in each string and key.
func (s *set) fill(n, parameters *tree.Node, log *report.Log) *tree.Node {
	if n.Is(tree.String) {
		return s.fillString(n, parameters, log)
	}
	out := n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return s.fill(child, parameters, log) })
	for i, f := range n.Entries() {
		if strings.Contains(f.Key, "{{") {
			out = out.Copy()
			out.Fields[i].Key = s.fillString(tree.NewString(f.Key, f.Pos), parameters, log).Str()
		}
	}
	return out
}

func (s *set) fillString(n, parameters *tree.Node, log *report.Log) *tree.Node {
	if !strings.Contains(n.Text, "{{") {
		return n
	}
	text := fillTags(n.Text, parameters)
	if s.inGo {
		var err error
		text, err = s.fillGo(n.Text, parameters)
		if err != nil {
			finding := log.Error(code.ArgoTemplate, n.Pos, "the template fails: %s", errorPrefix.ReplaceAllString(sandbox.Plain(err.Error()), ""))
			if strings.Contains(err.Error(), "not defined") {
				finding.Hint("with goTemplate, a parameter begins with a dot, as in {{ .name }}")
			}
			return tree.NewUnknown("", n.Pos)
		}
	}
	return tree.NewString(text, placeOf(n, text, parameters))
}

// placeOf returns the place of the parameter that gives all of a text, or a character that most names may not have. Else it is the template's.
func placeOf(written *tree.Node, text string, parameters *tree.Node) tree.Pos {
	at := written.Pos
	if strings.Contains(written.Text, "\n") {
		return at
	}
	var visit func(key string, n *tree.Node)
	visit = func(key string, n *tree.Node) {
		for _, f := range n.Entries() {
			visit(f.Key, f.Value)
		}
		// A parameter that a generator makes up has no end.
		isTyped := n.Str() != "" && n.Pos.EndLine > 0 && !apply.HasMark(n.Text)
		if isTyped && strings.Contains(written.Text, key) && strings.Contains(text, n.Text) && (n.Text == text || apply.IsUnusual(n.Text)) {
			at = n.Pos
			at.Via = &written.Pos
		}
	}
	visit("", parameters)
	return at
}

// fillTags fills in {{name}}. One that names no parameter stays.
func fillTags(text string, parameters *tree.Node) string {
	return tagPattern.ReplaceAllStringFunc(text, func(tag string) string {
		name := strings.TrimSpace(tag[2 : len(tag)-2])
		switch value := parameters.Get(name); {
		case value.Is(tree.String):
			return value.Text
		case strings.HasPrefix(name, "metadata.") && parameters.Get("metadata").Is(tree.Unknown):
			return apply.Mark(name[strings.LastIndexAny(name, "./")+1:])
		}
		return tag
	})
}

// fillGo runs a Go template. The result is a mark where it depends on more of an unknown value than its text.
func (s *set) fillGo(text string, parameters *tree.Node) (string, error) {
	if parameters.Get("metadata").Is(tree.Unknown) {
		text = clusterField.ReplaceAllStringFunc(text, func(action string) string {
			return apply.Mark(strings.Join(clusterField.FindStringSubmatch(action)[1:], ""))
		})
		if strings.Contains(text, ".metadata") {
			return apply.Mark("metadata"), nil
		}
	}
	out, usedChance, err := s.execute(text, parameters)
	if !parameters.Any(func(n *tree.Node) bool { return apply.HasMark(n.Str()) }) && !usedChance {
		return out, err
	}
	// A function may have cut or changed a mark. Other text in its place shows that.
	const disguise = "Other-Text."
	other, _, _ := s.execute(text, disguised(parameters, disguise))
	if usedChance || err == nil && strings.ReplaceAll(other, disguise, "") != out || err == nil && apply.HasMark(out) != strings.Contains(other, disguise) && !apply.HasMark(text) {
		return apply.Mark("computed"), nil
	}
	return out, err
}

func disguised(n *tree.Node, disguise string) *tree.Node {
	if apply.HasMark(n.Str()) {
		return tree.NewString(disguise+n.Text, n.Pos)
	}
	return n.Rewrite(func(_ string, child *tree.Node) *tree.Node { return disguised(child, disguise) })
}

// execute runs a Go template within the limits that a chart's has.
func (s *set) execute(text string, parameters *tree.Node) (out string, usedChance bool, err error) {
	var program sandbox.Program
	guarded, syntax := program.Add(&sandbox.Source{Text: text})
	if syntax != nil {
		return "", false, errors.New(syntax.Message)
	}
	run := program.Start(s.ctx, sandbox.Options{})
	t := template.New("set").Funcs(run.Funcs()).Funcs(argoFunctions())
	for _, option := range s.Spec.Get("goTemplateOptions").Elements() {
		if slices.Contains([]string{"missingkey=error", "missingkey=zero"}, option.Str()) {
			t.Option(option.Text)
		}
	}
	if _, err := t.Parse(guarded); err != nil {
		return "", false, err
	}
	var written strings.Builder
	err = t.Execute(&written, parameters.Value())
	return written.String(), run.UsedChance, err
}

// argoFunctions returns those that Argo CD adds to Sprig's, and those of Sprig's that the sandbox leaves to its caller.
var argoFunctions = sync.OnceValue(func() template.FuncMap {
	functions := template.FuncMap{
		"normalize": normalize,
		"slugify":   slugify,
		"toYaml": func(value any) (string, error) {
			text, err := yaml.Marshal(value)
			return strings.TrimSuffix(string(text), "\n"), err
		},
		"fromYaml": func(text string) (value map[string]any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
		"fromYamlArray": func(text string) (value []any, err error) {
			err = yaml.Unmarshal([]byte(text), &value)
			return value, err
		},
	}
	all := sprig.TxtFuncMap()
	for _, name := range []string{"fail", "toJson", "mustToJson", "fromJson"} {
		functions[name] = all[name]
	}
	return functions
})

var notInName = regexp.MustCompile(`[^-a-z0-9.]`)

// normalize makes a text fit to be a name.
func normalize(text string) string {
	const longest = 253
	text = notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(text[:min(len(text), longest)], "-.")
}

// slugify takes an optional length and whether to cut between words, and then the text.
func slugify(arguments ...any) string {
	if len(arguments) == 0 {
		return ""
	}
	text, _ := arguments[len(arguments)-1].(string)
	longest := 50
	if given, isNumber := arguments[0].(int); isNumber && given > 0 {
		longest = given
	}
	slug := strings.Join(strings.FieldsFunc(normalize(text), func(r rune) bool { return r == '-' || r == '.' }), "-")
	if len(slug) <= longest {
		return slug
	}
	keepsWords := len(arguments) < 3 || arguments[1] == true
	if end := strings.LastIndex(slug[:longest+1], "-"); keepsWords && end > 0 {
		return slug[:end]
	}
	return slug[:longest]
}
