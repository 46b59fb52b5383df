package kustomize

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// generator is an entry of configMapGenerator or secretGenerator.
type generator struct {
	kind string
	// args lack the files that are not at hand, and incomplete says that there are some.
	args       types.GeneratorArgs
	incomplete bool
	entry      *tree.Node
	// name is where the name was written, and options the kustomization's generatorOptions.
	name, options *tree.Node
	envs, files   []generatorFile
}

type generatorFile struct {
	*source
	key string
	at  tree.Pos
}

func (r *reader) readGenerators(spec *types.Kustomization, n *tree.Node) {
	options := field(n, "generatorOptions")
	each(spec.ConfigMapGenerator, field(n, "configMapGenerator"), func(args types.ConfigMapArgs, entry *tree.Node) {
		g := r.generator("ConfigMap", args.GeneratorArgs, entry, options)
		args.GeneratorArgs = g.args
		r.addStep(g.step(func(k *types.Kustomization) { k.ConfigMapGenerator = append(k.ConfigMapGenerator, args) }))
	})
	each(spec.SecretGenerator, field(n, "secretGenerator"), func(args types.SecretArgs, entry *tree.Node) {
		g := r.generator("Secret", args.GeneratorArgs, entry, options)
		args.GeneratorArgs = g.args
		r.addStep(g.step(func(k *types.Kustomization) { k.SecretGenerator = append(k.SecretGenerator, args) }))
	})
	r.readCharts(spec, n)
	r.readPlugins(spec.Generators, field(n, "generators"), generators)
}

func (r *reader) generator(kind string, args types.GeneratorArgs, entry, options *tree.Node) *generator {
	g := &generator{kind: kind, args: args, entry: entry, name: field(entry, "name"), options: options}
	g.args.EnvSource = ""
	g.args.EnvSources = nil
	g.args.FileSources = nil
	addEnv := func(name string, written *tree.Node) {
		file := r.file(name, written.Pos)
		if file == nil {
			g.incomplete = true
			return
		}
		g.args.EnvSources = append(g.args.EnvSources, name)
		g.envs = append(g.envs, generatorFile{source: file, at: written.Pos})
	}
	each(args.EnvSources, field(entry, "envs"), addEnv)
	if args.EnvSource != "" {
		addEnv(args.EnvSource, field(entry, "env"))
	}
	each(args.FileSources, field(entry, "files"), func(pair string, written *tree.Node) {
		key, name, hasKey := strings.Cut(pair, "=")
		if !hasKey {
			key = path.Base(pair)
			name = pair
		}
		if isDownload(pair) {
			name = pair
		}
		file := r.file(name, written.Pos)
		if file == nil {
			g.incomplete = true
			return
		}
		g.args.FileSources = append(g.args.FileSources, pair)
		r.set.generatorFiles[written.Pos.Public()] = file
		g.files = append(g.files, generatorFile{file, key, written.Pos})
	})
	return g
}

func (g *generator) step(add func(*types.Kustomization)) *step {
	return &step{at: g.entry.Pos, add: add, trace: g.trace}
}

func (g *generator) trace(t *tracer) {
	made := g.object(t)
	t.charge(sizeOf(made))
	t.incomplete = t.incomplete || g.incomplete
	existing := t.find(made)
	behavior := types.NewGenerationBehavior(g.args.Behavior)
	if behavior != types.BehaviorMerge && behavior != types.BehaviorReplace {
		if existing != nil {
			at := g.name.Pos
			if g.args.Behavior != "" {
				at = field(g.entry, "behavior").Pos
			}
			t.suspect(at, "there is a %s %s already", g.kind, g.args.Name).
				Note(existing.node.At("metadata", "name"), "it is here").Hint("write behavior: merge or behavior: replace")
		}
		t.add(made).dataIncomplete = g.incomplete
		return
	}
	if existing == nil {
		t.unmerged = append(t.unmerged, made)
		t.lacks(g.name.Pos, "there is no %s %s to %s", g.kind, g.args.Name, behavior).Hint("%s", t.suggestName(g.kind, g.args.Name))
		return
	}
	t.touch(existing)
	if behavior == types.BehaviorReplace {
		existing.node = existing.node.Without("data", "binaryData")
		existing.dataIncomplete = false
	}
	made.Set("metadata", made.Get("metadata").Without("name", "namespace"))
	existing.node = merger{}.merge(existing.node, made, "")
	existing.dataIncomplete = existing.dataIncomplete || g.incomplete
}

// object returns what the generator makes, before its name is hashed.
func (g *generator) object(t *tracer) *tree.Node {
	metadata := tree.NewMap(g.entry.Pos).Set("name", g.name)
	if g.args.Namespace != "" {
		metadata.Set("namespace", tree.NewString(g.args.Namespace, field(g.entry, "namespace").Pos))
	}
	for _, key := range []string{"labels", "annotations"} {
		metadata.Set(key, merger{}.merge(field(g.options, key), field(g.entry, "options", key), key))
	}
	data := tree.NewMap(g.entry.Pos)
	first := map[string]tree.Pos{}
	for _, pair := range g.pairs(t) {
		if at, repeated := first[pair.Key]; repeated {
			t.suspect(pair.Pos, "the generator has the key %s twice", pair.Key).Note(at, "the first is here")
		}
		first[pair.Key] = pair.Pos
		if g.kind == "Secret" {
			t.conceal(pair.Value)
			if pair.Value.Text == "" {
				// A line with no = may be the rest of the value above it.
				t.log.Conceal(pair.Value.Pos, pair.Key)
			}
			pair.Value = tree.NewString(base64.StdEncoding.EncodeToString([]byte(pair.Value.Text)), pair.Value.Pos)
		}
		data.Fields = append(data.Fields, pair)
	}
	made := tree.NewMap(g.entry.Pos).SetString("apiVersion", "v1").SetString("kind", g.kind)
	return made.Set("metadata", metadata).Set("type", field(g.entry, "type")).Set("data", data)
}

func (g *generator) pairs(t *tracer) []tree.Field {
	var pairs []tree.Field
	for _, env := range g.envs {
		pairs = append(pairs, envPairs(t, env.source)...)
	}
	each(g.args.LiteralSources, field(g.entry, "literals"), func(literal string, written *tree.Node) {
		key, value, found := strings.Cut(literal, "=")
		if !found || key == "" {
			t.suspect(written.Pos, "a literal is written as KEY=value")
			return
		}
		if len(value) > 1 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `"'`) {
			value = value[1 : len(value)-1]
		}
		pairs = append(pairs, tree.Field{Key: key, Pos: written.Pos, Value: tree.NewString(value, valuePos(written))})
	})
	for _, file := range g.files {
		data, err := file.read()
		if err != nil {
			t.refuse(file.at, err)
		}
		pairs = append(pairs, tree.Field{Key: file.key, Pos: file.at, Value: tree.NewString(string(data), file.at)})
	}
	return pairs
}

// valuePos returns where the value of a literal begins.
func valuePos(literal *tree.Node) tree.Pos {
	at := literal.Pos
	if key, _, found := strings.Cut(literal.Text, "="); found && at.EndLine == at.Line {
		at.Column += int32(utf8.RuneCountInString(key)) + 1
	}
	return at
}

func envPairs(t *tracer, file *source) []tree.Field {
	content := t.readText(file)
	if content == nil {
		return nil
	}
	var pairs []tree.Field
	at := report.FileStart(content.name)
	at.Line = 0
	for line := range strings.Lines(strings.TrimPrefix(string(content.data), "\ufeff")) {
		at.Line++
		line = strings.TrimRight(line, "\r\n")
		if !utf8.ValidString(line) {
			t.log.Conceal(at, line)
			t.suspect(at, "this line is not UTF-8 text").Hint("save the file as UTF-8")
		}
		pair := strings.TrimLeftFunc(line, unicode.IsSpace)
		if pair == "" || pair[0] == '#' {
			continue
		}
		key, value, found := strings.Cut(pair, "=")
		keyPos := at
		keyPos.Column += int32(len(line) - len(pair))
		keyPos.EndLine = at.Line
		keyPos.EndColumn = keyPos.Column + int32(utf8.RuneCountInString(key))
		valuePos := keyPos
		valuePos.EndColumn = int32(utf8.RuneCountInString(line)) + 1
		if found && value != "" {
			valuePos.Column = keyPos.EndColumn + 1
		}
		if key != "" {
			pairs = append(pairs, tree.Field{Key: key, Pos: keyPos, Value: tree.NewString(value, valuePos)})
		}
	}
	return pairs
}

// concealGenerator keeps the literals of a secretGenerator out of diagnostics, under a misspelt key too.
func concealGenerator(entry *tree.Node, log *report.Log) {
	harmless := []string{"name", "namespace", "behavior", "type", "options", "files", "envs", "env", "apiVersion", "kind", "metadata"}
	for _, f := range entry.Entries() {
		if slices.Contains(harmless, f.Key) {
			continue
		}
		f.Value.Walk(func(n *tree.Node) {
			if !n.IsScalar() {
				return
			}
			_, value, found := strings.Cut(n.Text, "=")
			if !found {
				value = n.Text
			}
			log.Conceal(valuePos(n), value)
		})
	}
}

// concealUnread masks what may be a secret literal in a kustomization that kustomize cannot read.
func concealUnread(c *content, log *report.Log) {
	if !strings.Contains(strings.ToLower(c.text), "secret") {
		return
	}
	at := report.FileStart(c.name)
	for line := range strings.Lines(c.text) {
		if key, value, found := strings.Cut(line, "="); found {
			at.Column = int32(utf8.RuneCountInString(key)) + 2
			log.Conceal(at, strings.TrimSpace(value))
		}
		at.Line++
	}
}
