package sandbox

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"time"
)

// The limits on one run. The largest public charts stay below a tenth of each.
const (
	maxSteps = 2_000_000
	// maxBytes bounds all that is printed, made and walked, whether or not it is kept.
	maxBytes = 192 << 20
	// maxCalls bounds include, tpl and template within each other.
	maxCalls = 1000
	// maxTime is for work that the others miss.
	maxTime = 30 * time.Second
	// tplSteps is what a tpl costs, since the engine copies its table of templates for each.
	tplSteps = 50
	// maxKinds bounds the kinds that are recorded as looked up.
	maxKinds = 100
)

// The functions that a rewritten template calls.
const (
	prefix      = "slipway_"
	fileFunc    = prefix + "file"
	siteFunc    = prefix + "site"
	printFunc   = prefix + "print"
	includeFunc = prefix + "include"
	tplFunc     = prefix + "tpl"
	returnFunc  = prefix + "return"
	depthFunc   = prefix + "depth"
	measureFunc = prefix + "measure"
	encodeFunc  = prefix + "encode"
	decodeFunc  = prefix + "decode"
)

// Options adjusts a Run.
type Options struct {
	// OtherChance makes every random value and the clock differ from those of a run without it.
	// Two runs then show which parts of the output come from chance.
	OtherChance bool
	// Trace records which line wrote what.
	Trace bool
}

// Run is one execution of a Program. It serves one goroutine.
type Run struct {
	// UsedChance says that a template asked for a random value or the time.
	UsedChance bool
	// Exceeded names the limit that stopped the run, or is empty.
	Exceeded string
	// LookedUpKinds are those that a template asked lookup for.
	LookedUpKinds []string

	Options
	ctx      context.Context
	program  *Program
	deadline time.Time
	steps    int
	bytes    int
	calls    int
	// tplSites follow the program's sites. rewritten has each text that was given to tpl.
	tplSites  []site
	rewritten map[string]string
	// stack has the file that is being rendered, then each include or tpl within it.
	stack []*Output
	files map[string]*Output
}

// Start prepares a run. Give its Funcs to the engine.
func (p *Program) Start(ctx context.Context, opts Options) *Run {
	return &Run{
		Options:   opts,
		ctx:       ctx,
		program:   p,
		deadline:  time.Now().Add(maxTime),
		rewritten: map[string]string{},
		stack:     []*Output{{}},
		files:     map[string]*Output{},
	}
}

// Funcs returns the functions that the rewritten templates call, and those that replace the engine's.
func (r *Run) Funcs() template.FuncMap {
	funcs := r.guardedFuncs()
	funcs[fileFunc] = r.beginFile
	funcs[siteFunc] = r.reach
	funcs[printFunc] = r.print
	funcs[includeFunc] = r.beginInclude
	funcs[tplFunc] = r.beginTpl
	funcs[returnFunc] = r.endCall
	funcs[depthFunc] = r.changeDepth
	funcs[measureFunc] = r.measure
	funcs[encodeFunc] = r.encode
	funcs[decodeFunc] = r.decode
	funcs["lookup"] = r.lookup
	return funcs
}

// Stack returns the actions that were running when the run stopped, innermost last.
func (r *Run) Stack() []Place {
	var places []Place
	for _, o := range r.stack {
		if o.current.Source != nil {
			places = append(places, o.current)
		}
	}
	return places
}

// File returns what a template file wrote, by the name that the engine gives it, or nil.
func (r *Run) File(name string) *Output { return r.files[name] }

// LookedUp reports whether the file that was rendered last called lookup.
func (r *Run) LookedUp() bool { return r.stack[0].LookedUp }

// Plain returns a message of the engine's without the calls that the rewriting added.
func Plain(message string) string {
	message = regexp.MustCompile(` ?\| ?`+prefix+`\w+`).ReplaceAllString(message, "")
	return regexp.MustCompile(`\(`+prefix+`\w+ ([^()]*)\)|`+prefix+`\w+ ?`).ReplaceAllString(message, "$1")
}

func (r *Run) top() *Output { return r.stack[len(r.stack)-1] }

func (r *Run) exceed(format string, limit any) error {
	r.Exceeded = fmt.Sprintf(format, limit)
	return errors.New(r.Exceeded)
}

// spend counts work, and fails once there has been too much.
func (r *Run) spend(steps, bytes int) error {
	r.steps += steps
	r.bytes += min(bytes, maxBytes+1)
	switch {
	case r.steps > maxSteps:
		return r.exceed("%d steps", maxSteps)
	case r.bytes > maxBytes:
		return r.exceed("%d MiB of text and values", maxBytes>>20)
	case time.Now().After(r.deadline):
		return r.exceed("%v", maxTime)
	}
	return r.ctx.Err()
}

// beginFile is called at the top of a file, which may also be included by another.
func (r *Run) beginFile(dot reflect.Value) string {
	if r.calls == 0 {
		r.stack[0] = &Output{}
		r.files[entry(entry(dot, "Template"), "Name").String()] = r.stack[0]
	}
	return ""
}

// entry returns a map's value, or the zero Value. The dot of a template that is no chart's may be anything.
func entry(m reflect.Value, key string) reflect.Value {
	if m.Kind() != reflect.Map {
		return reflect.Value{}
	}
	return concrete(m.MapIndex(reflect.ValueOf(key)))
}

// reach returns the text of a site.
func (r *Run) reach(number int) (string, error) {
	var s site
	if own := r.program.sites; number < len(own) {
		s = own[number]
	} else {
		s = r.tplSites[number-len(own)]
	}
	r.top().current = Place{s.source, s.actionOffset}
	if r.Trace {
		r.top().addText(s.text, Place{s.source, s.textOffset})
	}
	return s.text, r.spend(1, len(s.text))
}

// print takes the value of an action on its way out. As a reflect.Value it keeps its methods.
func (r *Run) print(value reflect.Value) (reflect.Value, error) {
	if _, err := r.measure(value); err != nil {
		return value, err
	}
	if r.Trace {
		r.top().addPrinted(printed(value))
	}
	return value, nil
}

// printed returns a value as text/template prints it, less the "<no value>" that Helm deletes.
func printed(value reflect.Value) string {
	if !value.IsValid() {
		return ""
	}
	if value.CanAddr() {
		if text, ok := value.Addr().Interface().(fmt.Stringer); ok {
			return text.String()
		}
	}
	return strings.ReplaceAll(fmt.Sprint(value.Interface()), "<no value>", "")
}

// measure counts a value's size, and returns the value.
func (r *Run) measure(value reflect.Value) (reflect.Value, error) {
	return value, r.spend(0, sizeOf(value, 0, maxBytes))
}

func (r *Run) changeDepth(by int) (string, error) {
	r.calls += by
	if r.calls > maxCalls {
		return "", r.exceed("%d templates within each other", maxCalls)
	}
	return "", nil
}

// beginInclude passes on the first argument of an include.
func (r *Run) beginInclude(name reflect.Value) (reflect.Value, error) {
	r.stack = append(r.stack, &Output{})
	_, err := r.changeDepth(1)
	return name, err
}

// beginTpl rewrites the first argument of a tpl.
func (r *Run) beginTpl(argument any) (any, error) {
	if _, err := r.beginInclude(reflect.Value{}); err != nil {
		return nil, err
	}
	text, _ := argument.(string)
	if err := r.spend(tplSteps, len(text)); err != nil || !strings.Contains(text, "{{") {
		return argument, err
	}
	if rewritten, known := r.rewritten[text]; known {
		return rewritten, nil
	}
	if err := r.spend(0, parsedWeight*len(text)); err != nil {
		return nil, err
	}
	w := rewriter{sites: r.tplSites, firstSite: len(r.program.sites)}
	rewritten, fault := w.rewrite(text)
	if fault != nil {
		return nil, fmt.Errorf("tpl cannot parse its text: %w", fault)
	}
	r.tplSites = w.sites
	r.rewritten[text] = rewritten
	return rewritten, nil
}

// endCall passes on the result of an include or a tpl.
func (r *Run) endCall(result string) string {
	called := r.top()
	r.stack = r.stack[:len(r.stack)-1]
	r.calls--
	if r.Trace {
		r.top().calls = append(r.top().calls, called)
	}
	return result
}

// lookup finds nothing, as on a first install.
func (r *Run) lookup(_, kind, _, _ string) map[string]any {
	if len(r.LookedUpKinds) < maxKinds && !slices.Contains(r.LookedUpKinds, kind) {
		r.LookedUpKinds = append(r.LookedUpKinds, kind)
	}
	r.stack[0].LookedUp = true
	return map[string]any{}
}
